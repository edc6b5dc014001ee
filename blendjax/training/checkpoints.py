"""A run's stages on disk. A run goes through the same stages in the same order, so they are numbered."""

import shutil
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np

from blendjax.storage import checkpointer

_saving = Lock()
"""Orbax numbers its operations with a counter that all threads share."""


@dataclass(frozen=True)
class Stage:
    folder: Path | None

    def restore(self) -> dict[str, Any]:
        """The parts of the newest checkpoint; nothing if there is none."""
        # Orbax gives a checkpoint its final name only once it is whole.
        steps = [path for path in self.folder.glob("*") if path.name.isdecimal()] if self.folder else []
        if not steps:
            return {}
        tree = checkpointer().restore(max(steps, key=lambda path: int(path.name)))
        return tree | {"log": {name: np.array(array) for name, array in tree["log"].items()}}

    def save(self, step: int, **parts: Any) -> None:
        if self.folder is None:
            return
        import jax

        self.folder.mkdir(parents=True, exist_ok=True)
        older = list(self.folder.iterdir())
        arrays = jax.tree.map(np.asarray, parts)
        # On a full disk, Orbax's background writes print tracebacks. This fails first, with one error.
        with tempfile.TemporaryFile(dir=self.folder) as trial:
            trial.write(bytes(100_000 + sum(leaf.nbytes for leaf in jax.tree.leaves(arrays))))
        try:
            # Ctrl-C reaches only the main thread, which then waits here for the write to end.
            with _saving, ThreadPoolExecutor(1) as pool:
                pool.submit(lambda path: checkpointer().save(path, arrays), self.folder / str(step)).result()
        except ValueError as error:  # This is how its storage library reports a full disk.
            raise OSError(f"{self.folder} could not be written: {error}") from error
        for path in older:
            shutil.rmtree(path, ignore_errors=True)


@dataclass
class Checkpoints:
    """With no folder, nothing is kept."""

    folder: Path | None = None
    stages: int = 0

    def next_stage(self) -> Stage:
        self.stages += 1
        return Stage(self.folder and self.folder.resolve() / f"stage-{self.stages}")
