"""The layers of a stack. Each maps states to states, and keeps them zero on padding."""

from collections.abc import Callable
from typing import NamedTuple

import jax.numpy as jnp
import numpy as np
from flax import nnx
from jaxtyping import Array, Bool, Float
from numpy.random import Generator

from blendjax.networks import loops
from blendjax.networks.attention import Weights, attend
from blendjax.networks.loops import States, Steps


class Padding(NamedTuple):
    texts: Bool[Array, "time texts rows"]
    """Where each of a row's texts lies. Padding parts the two texts of a pair, so no state crosses over."""
    steps: Steps

    @property
    def mask(self) -> loops.Mask:
        return self.texts.any(axis=1)


class Affine(nnx.Module):
    """Drawn with NumPy: a program that draws weights would take longer to compile than to train a seed."""

    def __init__(self, inputs: int, outputs: int, random: Generator) -> None:
        limit = (3 / inputs) ** 0.5
        self.kernel = nnx.Param(random.uniform(-limit, limit, (inputs, outputs)).astype(np.float32))
        self.bias = nnx.Param(np.zeros(outputs, np.float32))

    def __call__(self, x: Float[Array, "*rows inputs"]) -> Float[Array, "*rows outputs"]:
        return x @ self.kernel[...] + self.bias[...]


class CNN(nnx.Module):
    def __init__(self, inputs: int, filters: int, random: Generator) -> None:
        self.filters = Affine(loops.WINDOW * inputs, filters, random)
        self.width = filters

    def __call__(self, x: States, padding: Padding) -> States:
        return loops.convolve(
            x, self.filters.kernel[...], self.filters.bias[...], padding.mask, padding.steps
        )


class LSTM(nnx.Module):
    def __init__(self, inputs: int, units: int, random: Generator, reverse: bool = False) -> None:
        self.gates = Affine(inputs + units, 4 * units, random)
        # The forget gate starts open.
        self.gates.bias = nnx.Param(np.repeat(np.array([0, 0, 1, 0], np.float32), units))
        self.width, self.reverse = units, reverse

    def __call__(self, x: States, padding: Padding) -> States:
        kernel, bias = self.gates.kernel[...], self.gates.bias[...]
        return loops.lstm(x, kernel, bias, padding.mask, padding.steps, self.reverse)


class BiLSTM(nnx.Module):
    def __init__(self, inputs: int, units: int, random: Generator) -> None:
        self.forward = LSTM(inputs, units, random)
        self.backward = LSTM(inputs, units, random, reverse=True)
        self.width = 2 * units

    def __call__(self, x: States, padding: Padding) -> States:
        return jnp.concatenate([self.forward(x, padding), self.backward(x, padding)], axis=-1)


class Attention(nnx.Module):
    """x + softmax(q kᵀ / √width) v within each text: self-attention with one head."""

    def __init__(self, inputs: int, random: Generator) -> None:
        self.projections = Affine(inputs, 3 * inputs, random)
        self.width = inputs

    def __call__(self, x: States, padding: Padding) -> States:
        wq, wk, wv = jnp.split(self.projections.kernel[...], 3, axis=1)
        bq, _, bv = jnp.split(self.projections.bias[...], 3)
        # q kᵀ is (q wkᵀ) xᵀ up to a constant in each row, which softmax ignores. So no key is ever formed.
        keys = wk.T * self.width**-0.5
        texts = (padding.texts * jnp.arange(1, padding.texts.shape[1] + 1)[None, :, None]).sum(axis=1)
        return attend(x, Weights(wq @ keys, bq @ keys, wv, bv), texts, padding.steps)


Layer = CNN | LSTM | BiLSTM | Attention

LAYERS: dict[str, Callable[[int, int, int, Generator], Layer]] = {
    "cnn": lambda inputs, filters, units, random: CNN(inputs, filters, random),
    "lstm": lambda inputs, filters, units, random: LSTM(inputs, units, random),
    "bilstm": lambda inputs, filters, units, random: BiLSTM(inputs, units, random),
    "attn": lambda inputs, filters, units, random: Attention(inputs, random),
}
