"""What marks a text as unlike the training texts: rare pieces, or a length that hardly any of them has."""

import numpy as np
from jaxtyping import Float, Int

from blendjax.embedding.sharing import SHARED, text_counts
from blendjax.runtime.tokens import Tokens, first_rows

RARE_WORDING, RARE_LENGTH = 0.04, 0.01
"""The shares of new texts of the training kind that each test flags."""
_FOLDS = 5
_LEVELS = 8
"""Steps of the stored score per nat."""


def familiarity(
    sides: list[Tokens], rows: Int[np.ndarray, " rows"], pieces: int
) -> Int[np.ndarray, " pieces"]:
    """The log of each piece's rate in the texts, less a threshold for its mean over a text."""
    rows = rows[:: 1 + len(rows) // 20_000]
    folds, means = np.arange(len(rows)) % _FOLDS, []
    for fold in np.unique(folds):
        rates = _log_rates(sides, rows[folds != fold], pieces)
        held = [side.take(rows[folds == fold]) for side in sides]
        sums = sum(np.add.reduceat(rates[ids], offsets[:-1]) for ids, offsets in held)
        means.append(sums / np.maximum(sum(side.lengths - 1 for side in held), 1))
    scores = _LEVELS * (_log_rates(sides, rows, pieces) - np.quantile(np.concatenate(means), RARE_WORDING))
    scores[0] = 0
    return np.rint(scores).clip(-127, 127).astype(np.int8)


def usual_lengths(sides: list[Tokens], rows: Int[np.ndarray, " rows"]) -> list[int]:
    """The fewest and the most tokens of a familiar input."""
    lengths = sum(side.lengths[rows] for side in sides)
    return np.rint(np.quantile(lengths, [RARE_LENGTH / 2, 1 - RARE_LENGTH / 2])).astype(int).tolist()


def _log_rates(sides: list[Tokens], rows: np.ndarray, pieces: int) -> Float[np.ndarray, " pieces"]:
    texts = first_rows([side.take(rows) for side in sides], len(rows))
    ids, counts = text_counts(texts, texts.ids, len(sides))
    rates = np.full(pieces, 0.5)
    rates[ids] += counts * (counts >= SHARED)
    # The start of a text, which all have, gets the rate 1.
    return np.log(rates / rates[0])
