"""Static word vectors: reading them, through the cache, and writing them."""

import io
import logging
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from jaxtyping import Float

from blendjax.embedding.cache import Arrays, cached, checksum
from blendjax.embedding.vector_files import VectorFile, locate, named_width
from blendjax.embedding.vector_formats import binary_blocks, detect, text_blocks
from blendjax.errors import InputError
from blendjax.storage import atomic

MAX_BYTES = 16 << 30
"""The largest file that is read, after decompression."""

_PARSER_VERSION = 1

log = logging.getLogger(__name__)


class Vectors(NamedTuple):
    words: list[str]
    """Distinct, in the file's order."""
    matrix: Float[np.ndarray, "words width"]
    digest: str
    """A hash of the file's contents, for cache keys."""


def load_vectors(source: str | Path) -> Vectors:
    """Read a file, `archive.zip/member` or a name such as `glove.6B.300d`."""
    file = locate(source)
    with file.path.open("rb") as stream:
        digest = checksum(io.BytesIO(f"{checksum(stream)} {file.member or ''}".encode()))
    arrays = cached("vectors", [digest, _PARSER_VERSION], lambda: _read(file))
    words = arrays["words"].tobytes().decode().split("\n")
    rows, claimed = arrays["counts"].tolist()
    if claimed != rows:
        log.warning("%s has %d rows, though its header says %d.", file, rows, claimed)
    if rows > len(words):
        log.warning("%s repeats words on %d rows; each keeps its first vector.", file, rows - len(words))
    return Vectors(words, arrays["matrix"], digest)


def vector_width(source: str | Path) -> int:
    """The width of `load_vectors(source)`, with no download and from the first lines only."""
    if width := named_width(source):
        return width
    file = locate(source)
    with file.open() as stream:
        return detect(stream, str(file)).width


def write_vec(path: str | Path, words: Sequence[str], matrix: Float[np.ndarray, "words width"]) -> None:
    """Write word2vec text, losing no precision. Blanks in a word become no-break spaces, for gensim."""
    matrix = np.asarray(matrix, np.float32)
    numbers = " %.9g" * matrix.shape[1] + "\n"
    with atomic(Path(path)) as draft, draft.open("w", encoding="utf-8", newline="\n") as file:
        file.write(f"{len(words)} {matrix.shape[1]}\n")
        for word, row in zip(words, matrix, strict=True):
            file.write(re.sub(r"(?a)\s|^$", "\xa0", word) + numbers % tuple(row.tolist()))


def _read(file: VectorFile) -> Arrays:
    words: dict[str, None] = {}
    # A bytearray grows in place, so memory stays close to the matrix with no need to know the row count.
    numbers, rows = bytearray(), 0
    with file.open() as stream:
        form = detect(stream, str(file))
        for block_words, block in (binary_blocks if form.binary else text_blocks)(stream, str(file), form):
            if stream.tell() > MAX_BYTES:
                raise InputError(
                    f"{file} holds over {MAX_BYTES >> 30} GB. Keep only its most frequent words."
                )
            for word, row in zip(block_words, block, strict=True):
                if word not in words:
                    words[word] = None
                    numbers += row.tobytes()
            rows += len(block)
    if not words:
        raise InputError(f"{file} has a header but no vectors. Download or export it again.")
    return {
        "words": np.frombuffer("\n".join(words).encode(), np.uint8),
        "matrix": np.frombuffer(numbers, np.float32).reshape(len(words), form.width),
        "counts": np.array([rows, rows if form.count is None else form.count]),
    }
