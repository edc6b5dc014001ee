"""What classifiers and taggers share: each is made from the bytes of a model file, and keeps them."""

from abc import ABC, abstractmethod
from pathlib import Path

import numpy as np

from blendjax.runtime import file
from blendjax.storage import write_whole


class Stored(ABC):
    """It can be shared between threads, and pickled."""

    classes_: np.ndarray

    def __init__(self, data: bytes, source: str = "The model", contents: file.Contents | None = None) -> None:
        """`contents` spare decoding `data` again."""
        self.data = data
        with file.refusing_damage(source):
            self._open(contents or file.decode(data, source))

    @abstractmethod
    def _open(self, contents: file.Contents) -> None: ...

    def __reduce__(self) -> tuple:
        return type(self), (self.data,)

    def save(self, path: str | Path, overwrite: bool = False) -> None:
        if Path(path).exists() and not overwrite:
            raise FileExistsError(f"{path} exists. Pass overwrite=True to replace it.")
        write_whole(Path(path), self.data)
