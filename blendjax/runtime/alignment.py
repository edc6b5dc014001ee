"""How well each word of one text is matched in the other."""

from typing import NamedTuple

import numpy as np

from blendjax.runtime.tokens import Tokens

CENTRES = np.array([1, 0.85, 0.7, 0.55, 0.4, 0.25, 0.1], np.float32)
WIDTHS = np.array([0.03, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1], np.float32)
"""A soft histogram of best cosines. The first bin holds exact matches."""
EXACT = 0.95
"""A run above this counts as the same two words."""
FLOOR = 1e-3
"""Added to a text's weight, which may be zero."""

_ROWS = 64
_CENTRES, _SHARPNESS = CENTRES[:, None], -0.5 / np.square(WIDTHS[:, None])


class Matches(NamedTuple):
    """For each token of one side; 0 past the limit on tokens."""

    best: np.ndarray
    """Its highest cosine with a token of the other text, or 0."""
    run: np.ndarray
    """The same for it and the token before, against two neighbours in the other text: the lower cosine."""


def match(first: Tokens, second: Tokens, codes: np.ndarray, scales: np.ndarray, limit: int) -> list[Matches]:
    """`codes` hold whole numbers, so their products are exact and no result depends on the batch.

    `scales` are the reciprocals of their norms, and 1 for a piece that has no vector.
    """
    found = [Matches(*np.zeros((2, len(side.ids)), np.float32)) for side in (first, second)]
    order = np.lexsort((second.lengths, first.lengths // 8))
    for start in range(0, len(order), _ROWS):
        rows = order[start : start + _ROWS]
        (a, a_mask), (b, b_mask) = first.padded(rows, limit), second.padded(rows, limit)
        cosines = codes.take(a, axis=0) @ codes.take(b, axis=0).swapaxes(1, 2)
        # With the rows last, every step below runs along contiguous memory.
        cosines = np.ascontiguousarray(cosines.transpose(1, 2, 0))
        a, b = a.T, b.T
        cosines *= scales.take(a)[:, None]
        cosines *= (b_scales := scales.take(b))
        # A piece that has no vector still matches itself.
        if (blank := b * (b_scales == 1)).any():
            cosines[a[:, None] == np.where(blank, b, -1)] = 1
        runs = np.zeros(cosines.shape, np.float32)
        np.minimum(cosines[1:, 1:], cosines[:-1, :-1], out=runs[1:, 1:])
        for side, matches, mask, axis in ((first, found[0], a_mask, 1), (second, found[1], b_mask, 0)):
            places = (side.offsets[rows, None] + np.arange(mask.shape[1]))[mask]
            matches.best[places] = cosines.max(axis=axis).T[mask]
            matches.run[places] = runs.max(axis=axis).T[mask]
    return found


def statistics(tokens: Tokens, matches: Matches, weights: np.ndarray) -> np.ndarray:
    """For each text: the histogram of its matches and its runs, as shares of its weight and as amounts."""
    parts = np.empty((len(CENTRES) + 4, len(weights)), np.float32)
    parts[0], parts[-3], parts[-2], parts[-1] = 1, matches.best, matches.run, matches.run > EXACT
    bins = np.subtract(matches.best, _CENTRES, out=parts[1:-3])
    bins *= bins
    bins *= _SHARPNESS
    np.exp(np.maximum(bins, -50, out=bins), out=bins)  # Subnormal results would be slow.
    parts *= weights
    sums = np.add.reduceat(parts, tokens.offsets[:-1], axis=1)
    return np.concatenate([sums[1:] / (sums[0] + FLOOR), np.log1p(sums)]).T
