"""The pooled path's sums as features to learn from, and the learned weights folded back into scores."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Int
from scipy import sparse

from blendjax.config import Network
from blendjax.embedding.sharing import SHARED, text_counts
from blendjax.networks.linear import BIAS_FEATURE, Linear
from blendjax.runtime.pooled import Bigrams, Channel, PooledPath, Reader, bigram_keys
from blendjax.runtime.tokens import Tokens, first_rows
from blendjax.training.budget import Plan


class Scales(NamedTuple):
    """The root mean square norms that a channel's features are brought to. The larger learn faster."""

    vectors: float
    ngrams: float


SINGLE = {"all": Scales(1, 1), "lead": Scales(0.9, 0)}
PAIRED = {"all": Scales(0.5, 0.7), "unmatched": Scales(0.9, 0.9)}
STATISTICS = 1.8
RARITY_POWER = 0.5


class Variant(NamedTuple):
    """Factors on the dense columns, and on all sparse ones."""

    dense: Float[np.ndarray, " dense"]
    sparse: float = 1


class Grams(NamedTuple):
    """Some sparse columns: a channel's unigrams or bigrams, each with its factor."""

    channel: int
    are_bigrams: bool
    factors: Float[np.ndarray, " grams"]


class Pooling:
    """Features of all rows of `sides`. Only the first `known` rows decide which features there are.

    The dense columns are each channel's sum of vectors, then the alignment's statistics. `counts` are the
    known texts that have each piece, or 0 if too few do.
    """

    def __init__(
        self,
        sides: Sequence[Tokens],
        known: int,
        counts: Int[np.ndarray, " pieces"],
        vectors: Float[np.ndarray, "pieces dim"],
        codes: np.ndarray | None,
        network: Network,
        plan: Plan,
    ) -> None:
        texts, self._paired = first_rows(sides, known), len(sides) == 2
        # A piece of a single text counts like one of none, so its weight does not give that text away.
        self._rarity = _rarity(np.maximum(counts, 1), len(texts.lengths))
        weights = self._rarity**RARITY_POWER * (vectors.any(axis=1) | (counts > 0))
        weights = (weights / max(weights.max(), 1e-9)).astype(np.float16).astype(np.float32)
        bigrams, self._bigram_rarity = _bigrams(texts, len(sides), plan.bigrams * network.ngrams)
        self._unigrams = np.flatnonzero(counts * network.ngrams)
        self._vectors = vectors * weights[:, None]
        self.reader = Reader(weights, bigrams, plan.lead, codes, network.max_tokens)
        self._channels, statistics = self.reader.read(sides)

        self._grams: list[Grams] = []
        dense, scales, scattered = [], [], []
        for index, channel in enumerate(self._channels):
            tokens, wanted = sides[channel.side], (PAIRED if self._paired else SINGLE)[channel.name]
            bag = _bag(tokens, tokens.ids, channel, len(vectors))
            dense.append(bag @ self._vectors)
            scales += [_to_norm(wanted.vectors, dense[-1][:known].var(axis=0).sum())] * vectors.shape[1]
            if wanted.ngrams:
                scattered += self._add_grams(index, tokens, bag, known, wanted.ngrams)
        if statistics is not None:
            dense.append(statistics)
            scales += list(STATISTICS / np.sqrt(statistics[:known].var(axis=0) * statistics.shape[1] + 0.01))
        self.scales = np.array(scales, np.float32)
        self.dense = np.hstack(dense, dtype=np.float32)
        self._centre = self.dense[:known].mean(axis=0)
        self.dense -= self._centre
        self.sparse = sparse.hstack(scattered, format="csr", dtype=np.float32)
        self.sparse.eliminate_zeros()

    def _add_grams(self, index: int, tokens: Tokens, bag: sparse.csr_array, known: int, norm: float) -> list:
        channel = self._channels[index]
        parts = [(bag[:, self._unigrams], self._rarity[self._unigrams])]
        if channel.by_token is None:
            found = self.reader.bigrams.find(tokens.ids)
            parts.append((_bag(tokens, found, channel, len(self._bigram_rarity)), self._bigram_rarity))
        scale = _to_norm(
            norm, sum(part[:known].power(2).sum(axis=0) @ rarity**2 for part, rarity in parts) / known
        )
        self._grams += [Grams(index, number == 1, scale * rarity) for number, (_, rarity) in enumerate(parts)]
        return [part.multiply(scale * rarity).tocsr() for part, rarity in parts]

    def variants(self) -> list[Variant]:
        """For single texts: one leans on meaning, one on wording, and one also on how a text begins."""
        if self._paired:
            return [Variant(self.scales)]
        without_lead = np.arange(len(self.scales)) < self._vectors.shape[1]
        plain = [Variant(self.scales * without_lead, 0.6), Variant(self.scales * without_lead / 2, 2)]
        return plain + [Variant(self.scales, 1.3)] * self.reader.lead

    def fold(self, head: Linear, variant: Variant, factor: float) -> tuple[PooledPath, np.ndarray]:
        """The path and the bias that give `factor` times the logits of a head trained on `variant`."""
        dense = np.asarray(head.dense[...])[: len(self.scales)] * np.array(
            factor * variant.dense[:, None], np.float32
        )
        bias = factor * BIAS_FEATURE * np.asarray(head.bias[...]) - self._centre @ dense
        *by_channel, statistics = np.split(
            dense, self._vectors.shape[1] * np.arange(1, len(self._channels) + 1)
        )
        scores, bigrams = self._vectors @ np.array(by_channel), []
        cuts = np.cumsum([len(grams.factors) for grams in self._grams])
        for grams, weights in zip(self._grams, np.split(np.asarray(head.sparse[...]), cuts), strict=False):
            weights = weights * (factor * variant.sparse * grams.factors[:, None])
            if grams.are_bigrams:
                bigrams.append(weights)
            else:
                scores[grams.channel, self._unigrams] += weights
        reader = self.reader
        if reader.lead and not scores[1].any():
            reader, scores = replace(reader, lead=False), scores[:1]
        return PooledPath(reader, list(scores), list(np.array(bigrams, np.float32)), statistics), bias


def _to_norm(norm: float, mean_square: float) -> float:
    return norm / float(mean_square) ** 0.5 if mean_square > 1e-9 else 0


def _rarity(counts: np.ndarray, texts: int) -> np.ndarray:
    """Inverse document frequency."""
    return (np.log((1 + texts) / (1 + counts)) + 1).astype(np.float32)


def _bigrams(texts: Tokens, sides: int, most: int) -> tuple[Bigrams, np.ndarray]:
    """The commonest that several texts share, and their rarity. Of two in one slot, the commoner stays."""
    keys, numbers = np.unique(bigram_keys(texts.ids), return_inverse=True)
    counts = text_counts(texts, numbers, sides)[1]
    order = np.argsort(-counts, kind="stable")[: min(most, np.count_nonzero(counts >= SHARED))]
    bits = min(21, (len(order) * 32).bit_length() + 1)
    order = np.sort(order[np.unique(Bigrams(keys, bits).slots(keys[order]), return_index=True)[1]])
    rarity = _rarity(counts[order], len(texts.lengths))
    return Bigrams(np.append(np.uint64(0), keys[order]), bits), np.append(np.float32(0), rarity)


def _bag(
    tokens: Tokens, columns: Int[np.ndarray, " tokens"], channel: Channel, width: int
) -> sparse.csr_array:
    values = np.ones(len(columns), np.float32) if channel.by_token is None else channel.by_token
    if channel.norms is not None:
        values = values / channel.norms[tokens.owners]
    bag = sparse.csr_array((values, columns, tokens.offsets), (len(tokens.lengths), width), copy=True)
    bag.sum_duplicates()
    bag.eliminate_zeros()
    return bag
