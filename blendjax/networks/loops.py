"""Convolution, LSTM and max pooling as loops over time, with their gradients written out.

Each loop stops at `steps`, the batch's longest row, so one compiled program serves every batch and spends
nothing on the padding beyond. Reverse-mode differentiation cannot go through such a loop, hence the custom
rules. Arrays are time-major: a step reads and writes one block that fits the processor's cache.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jax import lax
from jaxtyping import Array, Bool, Float, Int

States = Float[Array, "time rows width"]
Mask = Bool[Array, "time rows"]
Steps = Int[Array, ""]

WINDOW = 3
BLOCK = 4
"""Steps in one matrix product, where none needs the one before."""


def _at(x: Array, t: Array) -> Array:
    return lax.dynamic_index_in_dim(x, t, keepdims=False, allow_negative_indices=False)


def _put(x: Array, t: Array, value: Array) -> Array:
    return lax.dynamic_update_index_in_dim(x, value, t, 0, allow_negative_indices=False)


class _Block(NamedTuple):
    """A few steps, with their rows end to end."""

    start: Array
    size: int

    def of(self, x: States) -> Array:
        steps = lax.dynamic_slice_in_dim(x, self.start, self.size, allow_negative_indices=False)
        return steps.reshape(-1, *x.shape[2:])

    def put(self, x: States, value: Array) -> States:
        value = value.reshape(self.size, *x.shape[1:])
        return lax.dynamic_update_slice_in_dim(x, value, self.start, 0, allow_negative_indices=False)


def _in_blocks(time: int, steps: Steps, work: Callable[[_Block, Any], Any], first: Any) -> Any:
    size = math.gcd(time, BLOCK)
    return lax.fori_loop(
        0, (steps + size - 1) // size, lambda n, carry: work(_Block(n * size, size), carry), first
    )


def _window(x: States, t: Array) -> Float[Array, "rows window*width"]:
    last = len(x) - 1
    before = jnp.where(t > 0, _at(x, jnp.maximum(t - 1, 0)), 0)
    after = jnp.where(t < last, _at(x, jnp.minimum(t + 1, last)), 0)
    return jnp.concatenate([before, _at(x, t), after], axis=1)


@jax.custom_vjp
def convolve(x: States, kernel: Array, bias: Array, mask: Mask, steps: Steps) -> States:
    """ReLU of a convolution of width 3. `x` and the result are zero outside the mask."""

    def step(t: Array, y: States) -> States:
        return _put(y, t, jnp.where(_at(mask, t)[:, None], jnp.maximum(_window(x, t) @ kernel + bias, 0), 0))

    return lax.fori_loop(0, steps, step, jnp.zeros((*mask.shape, len(bias)), x.dtype))


def _convolve_forward(x: States, kernel: Array, bias: Array, mask: Mask, steps: Steps) -> tuple:
    y = convolve(x, kernel, bias, mask, steps)
    return y, (x, kernel, y, steps)


def _convolve_backward(saved: tuple, dy: States) -> tuple:
    x, kernel, y, steps = saved

    def dz(t: Array) -> Array:
        return jnp.where(_at(y, t) > 0, _at(dy, t), 0)

    def to_weights(t: Array, sums: tuple) -> tuple:
        return sums[0] + _window(x, t).T @ dz(t), sums[1] + dz(t)

    def to_inputs(t: Array, dx: States) -> States:
        parts = (dz(t) @ kernel.T).reshape(x.shape[1], WINDOW, -1).swapaxes(0, 1)
        return lax.dynamic_update_slice_in_dim(dx, lax.dynamic_slice_in_dim(dx, t, WINDOW) + parts, t, 0)

    dkernel, dbias = lax.fori_loop(0, steps, to_weights, (jnp.zeros_like(kernel), jnp.zeros_like(y[0])))
    # A loop of its own, which the compiler drops when the table is frozen.
    dx = lax.fori_loop(0, steps, to_inputs, jnp.zeros((len(x) + 2, *x.shape[1:]), x.dtype))
    return dx[1:-1], dkernel, dbias.sum(axis=0), None, None


convolve.defvjp(_convolve_forward, _convolve_backward)


@partial(jax.custom_vjp, nondiff_argnums=(5,))
def lstm(x: States, kernel: Array, bias: Array, mask: Mask, steps: Steps, reverse: bool) -> States:
    """`kernel` maps [input, hidden] to the gates i, o, f, g. Outside the mask the state returns to zero."""
    return _lstm_forward(x, kernel, bias, mask, steps, reverse)[0]


def _lstm_forward(x: States, kernel: Array, bias: Array, mask: Mask, steps: Steps, reverse: bool) -> tuple:
    units = len(bias) // 4
    # One tanh serves all four gates, as sigmoid(z) = (1 + tanh(z / 2)) / 2.
    half = jnp.where(jnp.arange(4 * units) < 3 * units, 0.5, 1).astype(x.dtype)

    def step(index: Array, carry: tuple) -> tuple:
        h, c, hs, cs, gates = carry
        t = steps - 1 - index if reverse else index
        z = jnp.concatenate([_at(x, t), h], axis=1) @ kernel + bias
        gates = _put(gates, t, jnp.tanh(z * half) * half + (1 - half))
        # Read back by an index that the compiler cannot see through, or it would compute them twice.
        i, o, f, g = jnp.split(_at(gates, jnp.minimum(t, steps)), 4, axis=1)
        c = jnp.where(_at(mask, t)[:, None], f * c + i * g, 0)
        hs = _put(hs, t, o * jnp.tanh(c))
        return _at(hs, jnp.minimum(t, steps)), c, hs, _put(cs, t, c), gates

    states, all_gates = (jnp.zeros((*mask.shape, width), x.dtype) for width in (units, 4 * units))
    _, _, hs, cs, gates = lax.fori_loop(0, steps, step, (states[0], states[0], states, states, all_gates))
    return hs, (x, kernel, mask, steps, hs, cs, gates)


def _lstm_backward(reverse: bool, saved: tuple, dhs: States) -> tuple:
    x, kernel, mask, steps, hs, cs, gates = saved
    from_inputs, from_hidden = jnp.split(kernel.T, [x.shape[2]], axis=1)

    def step(index: Array, carry: tuple) -> tuple:
        dh, dc, own, dzs = carry
        t = index if reverse else steps - 1 - index
        before = jnp.clip(t + 1 if reverse else t - 1, 0, len(x) - 1)
        c_before = jnp.where(index < steps - 1, _at(cs, before), 0)
        i, o, f, g = jnp.split(own, 4, axis=1)
        squashed = jnp.tanh(_at(cs, t))
        dh = dh + _at(dhs, t)
        dc = jnp.where(_at(mask, t)[:, None], dc + dh * o * (1 - squashed**2), 0)
        dz = jnp.concatenate(
            [
                dc * g * i * (1 - i),
                dh * squashed * o * (1 - o),
                dc * c_before * f * (1 - f),
                dc * i * (1 - g**2),
            ],
            axis=1,
        )
        # The gradients take the gates' place. Reading the next gates first would make the compiler copy them.
        dzs = _put(dzs, t, dz)
        return _at(dzs, jnp.minimum(t, steps)) @ from_hidden, dc * f, _at(dzs, before), dzs

    dzs = lax.fori_loop(
        0,
        steps,
        step,
        (jnp.zeros_like(hs[0]), jnp.zeros_like(cs[0]), _at(gates, (steps - 1) * (not reverse)), gates),
    )[3]
    earlier = lax.pad(hs, 0.0, [(-1, 1, 0) if reverse else (1, -1, 0), (0, 0, 0), (0, 0, 0)])

    def to_weights(block: _Block, sums: tuple) -> tuple:
        dz = block.of(dzs)
        return sums[0] + jnp.hstack([block.of(x), block.of(earlier)]).T @ dz, sums[1] + dz.sum(axis=0)

    dkernel, dbias = _in_blocks(
        len(x), steps, to_weights, (jnp.zeros_like(kernel), jnp.zeros_like(kernel[0]))
    )
    dx = _in_blocks(
        len(x), steps, lambda block, dx: block.put(dx, block.of(dzs) @ from_inputs), jnp.zeros_like(x)
    )
    return dx, dkernel, dbias, None, None


lstm.defvjp(_lstm_forward, _lstm_backward)


@jax.custom_vjp
def max_over_time(x: States, masks: Bool[Array, "time texts rows"], steps: Steps) -> Array:
    """(texts, rows, width): the maximum over each text of each row. Every text has at least one token."""
    return _max_forward(x, masks, steps)[0]


def _max_forward(x: States, masks: Array, steps: Steps) -> tuple:
    def step(t: Array, carry: tuple) -> tuple:
        best, places = carry
        value = jnp.where(_at(masks, t)[:, :, None], _at(x, t)[None], -jnp.inf)
        return jnp.maximum(best, value), jnp.where(value > best, t, places)

    shape = (masks.shape[1], *x.shape[1:])
    best, places = lax.fori_loop(0, steps, step, (jnp.full(shape, -jnp.inf, x.dtype), jnp.zeros(shape, int)))
    return best, (places, jnp.arange(len(x)))


def _max_backward(saved: tuple, dbest: Array) -> tuple:
    places, times = saved
    parts = (
        jnp.where(at[None] == times[:, None, None], d[None], 0) for at, d in zip(places, dbest, strict=True)
    )
    return sum(parts), None, None


max_over_time.defvjp(_max_forward, _max_backward)
