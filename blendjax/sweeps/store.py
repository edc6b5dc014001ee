"""A sweep's folder, which keeps each finished trial under its key."""

import json
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from blendjax.errors import InputError
from blendjax.storage import atomic, locked
from blendjax.sweeps.result import Result

TRIALS = "trials"


def check_free(out: Path) -> None:
    if out.is_file():
        raise InputError(f"--out {out} is a file. Name a folder for the sweep.")
    if not (out / TRIALS).is_dir() and any(out.glob("[!.]*")):
        raise InputError(f"{out} holds files that are not a sweep's. Choose a new or empty folder for --out.")


@contextmanager
def claimed(out: Path, keys: Collection[str], overwrite: bool) -> Iterator[dict[str, Result]]:
    """Yield the results that the folder already has for `keys`."""
    (out / TRIALS).mkdir(parents=True, exist_ok=True)
    with locked(out, "sweep"):
        stored = {path.stem: path for path in (out / TRIALS).glob("[!.]*.npz")}
        stale = [path for key, path in stored.items() if key not in keys]
        if stale and not overwrite:
            raise InputError(
                f"{len(stale):,} of the {len(stored):,} trials in {out} are not part of this sweep: "
                "settings, rows, vectors, a teacher or blendjax's version have changed. Pass --overwrite to "
                "drop those and keep the rest, or choose another --out."
            )
        yield {key: _load(path) for key, path in stored.items() if key in keys}
        # They go last, so that a sweep that is cut short has destroyed nothing.
        for path in stale:
            path.unlink()


def save(out: Path, key: str, result: Result) -> None:
    mapped: dict[str, Any] = {} if result.mapped is None else {"mapped": result.mapped}
    with atomic(out / TRIALS / f"{key}.npz") as draft:
        np.savez_compressed(draft, runs=json.dumps(result.runs), correct=result.correct, **mapped)


def _load(path: Path) -> Result:
    with np.load(path) as arrays:
        return Result(json.loads(arrays["runs"].item()), arrays["correct"], arrays.get("mapped"))
