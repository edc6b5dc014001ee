"""Rows dealt into batches of like length."""

import numpy as np
from jaxtyping import Int

JITTER = 0.1
"""Lengths are blurred by this share before sorting, so that a row meets other rows each epoch."""


def shuffled(lengths: Int[np.ndarray, " rows"], size: int, seed: int, epoch: int) -> np.ndarray:
    """(batches, size) positions in `lengths`; -1 fills the one short batch.

    The order of short and long batches depends on the epoch alone, so seeds that train together stop their
    loops at about the same step.
    """
    blurred = lengths * np.random.default_rng([seed, epoch]).uniform(1 - JITTER, 1 + JITTER, len(lengths))
    batches = in_order(blurred, size)
    return batches[np.random.default_rng(epoch).permutation(len(batches))]


def in_order(lengths: np.ndarray, size: int) -> np.ndarray:
    """The batch that is not full gets the shortest rows, where its empty places cost least."""
    order = np.argsort(lengths, kind="stable")
    return np.pad(order, (-len(order) % size, 0), constant_values=-1).reshape(-1, size)
