"""Arrays that are slow to compute, kept on disk.

An entry is one file: a checksum of the rest, then the names and each array in NumPy's `.npy` format.
"""

import json
import logging
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import BinaryIO

import numpy as np
import xxhash
from filelock import FileLock

from blendjax.storage import atomic, cache_folder

Arrays = dict[str, np.ndarray]

VERSION = 1
"""Of the code that computes vocabularies, sides and tables. Raise it when their values change."""
_CHECKSUM_BYTES = 32

log = logging.getLogger(__name__)


def cached(kind: str, key: object, build: Callable[[], Arrays]) -> Arrays:
    """The arrays stored under `key`, which is anything JSON can hold; built first if absent or damaged."""
    path = cache_folder(kind) / xxhash.xxh3_128_hexdigest(json.dumps(key, sort_keys=True).encode())
    # A second run waits here for the first one's result instead of computing it too.
    with FileLock(path.with_suffix(".lock")):
        if path.exists():
            if (arrays := _read(path)) is not None:
                return arrays
            log.warning("The cache entry %s is damaged; building it again.", path)
        arrays = {name: np.asarray(array) for name, array in build().items()}
        _write(path, arrays)
        return arrays


def checksum(file: BinaryIO) -> str:
    """A 128-bit hash of the rest of `file`, fast enough to take of gigabytes on every run."""
    state = xxhash.xxh3_128()
    while block := file.read(1 << 18):
        state.update(block)
    return state.hexdigest()


def digest(items: Sequence[object]) -> str:
    return xxhash.xxh3_128_hexdigest(ascii(list(items)).encode())


def _read(path: Path) -> Arrays | None:
    with path.open("rb") as file:
        if file.read(_CHECKSUM_BYTES) != checksum(file).encode():
            return None
        file.seek(_CHECKSUM_BYTES)
        return {name: np.load(file) for name in np.load(file).tolist()}


def _write(path: Path, arrays: Arrays) -> None:
    with atomic(path) as draft, draft.open("wb") as file:
        file.seek(_CHECKSUM_BYTES)
        for array in (np.array(list(arrays), str), *arrays.values()):
            np.save(file, array, allow_pickle=False)
        file.flush()
        with draft.open("rb") as written:
            written.seek(_CHECKSUM_BYTES)
            file.seek(0)
            file.write(checksum(written).encode())
