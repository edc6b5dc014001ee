"""The pooled path's sums as features to learn from, and the learned weights folded back into scores."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Int
from scipy import sparse

from blendjax.config import Network
from blendjax.embedding.vocabulary import SHARED, text_counts
from blendjax.networks.linear import BIAS_FEATURE, Linear
from blendjax.runtime.pooled import Bigrams, Channel, PooledPath, Reader, bigram_keys
from blendjax.runtime.tokens import Tokens, first_rows


class Scales(NamedTuple):
    """The root mean square norm that each block of a channel's features is brought to."""

    vectors: float
    neighbours: float
    ngrams: float


SINGLE = {"all": Scales(1, 1.2, 1.2), "lead": Scales(0.9, 0, 0)}
PAIRED = {"all": Scales(0.5, 0, 0.7), "unmatched": Scales(0.8, 0, 0.7)}
STATISTICS = 1.5
MOST_ANCHORS = 2048
RARITY_POWER = 0.5
KERNEL_POWER = 3


class Block(NamedTuple):
    """Some columns of the features, and what they are sums of."""

    kind: str
    channel: int
    width: int
    scale: float


class Pooling:
    """Features of all `sides`' rows. Only the first `known` rows decide which features there are.

    A piece's features are its vector, its closeness to the commonest pieces of the known rows ("neighbours",
    through which a weight learned for one word reaches its synonyms), and its identity.
    """

    def __init__(
        self,
        sides: Sequence[Tokens],
        known: int,
        vectors: Float[np.ndarray, "pieces dim"],
        codes: np.ndarray | None,
        network: Network,
        most_bigrams: int,
    ) -> None:
        texts = first_rows(sides, known)
        ids, counts = text_counts(texts, texts.ids)
        shared = (counts >= SHARED) & (ids > 0)
        self.shared = ids[shared][np.argsort(-counts[shared], kind="stable")]
        frequency = np.ones(len(vectors))
        frequency[ids[shared]] = counts[shared]
        weights = _rarity(frequency, counts.max()) ** RARITY_POWER
        weights[~vectors.any(axis=1) & (frequency < SHARED)] = 0
        bigrams, self._bigram_rarity = _bigrams(texts, most_bigrams * network.ngrams)
        self._unigrams = self.shared[: len(vectors) * network.ngrams]
        self._unigram_rarity = _rarity(frequency[self._unigrams], counts.max())
        self.reader = Reader(_rounded(weights), bigrams, len(sides) == 1, codes, network.max_tokens)

        self._vectors = vectors
        self._directions = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
        # Many rows need no help from neighbours, and could not hold so many columns.
        self._anchors = self._directions[
            self.shared[: min(MOST_ANCHORS, 40_000_000 // len(sides[0].lengths))]
        ]
        self._build(sides, known)

    def _build(self, sides: Sequence[Tokens], known: int) -> None:
        self.channels, statistics = self.reader.read(sides)
        table = SINGLE if len(sides) == 1 else PAIRED
        self.dense_blocks: list[Block] = []
        self.sparse_blocks: list[Block] = []
        dense, scattered = [], []
        for index, channel in enumerate(self.channels):
            tokens, scales = sides[channel.side], table[channel.name]
            bag = _bag(tokens, tokens.ids, channel, len(self._vectors))
            used = np.unique(bag.indices)
            for kind in ("vectors", "neighbours"):
                if scale := getattr(scales, kind):
                    dense.append(bag[:, used] @ self._basis(kind, used))
                    spread = dense[-1][:known].var(axis=0).sum()
                    self.dense_blocks.append(Block(kind, index, dense[-1].shape[1], _to_norm(scale, spread)))
            if not scales.ngrams:
                continue
            grams = {"unigrams": bag[:, self._unigrams].multiply(self._unigram_rarity).tocsr()}
            if channel.by_token is None:
                found = _bag(tokens, self.reader.bigrams.find(tokens.ids), channel, len(self._bigram_rarity))
                grams["bigrams"] = found.multiply(self._bigram_rarity).tocsr()
            scale = _to_norm(
                scales.ngrams, sum(part[:known].power(2).sum() for part in grams.values()) / known
            )
            for kind, part in grams.items():
                scattered.append(part * scale)
                self.sparse_blocks.append(Block(kind, index, part.shape[1], scale))
        widths = [block.width for block in self.dense_blocks]
        self.scales = np.repeat([block.scale for block in self.dense_blocks], widths)
        if statistics is not None:
            dense.append(statistics)
            spread = statistics[:known].var(axis=0) * statistics.shape[1]
            self.scales = np.append(self.scales, STATISTICS / np.sqrt(spread + 0.01))
            self.dense_blocks.append(Block("statistics", -1, statistics.shape[1], 1))
        self.dense = np.hstack(dense, dtype=np.float32)
        self.centre = self.dense[:known].mean(axis=0)
        self.dense -= self.centre
        self.sparse = sparse.hstack(scattered, format="csr", dtype=np.float32)
        self.sparse.eliminate_zeros()

    def _basis(self, kind: str, pieces: np.ndarray | slice) -> Float[np.ndarray, "pieces width"]:
        if kind == "vectors":
            return self._vectors[pieces] * self.reader.weights[pieces, None]
        closeness = np.maximum(self._directions[pieces] @ self._anchors.T, 0)
        return closeness * closeness ** (KERNEL_POWER - 1) * self.reader.weights[pieces, None]

    def variants(self) -> list[Float[np.ndarray, " dense"]]:
        """Scales of the dense columns to validate: without the lead channel, and with it if there is one."""
        names = [block.channel >= 0 and self.channels[block.channel].name for block in self.dense_blocks]
        lead = np.repeat([name == "lead" for name in names], [block.width for block in self.dense_blocks])
        return [self.scales * ~lead, self.scales][: 1 + self.reader.lead]

    def fold(self, head: Linear, scales: np.ndarray, factor: float) -> tuple[PooledPath, np.ndarray]:
        """The path and the bias that give `factor` times the logits of a head trained with `scales`."""
        classes = len(head.bias[...])
        dense = np.asarray(head.dense[...])[: len(self.scales)] * (factor * scales[: len(self.scales), None])
        bias = factor * BIAS_FEATURE * np.asarray(head.bias[...]) - self.centre @ dense
        scores = np.zeros((len(self.channels), len(self._vectors), classes), np.float32)
        statistics = np.zeros((0, classes), np.float32)
        for block, weights in _split(self.dense_blocks, dense.astype(np.float32)):
            if block.kind == "statistics":
                statistics = weights
                continue
            for start in range(0, len(self._vectors), 2048):
                pieces = slice(start, start + 2048)
                scores[block.channel, pieces] += self._basis(block.kind, pieces) @ weights
        bigrams = []
        for block, weights in _split(self.sparse_blocks, factor * np.asarray(head.sparse[...])):
            if block.kind == "unigrams":
                scores[block.channel, self._unigrams] += block.scale * self._unigram_rarity[:, None] * weights
            else:
                bigrams.append(block.scale * self._bigram_rarity[:, None] * weights)
        reader = self.reader
        if reader.lead and not scores[1].any():
            reader, scores = replace(reader, lead=False), scores[:1]
        return PooledPath(reader, scores, np.array(bigrams, np.float32), statistics), bias


def _split(blocks: Sequence[Block], weights: np.ndarray) -> zip:
    return zip(blocks, np.split(weights, np.cumsum([block.width for block in blocks])), strict=False)


def _to_norm(norm: float, mean_square: float) -> float:
    return norm / float(mean_square) ** 0.5 if mean_square > 1e-9 else 0


def _rarity(counts: np.ndarray, texts: int) -> np.ndarray:
    """Inverse document frequency."""
    return (np.log((1 + texts) / (1 + counts)) + 1).astype(np.float32)


def _rounded(weights: np.ndarray) -> np.ndarray:
    """As the model file stores them."""
    return (weights / max(weights.max(), 1e-9)).astype(np.float16).astype(np.float32)


def _bigrams(texts: Tokens, most: int) -> tuple[Bigrams, np.ndarray]:
    """The commonest that several texts share; of two that hash alike, the commoner."""
    keys, numbers = np.unique(bigram_keys(texts.ids), return_inverse=True)
    counts = text_counts(texts, numbers)[1]
    order = np.argsort(-counts, kind="stable")[: min(most, np.count_nonzero(counts >= SHARED))]
    bits = min(22, (len(order) * 32).bit_length() + 1)
    order = order[np.sort(np.unique(Bigrams(keys, bits).slots(keys[order]), return_index=True)[1])]
    order.sort()
    rarity = _rarity(counts[order], len(texts.lengths))
    return Bigrams(np.append(np.uint64(0), keys[order]), bits), np.append(np.float32(0), rarity)


def _bag(
    tokens: Tokens, columns: Int[np.ndarray, " tokens"], channel: Channel, width: int
) -> sparse.csr_array:
    values = np.ones(len(columns), np.float32) if channel.by_token is None else channel.by_token
    if channel.by_text is not None:
        values = values * channel.by_text[tokens.owners]
    bag = sparse.csr_array((values, columns, tokens.offsets), (len(tokens.lengths), width), copy=True)
    bag.sum_duplicates()
    bag.eliminate_zeros()
    return bag
