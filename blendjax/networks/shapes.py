"""Sizes rounded up, so that similar data share their compiled programs."""

import numpy as np


def round_up(size: int, least: int = 8) -> int:
    """To a multiple of `least`, and to one of four steps in each doubling."""
    step = max(least, 1 << max(0, size.bit_length() - 3))
    return max(step, -(-size // step) * step)


def pad_rows(array: np.ndarray) -> np.ndarray:
    return np.pad(array, [(0, round_up(len(array)) - len(array))] + [(0, 0)] * (array.ndim - 1))
