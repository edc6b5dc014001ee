"""A study's folder: a file for each finished trial. Several commands may fill it at once."""

import json
from pathlib import Path
from typing import Any

from filelock import BaseFileLock, FileLock

from blendjax.errors import InputError
from blendjax.storage import write_whole

Record = dict[str, Any]


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder, self._trials = folder, folder / "trials"
        if folder.is_file():
            raise InputError(f"--out {folder} is a file. Name a folder for the study.")
        ours = self._trials.is_dir() and not any(self._trials.glob("*.npz"))
        if not ours and any(folder.glob("[!.]*")):
            raise InputError(f"{folder} holds files that are not a study's. Choose a new or empty --out.")

    def read(self, tagger: str, treebank: str) -> Record | None:
        path = self._path(tagger, treebank)
        try:
            return json.loads(path.read_bytes()) if path.exists() else None
        except ValueError:
            raise InputError(f"{path} is damaged. Delete it, and the study runs that trial again.") from None

    def write(self, tagger: str, treebank: str, record: Record) -> None:
        self._trials.mkdir(parents=True, exist_ok=True)
        write_whole(self._path(tagger, treebank), json.dumps(record, indent=1) + "\n")

    def lock(self, name: str) -> BaseFileLock:
        locks = self.folder / ".locks"
        locks.mkdir(parents=True, exist_ok=True)
        (locks / ".gitignore").write_text("*\n")
        return FileLock(locks / name)

    def _path(self, tagger: str, treebank: str) -> Path:
        return self._trials / f"{treebank}.{tagger}.json"
