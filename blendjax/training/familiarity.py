"""A score for each piece whose mean over a text tells whether the text is like the training texts."""

import numpy as np
from jaxtyping import Float, Int

from blendjax.embedding.vocabulary import SHARED, text_counts
from blendjax.runtime.tokens import Tokens

FALSE_ALARMS = 0.05
"""The share of new texts of the training kind that score below 0."""
_FOLDS = 5
_LEVELS = 8
"""Steps of the stored score per nat."""
PULL = 0.5
MIX = 0.3


def familiarity(texts: Tokens, vectors: Float[np.ndarray, "pieces dim"]) -> Int[np.ndarray, " pieces"]:
    """The log ratio of a piece's rate in the texts to its rate in the language, less a threshold."""
    texts = texts.take(np.arange(0, len(texts.lengths), 1 + len(texts.lengths) // 20_000))
    folds, held_out = np.arange(len(texts.lengths)) % _FOLDS, []
    for fold in np.unique(folds):
        ratios = _log_ratios(texts.take(np.flatnonzero(folds != fold)), vectors)
        held = texts.take(np.flatnonzero(folds == fold))
        held_out += (
            np.add.reduceat(ratios[held.ids], held.offsets[:-1]) / np.maximum(held.lengths - 1, 1)
        ).tolist()
    scores = _LEVELS * (_log_ratios(texts, vectors) - np.quantile(held_out, FALSE_ALARMS))
    scores[0] = 0
    return np.rint(scores).clip(-127, 127).astype(np.int8)


def _log_ratios(texts: Tokens, vectors: Float[np.ndarray, "pieces dim"]) -> Float[np.ndarray, " pieces"]:
    ids, counts = text_counts(texts, texts.ids)
    rates = np.zeros(len(vectors), np.float32)
    rates[ids] = np.where((counts >= SHARED) & (ids > 0), counts, 0)
    # Pieces stand in the order of their frequency in the language, so Zipf's law gives their rates there.
    usual = 1 / np.maximum(np.arange(len(vectors), dtype=np.float32), 1500)
    usual /= usual.sum()
    # Pieces that the texts lack are likelier the nearer they lie to those that the texts have.
    nearness = vectors @ (np.log1p(rates) @ vectors)
    guessed = usual * np.exp(PULL * nearness / (nearness.std() + 1e-9))
    ratios = np.log(((1 - MIX) * rates / max(rates.sum(), 1) + MIX * guessed / guessed.sum()) / usual).clip(
        None, 2
    )
    ratios[0] = 0
    return ratios
