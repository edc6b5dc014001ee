"""Layers that several taggers share."""

import jax.numpy as jnp
import numpy as np
import optax
from flax import nnx
from jaxtyping import Array, Float, Int
from numpy.random import Generator

from blendjax.baselines.taggers.neural.packing import Spelling
from blendjax.dropout import Key, dropout, keys
from blendjax.networks.layers import Affine, BiLSTM, Padding
from blendjax.networks.loops import Mask, States


def table(rows: int, width: int, random: Generator, scale: float) -> nnx.Param:
    return nnx.Param(random.normal(0, scale, (rows, width)).astype(np.float32))


def padding(spelling: Spelling) -> Padding:
    return Padding(spelling.ids[:, None] > 0, spelling.steps)


def at(states: States, places: Int[Array, "time rows"]) -> States:
    """The states of a spelling's symbols, at one place for each word."""
    return states.reshape(-1, states.shape[-1])[places]


def final_states(lstm: BiLSTM, embedded: States, spelling: Spelling) -> States:
    """Each direction's state once it has read a word."""
    forward = at(lstm.forward(embedded, padding(spelling)), spelling.last)
    backward = at(lstm.backward(embedded, padding(spelling)), spelling.first)
    return jnp.concatenate([forward, backward], axis=-1)


def cross_entropy(scores: Float[Array, "time rows classes"], classes: Array, mask: Mask) -> Array:
    return (optax.softmax_cross_entropy_with_integer_labels(scores, classes) * mask).sum() / mask.sum()


class WordSpeller(nnx.Module):
    """A word as the final states of a BiLSTM over its characters or subwords."""

    def __init__(self, symbols: int, width: int, units: int, random: Generator) -> None:
        self.table = table(symbols, width, random, 0.5)
        self.lstm = BiLSTM(width, units, random)
        self.width = 2 * units

    def __call__(self, spelling: Spelling) -> States:
        return final_states(self.lstm, self.table[...][spelling.ids], spelling)


class Context(nnx.Module):
    """A BiLSTM over the words' joined inputs, then a linear layer. Dropout comes before each."""

    def __init__(self, inputs: int, units: int, outputs: int, rate: float, random: Generator) -> None:
        self.lstm = BiLSTM(inputs, units, random)
        self.output = Affine(2 * units, outputs, random)
        self.rate = rate

    def __call__(self, inputs: list, mask: Mask, key: Key) -> States:
        before, after = keys(key, 2)
        x = dropout(jnp.concatenate(inputs, axis=-1), self.rate, before)
        return self.output(
            dropout(self.lstm(x, Padding(mask[:, None], jnp.asarray(len(x)))), self.rate, after)
        )
