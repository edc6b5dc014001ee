"""The pooled path: logits as weighted sums over a text's tokens.

`Reader` says what is summed. Training turns those sums into features, and folds the weights that it learns
for them into a score for every piece. Prediction then only adds scores up.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from blendjax.runtime import alignment
from blendjax.runtime.tokens import Tokens

LEAD_DECAY = np.float32(0.75) ** np.arange(25, dtype=np.float32) * (np.arange(25) < 24)
SPREAD = np.array(0x9E3779B97F4A7C15, np.uint64)
"""An odd multiplier whose products' high bits serve as a hash."""
FLOOR = np.array(1e-3, np.float32)
"""Added to a text's squared weight, which may be zero."""
UNMATCHED_FLOOR = np.array(0.2, np.float32)
"""The same for its unmatched words, so that a nearly matched text's sum stays small."""
_HALF, _WHOLE, _SIGNED = np.dtype("<i4"), np.dtype("<u8"), np.dtype(np.int64)


class Channel(NamedTuple):
    """One sum over the tokens of one side."""

    name: str
    side: int
    by_token: np.ndarray | None
    norms: np.ndarray | None
    """A factor for each token, and a divisor for each text's sum."""


def bigram_keys(ids: np.ndarray) -> np.ndarray:
    """A number for each token with the next. Like every text's last, the very last is followed by 0."""
    # Two neighbouring 32-bit ids, read as one 64-bit number.
    ended = np.zeros(len(ids) + 1, _HALF)
    ended[:-1] = ids
    return np.ndarray(len(ids), _WHOLE, ended, 0, (4,)).copy()


@dataclass(frozen=True)
class Bigrams:
    """A hash table with one key to a slot. `keys[0]` stands for all that it lacks."""

    keys: np.ndarray
    bits: int

    def slots(self, keys: np.ndarray) -> np.ndarray:
        return ((keys * SPREAD) >> self._shift).view(_SIGNED)

    def find(self, ids: np.ndarray) -> np.ndarray:
        keys = bigram_keys(ids)
        rows = self._rows.take(self.slots(keys))
        rows *= self.keys.take(rows) == keys
        return rows

    @cached_property
    def _shift(self) -> np.ndarray:
        """An array, like the constants above: NumPy converts a scalar anew on each call."""
        return np.array(64 - self.bits, np.uint64)

    @cached_property
    def _rows(self) -> np.ndarray:
        rows = np.zeros(1 << self.bits, np.intp)
        rows[self.slots(self.keys[1:])] = np.arange(1, len(self.keys))
        return rows


@dataclass(frozen=True)
class Reader:
    weights: np.ndarray
    """How much each piece counts: more for the rare, and 0 for one that says nothing."""
    bigrams: Bigrams
    lead: bool
    """Whether the first few tokens also get a sum of their own."""
    codes: np.ndarray | None
    """The table by which the two texts of a pair are aligned."""
    limit: int

    def read(self, sides: Sequence[Tokens]) -> tuple[list[Channel], np.ndarray | None]:
        """The channels, and the statistics of the alignment."""
        channels = []
        for side, tokens in enumerate(sides):
            squares = np.add.reduceat(self._squares[tokens.ids], tokens.offsets[:-1])
            channels.append(Channel("all", side, None, np.sqrt(squares + FLOOR)))
            if self.lead:
                channels.append(Channel("lead", side, LEAD_DECAY.take(tokens.positions, mode="clip"), None))
        if self.codes is None:
            return channels, None
        statistics = []
        matches = alignment.match(sides[0], sides[1], self.codes, self._scales, self.limit)
        for side, (tokens, found) in enumerate(zip(sides, matches, strict=True)):
            aligned = tokens.positions < self.limit
            squares, missed = self._squares.take(tokens.ids) * aligned, (1 - found.best) * aligned
            norms = np.add.reduceat(squares * np.square(missed), tokens.offsets[:-1]) + UNMATCHED_FLOOR
            channels.append(Channel("unmatched", side, missed, np.sqrt(norms)))
            statistics.append(alignment.statistics(tokens, found, squares))
        return channels, np.concatenate(statistics, axis=1)

    @cached_property
    def _squares(self) -> np.ndarray:
        return np.square(self.weights)

    @cached_property
    def _scales(self) -> np.ndarray:
        assert self.codes is not None
        return np.maximum(np.einsum("pd,pd->p", self.codes, self.codes), 1) ** np.float32(-0.5)


@dataclass(frozen=True)
class PooledPath:
    reader: Reader
    scores: Sequence[np.ndarray]
    """(pieces, classes) for each channel."""
    bigram_scores: Sequence[np.ndarray]
    """(bigrams, classes) for each side."""
    head: np.ndarray
    """(statistics, classes)"""

    def logits(self, sides: Sequence[Tokens]) -> np.ndarray:
        channels, statistics = self.reader.read(sides)
        # Not a BLAS product, whose rounding depends on the number of rows.
        total = None if statistics is None else np.einsum("rs,sc->rc", statistics, self.head)
        for index, channel in enumerate(channels):
            tokens = sides[channel.side]
            sums = np.add.reduceat(self._terms(index, channel, tokens), tokens.offsets[:-1])
            if channel.norms is not None:
                sums /= channel.norms[:, None]
            total = sums if total is None else total + sums
        assert total is not None
        return total

    def _terms(self, index: int, channel: Channel, tokens: Tokens) -> np.ndarray:
        """What each token adds to a channel's sum."""
        terms = self.scores[index].take(tokens.ids, 0)
        if channel.by_token is None:
            terms += self.bigram_scores[channel.side].take(self.reader.bigrams.find(tokens.ids), 0)
        else:
            terms *= channel.by_token[:, None]
        return terms
