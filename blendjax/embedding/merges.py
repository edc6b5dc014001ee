"""The ways to merge a static vector s and a contextual vector c (Eq. 4 of the blended-embedding paper)."""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, ArrayLike, Float

from blendjax.embedding.names import Merge
from blendjax.errors import InputError

Side = Float[Array, "rows _width"]


class Constants(NamedTuple):
    alpha: float
    radians: float
    shift: float


def _positive(x: Side, k: Constants) -> Side:
    """x⁺: each column moved so that its least value is `shift`."""
    # The compiler may compute x twice with different rounding, which can put x below its own minimum.
    return jnp.maximum(x - jnp.min(x, axis=0, keepdims=True), 0) + k.shift


def _cosine(s: Side, c: Side, k: Constants) -> Side:
    """√(s² + c² + 2sc·cos θ), as a sum of two squares so that rounding cannot make it negative."""
    return jnp.hypot(s + c * jnp.cos(k.radians), c * jnp.sin(k.radians))


MERGES: dict[Merge, Callable[[Side, Side, Constants], Side]] = {
    "add": lambda s, c, k: s + c,
    "mul": lambda s, c, k: s * c,
    "div": lambda s, c, k: _positive(s, k) / _positive(c, k),
    "log_add": lambda s, c, k: jnp.log(_positive(s, k) + _positive(c, k)),
    "log_mul": lambda s, c, k: jnp.log(_positive(s, k) * _positive(c, k)),
    "log_div": lambda s, c, k: jnp.log(_positive(s, k) / _positive(c, k)),
    "alpha": lambda s, c, k: k.alpha * s + (1 - k.alpha) * c,
    "cosine": _cosine,
    "concat_sc": lambda s, c, k: jnp.hstack([s, c]),
    "concat_cs": lambda s, c, k: jnp.hstack([c, s]),
    "static": lambda s, c, k: s,
    "contextual": lambda s, c, k: c,
}


def side_widths(name: Merge, dim: int) -> tuple[int, int]:
    """The static and contextual widths that merge to `dim`. A side that is not used has width 0."""
    halves = (dim - dim // 2, dim // 2)
    uneven = {"concat_sc": halves, "concat_cs": halves, "static": (dim, 0), "contextual": (0, dim)}
    return uneven.get(name, (dim, dim))


def merge(
    name: Merge,
    static: Float[ArrayLike, "rows static"],
    contextual: Float[ArrayLike, "rows contextual"],
    *,
    alpha: float = 0.5,
    angle: float = 45.0,
    shift: float = 1.0,
) -> Float[Array, "rows dim"]:
    """Standardise both sides, merge them, and standardise the result. `angle` is in degrees."""
    limits = {"alpha": (alpha, 0, 1), "angle": (angle, -360, 360), "shift": (shift, 1e-6, 1e6)}
    for setting, (value, low, high) in limits.items():
        if not low <= value <= high:
            raise InputError(f"--{setting} is {value}. Choose a value from {low:g} to {high:g}.")
    constants = Constants(float(alpha), math.radians(angle), float(shift))
    return standardise(_apply(name, standardise(static), standardise(contextual), constants))


@partial(jax.jit, static_argnames="name")
def _apply(name: Merge, static: Side, contextual: Side, constants: Constants) -> Side:
    return MERGES[name](static, contextual, constants)


@jax.jit
def standardise(x: Float[ArrayLike, "rows width"]) -> Float[Array, "rows width"]:
    """Centre each column, then scale the whole matrix to a mean square of 1. Constant input gives zeros.

    One scale serves all columns: PPA after PCA leaves only rounding noise in some, which must stay small.
    """
    x = jnp.asarray(x, jnp.float32)
    # An exact scaling to below 1, so that no sum or square overflows.
    x = jnp.ldexp(x, -jnp.frexp(jnp.max(jnp.abs(x), initial=0))[1])
    # Without its first row a constant column is exactly zero, which its rounded mean would not make it.
    x = x - x[:1]
    x = x - jnp.mean(x, axis=0, keepdims=True)
    power = jnp.mean(jnp.square(x))
    return jnp.where(power > 0, x * jax.lax.rsqrt(power), 0)
