"""A stack of layers over a text's vectors, then max pooling and a linear head."""

from collections.abc import Sequence
from typing import NamedTuple

import jax.numpy as jnp
import numpy as np
from flax import nnx
from jaxtyping import Array, Float, Int

from blendjax.config import Network
from blendjax.dropout import Key, dropout
from blendjax.networks.layers import LAYERS, Affine, Layer, Padding
from blendjax.networks.loops import Steps, max_over_time
from blendjax.networks.shapes import pad_rows, round_up
from blendjax.runtime.stack import joined
from blendjax.runtime.tokens import Tokens


class Sequences(NamedTuple):
    """What the members of a run share. A pair is one row: its first text, a gap, then its second."""

    ids: Int[Array, "examples time"]
    texts: Int[Array, "examples time"]
    """0 on padding, 1 on the first text and 2 on the second."""
    table: Float[Array, "pieces dim"]
    slots: Int[Array, " pieces"]
    """Each piece's row among a member's tuned vectors; 0 if it has none."""


def sequences(sides: Sequence[Tokens], limit: int, table: np.ndarray, tuned: np.ndarray) -> Sequences:
    rows = np.arange(len(sides[0].lengths))
    parts = [side.padded(rows, limit) for side in sides]
    lengths = np.array([mask.sum(axis=1) for _, mask in parts])
    starts = np.cumsum(lengths + 1, axis=0) - lengths - 1
    shape = (len(rows), round_up(int((starts + lengths).max()), 16))
    ids, texts = np.zeros(shape, np.int32), np.zeros(shape, np.int8)
    for side, (padded, mask) in enumerate(parts):
        row, step = np.nonzero(mask)
        places = row, starts[side, row] + step
        ids[places], texts[places] = padded[mask], side + 1
    slots = np.zeros(len(table), np.int32)
    slots[tuned] = np.arange(1, len(tuned) + 1)
    return Sequences(*map(pad_rows, (ids, texts, table, slots)))  # type: ignore[arg-type]


def lengths(inputs: Sequences) -> Int[np.ndarray, " examples"]:
    return inputs.texts.shape[1] - np.argmax(np.asarray(inputs.texts)[:, ::-1] > 0, axis=1)


class Stack(nnx.Module):
    """Both texts of a pair go through the same layers."""

    def __init__(
        self, network: Network, dim: int, sides: int, classes: int, tuned: int, random: np.random.Generator
    ) -> None:
        self.changes = nnx.Param(np.zeros((round_up(tuned + 1), dim), np.float32)) if tuned else None
        self.layers: nnx.List[Layer] = nnx.List([])
        for kind in network.kinds:
            self.layers.append(LAYERS[kind](dim, network.filters, network.units, random))
            dim = self.layers[-1].width
        self.head = Affine(dim if sides == 1 else 4 * dim, classes, random)
        self.sides, self.dropout = sides, network.dropout

    def __call__(
        self, inputs: Sequences, rows: Int[Array, " rows"], steps: Steps, key: Key = None
    ) -> Float[Array, "rows classes"]:
        """A `key` turns dropout on."""
        ids, texts = inputs.ids[rows].T, inputs.texts[rows].T
        padding = Padding(texts[:, None] == jnp.arange(1, self.sides + 1)[None, :, None], steps)
        # Padding has the id of the start of a text, whose vector is zero.
        x = inputs.table.at[ids].get(mode="promise_in_bounds")
        if self.changes is not None:
            slots = inputs.slots[ids]
            x += jnp.where(slots[:, :, None] > 0, self.changes[...][slots], 0)
        for layer in self.layers:
            x = layer(x, padding)
        summary = joined(jnp, max_over_time(x, padding.texts, steps))
        return self.head(dropout(summary, self.dropout, key))
