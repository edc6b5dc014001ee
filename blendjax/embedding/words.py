"""The frozen teacher's vector for each word in its own sentence."""

from collections.abc import Sequence

import numpy as np
from jaxtyping import Float

from blendjax.embedding.cache import VERSION, cached, digest
from blendjax.embedding.teacher import Teacher
from blendjax.runtime.spelling import LONGEST_WORD

Sentences = Sequence[Sequence[str]]

_BLOCK = 2000
"""Sentences in one cache entry, so that an interrupted run keeps most of its work."""


def in_context(teacher: Teacher, sentences: Sentences, limit: int = 512) -> Float[np.ndarray, "words width"]:
    """The mean of the last layer over the word's tokens; zeros for words past `limit` tokens."""
    vectors = [np.zeros((len(words), teacher.width), np.float32) for words in sentences]
    for index, encoding, states in teacher.token_states(list(map(" ".join, sentences)), "last", limit):
        ends = np.array([end for _, end in encoding.offsets])
        owners = np.searchsorted(np.cumsum([len(word) + 1 for word in sentences[index]]), ends, "right")
        shares = (owners == np.arange(len(sentences[index]))[:, None]) & (ends > 0)
        vectors[index][:] = shares.astype(np.float32) @ states / np.maximum(shares.sum(1, keepdims=True), 1)
    return np.concatenate(vectors)


def encode(teacher: Teacher, sentences: Sentences) -> Float[np.ndarray, "words width"]:
    """`in_context`, through the cache and in half precision."""
    cut = [[word[:LONGEST_WORD].encode(errors="ignore").decode() for word in words] for words in sentences]
    return np.concatenate([_block(teacher, cut[at : at + _BLOCK]) for at in range(0, len(cut), _BLOCK)])


def _block(teacher: Teacher, sentences: Sentences) -> np.ndarray:
    key = [teacher.revision, digest(sentences), VERSION]
    return cached("words", key, lambda: {"vectors": in_context(teacher, sentences).astype(np.float16)})[
        "vectors"
    ]
