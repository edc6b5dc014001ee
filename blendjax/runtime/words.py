"""A word's vector, from its spelling and its pieces."""

from itertools import count, repeat
from typing import Any

import numpy as np

from blendjax.runtime.spelling import Speller

_BLOCK = 400
"""Words whose arrays fit the processor's cache."""


def ends_and_mean(xp: Any, vectors: Any, pieces: Any) -> tuple[Any, Any, Any]:
    """From (slots, words, dim): the vectors of the first piece and the ending, and the pieces' mean."""
    count = xp.maximum((pieces[:-1] > 0).sum(axis=0), 1).astype(vectors.dtype)
    return vectors[0], vectors[-1], sum(vectors[1:-1], vectors[0]) / count[:, None]


class WordEncoder:
    """Both tables stay int8: their bases are folded into the kernel."""

    def __init__(self, speller: Speller, arrays: dict[str, np.ndarray]) -> None:
        self.speller, self.bias = speller, arrays["mix.bias"]
        self.spelling, self.pieces = (
            np.ascontiguousarray(arrays[f"{name}.codes"].T) for name in ("spelling", "pieces")
        )
        kernel, width = arrays["mix.kernel"].astype(np.float32), arrays["spelling.basis"].shape[1]
        blocks = [arrays["pieces.basis"] @ block for block in np.split(kernel[width:], 3)]
        self.kernel = np.vstack([arrays["spelling.basis"] @ kernel[:width], *blocks])
        # The words that the model knows whole are most of any text, so their vectors are made once.
        common = ["", *speller.known["lower"], *speller.known["form"]]
        self._rows, self._common = dict(zip(common, count())), self._encode(common)

    def __call__(self, words: list[str]) -> np.ndarray:
        rows = np.fromiter(map(self._rows.get, words, repeat(0)), np.intp, len(words))
        vectors, new = self._common.take(rows, axis=0), (rows == 0).nonzero()[0]
        if len(new):
            vectors[new] = self._encode([words[place] for place in new.tolist()])
        return vectors

    def _encode(self, words: list[str]) -> np.ndarray:
        features, pieces = self.speller(words)
        blocks = (slice(start, start + _BLOCK) for start in range(0, len(words), _BLOCK))
        return np.concatenate([self._block(features[:, block], pieces[:, block]) for block in blocks])

    def _block(self, features: np.ndarray, pieces: np.ndarray) -> np.ndarray:
        spelled = self.spelling.take(features, axis=0).sum(axis=0, dtype=np.int16)
        parts = ends_and_mean(np, self.pieces.take(pieces, axis=0).astype(np.float32), pieces)
        return np.tanh(np.concatenate([spelled, *parts], axis=1) @ self.kernel + self.bias)
