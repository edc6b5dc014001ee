"""Dropout, for every network here."""

import math

import jax
import jax.numpy as jnp
from jaxtyping import Array, PRNGKeyArray

Key = PRNGKeyArray | None
"""None means prediction: no dropout and no noise."""


def keys(key: Key, count: int) -> list[Key]:
    return [None] * count if key is None else list(jax.random.split(key, count))


def dropout(x: Array, rate: float, key: Key, shape: tuple[int, ...] | None = None) -> Array:
    """`shape` is that of the mask. It is drawn as bytes, which cost a quarter of what floats do."""
    cut, shape = round(256 * rate), shape or x.shape
    if key is None or not cut:
        return x
    drawn = jax.random.bits(key, (-(-math.prod(shape) // 4),), jnp.uint32)
    noise = jax.lax.bitcast_convert_type(drawn, jnp.uint8).ravel()[: math.prod(shape)].reshape(shape)
    # The barrier keeps the compiler from drawing the mask again in each of its uses.
    return x * jax.lax.optimization_barrier(noise >= cut) * (256 / (256 - cut))
