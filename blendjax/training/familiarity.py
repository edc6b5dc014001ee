"""What marks a text as unlike the training texts: rare pieces, or a length that hardly any of them has."""

import numpy as np
from jaxtyping import Float, Int

from blendjax.embedding.vocabulary import SHARED, text_counts
from blendjax.runtime.tokens import Tokens

RARE_WORDING, RARE_LENGTH = 0.04, 0.01
"""The shares of new texts of the training kind that each test flags."""
_FOLDS = 5
_LEVELS = 8
"""Steps of the stored score per nat."""


def familiarity(texts: Tokens, pieces: int) -> Int[np.ndarray, " pieces"]:
    """The log of each piece's rate in the texts, less a threshold for its mean over a text."""
    texts = texts.take(np.arange(0, len(texts.lengths), 1 + len(texts.lengths) // 20_000))
    folds, means = np.arange(len(texts.lengths)) % _FOLDS, []
    for fold in np.unique(folds):
        rates = _log_rates(texts.take(np.flatnonzero(folds != fold)), pieces)
        held = texts.take(np.flatnonzero(folds == fold))
        means.append(np.add.reduceat(rates[held.ids], held.offsets[:-1]) / np.maximum(held.lengths - 1, 1))
    scores = _LEVELS * (_log_rates(texts, pieces) - np.quantile(np.concatenate(means), RARE_WORDING))
    scores[0] = 0
    return np.rint(scores).clip(-127, 127).astype(np.int8)


def usual_lengths(sides: list[Tokens], rows: int) -> list[int]:
    """The fewest and the most tokens of a familiar input."""
    lengths = sum(side.lengths[:rows] for side in sides)
    return np.rint(np.quantile(lengths, [RARE_LENGTH / 2, 1 - RARE_LENGTH / 2])).astype(int).tolist()


def _log_rates(texts: Tokens, pieces: int) -> Float[np.ndarray, " pieces"]:
    ids, counts = text_counts(texts, texts.ids)
    rates = np.full(pieces, 0.5)
    rates[ids] += counts * (counts >= SHARED)
    # The start of a text, which all have, gets the rate 1.
    return np.log(rates / rates[0])
