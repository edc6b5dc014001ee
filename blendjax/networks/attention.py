"""Self-attention with one head, and its gradient written out.

The cost is quadratic, so each batch takes the shortest of a few lengths that holds it.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float, Int

from blendjax.networks.loops import States, Steps

LENGTHS = (16, 24, 32, 48)


class Weights(NamedTuple):
    query: Float[Array, "width width"]
    query_bias: Float[Array, " width"]
    value: Float[Array, "width width"]
    value_bias: Float[Array, " width"]


def _shortened(work: Callable[[int], Any], time: int, steps: Steps) -> Any:
    lengths = sorted({min(time, length) for length in (*LENGTHS, time)})
    return jax.lax.switch(sum(steps > each for each in lengths), [partial(work, each) for each in lengths])


def _by_row(x: Array, length: int) -> Array:
    return x[:length].swapaxes(0, 1)


def _plus(x: States, by_row: Float[Array, "rows length width"]) -> States:
    return x + jnp.pad(by_row.swapaxes(0, 1), ((0, len(x) - by_row.shape[1]), (0, 0), (0, 0)))


def _flat(x: Array, size: int) -> Array:
    """Every length must give results of one shape."""
    return jnp.pad(x.ravel(), (0, size - x.size))


@jax.custom_vjp
def attend(x: States, weights: Weights, texts: Int[Array, "time rows"], steps: Steps) -> States:
    """x + softmax((x query + bias) xᵀ) (x value + bias), among places that share a number in `texts`.

    Padding has the number 0, and stays as it is.
    """
    return _forward(x, weights, texts, steps)[0]


def _forward(x: States, weights: Weights, texts: Array, steps: Steps) -> tuple:
    def work(length: int) -> tuple:
        rows, own = _by_row(x, length), _by_row(texts, length)
        scores = (rows @ weights.query + weights.query_bias) @ rows.swapaxes(1, 2)
        shares = jax.nn.softmax(jnp.where(own[:, :, None] == own[:, None], scores, -1e30))
        mixed = shares @ rows
        added = jnp.where(own[:, :, None] > 0, mixed @ weights.value + weights.value_bias, 0)
        return _plus(x, added), _flat(shares, texts.size * len(x)), _flat(mixed, x.size)

    y, *kept = _shortened(work, len(x), steps)
    return y, (x, weights, texts, steps, *kept)


def _backward(saved: tuple, dy: States) -> tuple:
    x, weights, texts, steps, all_shares, all_mixed = saved

    def work(length: int) -> tuple:
        rows = _by_row(x, length)
        shares = all_shares[: len(rows) * length**2].reshape(-1, length, length)
        mixed = all_mixed[: rows.size].reshape(rows.shape)
        dadded = jnp.where(_by_row(texts, length)[:, :, None] > 0, _by_row(dy, length), 0)
        dmixed = dadded @ weights.value.T
        dscores = shares * (dmixed @ rows.swapaxes(1, 2) - (dmixed * mixed).sum(axis=2, keepdims=True))
        dq = dscores @ rows
        outer = partial(jnp.einsum, "rti,rto->io")
        dweights = Weights(outer(rows, dq), dq.sum((0, 1)), outer(mixed, dadded), dadded.sum((0, 1)))
        q = rows @ weights.query + weights.query_bias
        drows = dq @ weights.query.T + dscores.swapaxes(1, 2) @ q + shares.swapaxes(1, 2) @ dmixed
        return _plus(dy, drows), dweights

    return *_shortened(work, len(x), steps), None, None


attend.defvjp(_forward, _backward)
