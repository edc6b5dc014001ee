"""Token sequences laid end to end in rows, so that few shapes are compiled and little is padding."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Int

TOKENS_PER_DEVICE = 1536


class Batch(NamedTuple):
    ids: Int[np.ndarray, "rows time"]
    positions: Int[np.ndarray, "rows time"]
    segments: Int[np.ndarray, "rows time"]
    """The index of each token's sequence, or -1 for padding."""
    places: list[tuple[int, int, slice]]
    """Each sequence's index, row and span."""


def pack(sequences: Sequence[Sequence[int]], shortest_row: int, devices: int) -> Iterator[Batch]:
    """Fill each row with the longest sequences that fit. Rows double from `shortest_row` as needed."""
    waiting = sorted(range(len(sequences)), key=lambda index: len(sequences[index]))
    lengths = [len(sequences[index]) for index in waiting]
    while waiting:
        time = shortest_row
        while time < lengths[-1]:
            time *= 2
        shape = (devices * max(1, TOKENS_PER_DEVICE // time), time)
        batch = Batch(np.zeros(shape, np.int32), np.zeros(shape, np.int32), np.full(shape, -1, np.int32), [])
        for row in range(shape[0]):
            start = 0
            while fitting := bisect_right(lengths, time - start):
                index, length = waiting.pop(fitting - 1), lengths.pop(fitting - 1)
                span = slice(start, start + length)
                batch.ids[row, span] = sequences[index]
                batch.positions[row, span] = np.arange(length)
                batch.segments[row, span] = index
                batch.places.append((index, row, span))
                start += length
        yield batch
