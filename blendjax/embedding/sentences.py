"""The teachers' vectors for whole texts."""

from collections.abc import Sequence

import numpy as np
from jaxtyping import Float

from blendjax.embedding.cache import VERSION, cached, digest
from blendjax.embedding.teacher import Teacher

_BLOCK = 5000
"""Texts in one cache entry, so that an interrupted run keeps most of its work."""


def encode(teacher: Teacher, texts: Sequence[str]) -> Float[np.ndarray, "texts width"]:
    distinct = {text: index for index, text in enumerate(dict.fromkeys(texts))}
    # No teacher reads further, and its tokeniser would go through all of a long text.
    cut = [text[:2000].encode(errors="ignore").decode() for text in distinct]
    blocks = [_block(teacher, cut[start : start + _BLOCK]) for start in range(0, len(cut), _BLOCK)]
    return np.concatenate(blocks)[[distinct[text] for text in texts]]


def _block(teacher: Teacher, texts: list[str]) -> Float[np.ndarray, "texts width"]:
    key = [teacher.revision, digest(texts), VERSION]
    return cached("sentences", key, lambda: {"vectors": teacher.encode_texts(texts)})["vectors"]
