"""The static and the contextual vector of each piece, before they are merged."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import tokenizers
from jaxtyping import Bool, Float

from blendjax.embedding.cache import VERSION, Arrays, cached, digest
from blendjax.embedding.names import Layers, Missing
from blendjax.embedding.sharing import SHARED, text_counts
from blendjax.embedding.static import Vectors
from blendjax.embedding.teacher import Teacher
from blendjax.embedding.vocabulary import Vocabulary


class Side(NamedTuple):
    vectors: Float[np.ndarray, "rows width"]
    present: Bool[np.ndarray, " rows"]
    """Rows that have a vector. The others are zero."""


def of_inputs(vocabulary: Vocabulary, teacher: Teacher) -> Side:
    ids = _ids(vocabulary)
    return _spelled(vocabulary, ids, teacher.input_embeddings(ids))


def of_file(vocabulary: Vocabulary, vectors: Vectors, spelling: dict[str, int]) -> Side:
    rows = np.array([spelling.get(piece, -1) for piece in vocabulary.pieces])
    return Side(vectors.matrix[rows] * (rows >= 0)[:, None], rows >= 0)


def alone(vocabulary: Vocabulary, teacher: Teacher, layers: Layers) -> Side:
    """The teacher's output for each piece by itself; for a word of several pieces, their mean."""
    ids = _ids(vocabulary)
    key = [teacher.revision, digest(ids.tolist()), layers, VERSION]
    encoded = cached("pieces", key, lambda: {"vectors": teacher.encode_pieces(ids, layers)})
    return _spelled(vocabulary, ids, encoded["vectors"])


def in_corpus(
    vocabulary: Vocabulary,
    teacher: Teacher,
    layers: Layers,
    texts: Sequence[str],
    per_row: int,
    transformed: bool,
) -> Side:
    """The mean of the teacher's output over each piece's occurrences. `transformed` takes the DFT first.

    A piece of a single text gets no vector, which would give that text away.
    """

    def build() -> Arrays:
        from blendjax.embedding.spectral import sentence_dft

        ours = tokenizers.Tokenizer.from_str(vocabulary.tokenizer(0).to_json())
        sums = np.zeros((len(vocabulary.pieces), teacher.width), np.float32)
        counts = np.zeros(len(sums), np.int64)
        for index, theirs, states in teacher.token_states(texts, layers):
            encoding = ours.encode(texts[index])
            spans, their_spans = np.reshape(encoding.offsets, (-1, 2)), np.array(theirs.offsets)
            overlap = (spans[:, :1] < their_spans[:, 1]) & (spans[:, 1:] > their_spans[:, 0])
            seen = overlap.any(axis=1) & (np.array(encoding.ids, int) > 1)
            ids, shares = np.array(encoding.ids, int)[seen], overlap[seen].astype(np.float32)
            states = sentence_dft(states) if transformed else states
            np.add.at(sums, ids, shares @ states / shares.sum(axis=1, keepdims=True))
            np.add.at(counts, ids, 1)
        rows = np.flatnonzero(counts)
        return {"rows": rows, "vectors": (sums[rows] / counts[rows, None]).astype(np.float32)}

    key = [teacher.revision, digest(vocabulary.pieces), digest(texts), layers, transformed, VERSION]
    found = cached("corpus", key, build)
    tokens = vocabulary.tokenizer(max(map(len, texts)))(texts)
    ids, counts = text_counts(tokens, tokens.ids, per_row)
    kept = np.isin(found["rows"], ids[counts >= SHARED])
    return scattered(found["vectors"][kept], np.isin(np.arange(len(vocabulary.pieces)), found["rows"][kept]))


def scattered(vectors: Float[np.ndarray, "present width"], present: Bool[np.ndarray, " rows"]) -> Side:
    full = np.zeros((len(present), vectors.shape[1]), np.float32)
    full[present] = vectors
    return Side(full, present)


def filled(side: Side, other: Side, policy: Missing, random: np.random.Generator) -> Side:
    """`side`, with the policy's vector in the rows that only `other` has. Both are centred."""
    lacking, both = other.present & ~side.present, other.present & side.present
    if not lacking.any() or not side.vectors.size:
        return side
    vectors, known = side.vectors.copy(), side.vectors[side.present]
    shape = (int(lacking.sum()), vectors.shape[1])
    if policy == "random":
        vectors[lacking] = random.standard_normal(shape)
    elif policy == "range":
        vectors[lacking] = random.uniform(known.min(), known.max(), shape)
    elif policy == "estimate" and both.any() and other.vectors.size:
        x = other.vectors[both].astype(np.float64)
        ridge = np.eye(x.shape[1]) * (np.square(x).mean() * x.shape[1] + 1e-9)
        vectors[lacking] = other.vectors[lacking] @ np.linalg.solve(x.T @ x + ridge, x.T @ side.vectors[both])
    return Side(vectors, side.present | other.present)


def _ids(vocabulary: Vocabulary) -> np.ndarray:
    return np.unique([index for source in vocabulary.sources for index in source])


def _spelled(vocabulary: Vocabulary, ids: np.ndarray, vectors: Float[np.ndarray, "ids width"]) -> Side:
    counts = np.array(list(map(len, vocabulary.sources)))
    present = counts > 0
    places = np.searchsorted(ids, [index for source in vocabulary.sources for index in source])
    sums = np.add.reduceat(vectors[places], (np.cumsum(counts) - counts)[present])
    return scattered(sums / counts[present, None].astype(np.float32), present)
