"""A run's folder: claiming it, resuming in it, and replacing an older run only once the new one is whole."""

import json
import math
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Any

from blendjax.config import Config, flag
from blendjax.errors import InputError
from blendjax.recipes import to_toml
from blendjax.storage import LOCK, locked, write_whole

CONFIG, REPORT = "config.toml", "report.json"
_NEXT, _IDENTITY = ".next", "checkpoints/run.json"
_OWN = (
    *("model.bjx", CONFIG, "report.html", "cartography.csv", "label-next.csv", "scores.npz"),
    *("tensorboard", "checkpoints", "plots", REPORT),
)


def default_name(file: str | None) -> Path:
    stem = "example" if file is None else Path(file).name.partition(".")[0]
    return Path("runs", re.sub(r"[^\w-]", "_", stem).strip("-") or "run")


def newest_unfinished(name: Path) -> Path | None:
    """Of the folders that runs without `--out` made."""
    ours = (
        path
        for path in name.parent.glob(f"{name.name}*")
        if re.fullmatch(r"(-\d+)?", path.name[len(name.name) :])
    )
    return max(
        (path for path in ours if not finished(path)), key=lambda path: path.stat().st_mtime, default=None
    )


def working(out: Path) -> Path:
    """Where the run in `out` writes: beside an older run, if it is to replace one."""
    return out / _NEXT if (out / _NEXT).exists() else out


def finished(out: Path) -> bool:
    return (out / REPORT).exists() and working(out) == out


def check_free(out: Path, overwrite: bool, resume: bool) -> None:
    if out.is_file():
        raise InputError(f"--out {out} is a file. Name a folder for the run.")
    if not out.exists() or not any(path.name[0] != "." or path.name == _NEXT for path in out.iterdir()):
        return
    # A run makes its checkpoints folder first, and a finished one may have had that deleted.
    if not ((out / "scores.npz").exists() or (out / _IDENTITY).exists() or _is_bare(out)):
        raise InputError(f"{out} holds files that are not a run's. Choose a new or empty folder for --out.")
    if not (overwrite or resume):
        ways = (
            "--overwrite to replace it"
            if finished(out)
            else "--resume to finish it, --overwrite to replace it"
        )
        raise InputError(f"{out} already holds a run. Pass {ways}, or choose another --out.")


def check_inputs(out: Path, sources: Iterable[str | None]) -> None:
    for source in filter(None, sources):
        if any(Path(source).resolve().is_relative_to((out / name).resolve()) for name in _OWN):
            raise InputError(
                f"The run would replace its own input, {source}. Move that, or choose another --out."
            )


def _is_bare(out: Path) -> bool:
    return all(path.name[0] == "." or path == out / "checkpoints" for path in out.rglob("*"))


def fresh(name: Path) -> Path:
    name.parent.mkdir(parents=True, exist_ok=True)
    for number in count(1):
        path = name.with_name(f"{name.name}-{number}") if number > 1 else name
        try:
            path.mkdir()
        except FileExistsError:
            continue
        return path
    raise AssertionError


@contextmanager
def claimed(
    out: Path, config: Config, identity: dict[str, Any], overwrite: bool, resume: bool
) -> Iterator[Path]:
    """Yield the folder to write in. `identity` is all that a resumed run must share with the first."""
    with _locked(out):
        check_free(out, overwrite, resume)
        resumed = resume and not finished(out)
        if overwrite and not resumed and any(path.name != LOCK for path in out.iterdir()):
            shutil.rmtree(out / _NEXT, ignore_errors=True)
            (out / _NEXT).mkdir()
        folder = working(out)
        had_begun = (folder / _IDENTITY).exists()
        _begin(folder, config, identity)
        try:
            yield folder
        except InputError:
            # The corrected command should find the place free, unless there is earlier work to resume.
            if not had_begun:
                shutil.rmtree(folder / "checkpoints" if folder == out else folder)
                (folder / CONFIG).unlink(missing_ok=True)
            raise
        if folder != out:
            _replace(out, folder)


@contextmanager
def _locked(out: Path) -> Iterator[None]:
    """A folder that is left empty is removed."""
    out.mkdir(parents=True, exist_ok=True)
    lock = locked(out, "run")
    try:
        with lock:
            yield
    finally:
        with suppress(OSError):
            (out / LOCK).unlink(missing_ok=True)
            out.rmdir()


def check_unchanged(folder: Path, identity: dict[str, Any]) -> None:
    if (folder / _IDENTITY).exists():
        before, now = json.loads((folder / _IDENTITY).read_bytes()), json.loads(json.dumps(identity))
        if changed := [name for name in now if before.get(name) != now[name]]:
            names = ", ".join(name if " " in name else flag(name) for name in changed)
            raise InputError(
                f"This run cannot be resumed, because these have changed since it began: {names}. "
                "Restore them, or start again with --overwrite in place of --resume."
            )


def _begin(folder: Path, config: Config, identity: dict[str, Any]) -> None:
    check_unchanged(folder, identity)
    if not (path := folder / _IDENTITY).exists():
        path.parent.mkdir(exist_ok=True)
        write_whole(path, json.dumps(identity))
    write_whole(folder / CONFIG, to_toml(config))


def _replace(out: Path, folder: Path) -> None:
    """Files that the user put in the folder stay. Cut short, this leaves a run that `--resume` finishes."""
    written = (out / REPORT).stat().st_mtime if (out / REPORT).exists() else math.inf
    # The sheets are meant to be corrected and filled in. One that is newer than its report has been.
    for sheet in (out / name for name in _OWN if name.endswith(".csv")):
        if sheet.exists() and (edited := sheet.stat().st_mtime) > written:
            sheet.rename(sheet.with_stem(f"{sheet.stem}-edited-{edited:.0f}"))
    (out / REPORT).unlink(missing_ok=True)
    for name in _OWN:
        old, new = out / name, folder / name
        if old.is_dir():
            shutil.rmtree(old)
        if new.exists():
            new.replace(old)
        else:
            old.unlink(missing_ok=True)
    shutil.rmtree(folder)
