"""Writes that leave a whole file or none, and the places of caches and inputs."""

import logging
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

from blendjax.errors import InputError

LOCK = ".lock"


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a temporary path beside `path`, with the same suffix, and move it into place on success."""
    draft = path.with_name(f".{os.urandom(4).hex()}-{path.name}")
    try:
        yield draft
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_whole(path: Path, contents: str | bytes) -> None:
    with atomic(path) as draft:
        draft.write_bytes(contents.encode() if isinstance(contents, str) else contents)


def locked(out: Path, writer: str) -> AbstractContextManager:
    """Hold an `--out` folder for one writer."""
    from filelock import FileLock, Timeout

    try:
        return FileLock(out / LOCK).acquire(timeout=0)
    except Timeout:
        raise InputError(
            f"Another {writer} is writing to {out}. Wait for it, or choose another --out."
        ) from None


def cache_folder(name: str) -> Path:
    """The user's own cache folder for one kind of entry. `BLENDJAX_CACHE` moves all of them."""
    from platformdirs import user_cache_path

    folder = Path(os.environ.get("BLENDJAX_CACHE") or user_cache_path("blendjax")) / name
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def expanded(path: str) -> str:
    """With environment variables filled in."""
    whole = os.path.expandvars(path)
    if (unset := re.search(r"\$\{?(\w+)", whole)) and not Path(whole).exists():
        raise InputError(f"{path} needs the environment variable {unset[1]}. Set it, or write the path.")
    return whole


def checkpointer() -> Any:
    """Orbax's, without its chatter."""
    import orbax.checkpoint

    logging.getLogger("absl").setLevel(logging.ERROR)
    return orbax.checkpoint.PyTreeCheckpointer()


def check_target(out: Path, overwrite: bool, inputs: Iterable[str | Path | None] = ()) -> None:
    """Refuse, before any work, an `--out` file that cannot be written or would destroy something."""
    if out.is_dir():
        raise InputError(f"--out {out} is a folder. Name a file.")
    if not out.parent.is_dir():
        raise InputError(f"--out {out} lies in a folder that does not exist. Make the folder first.")
    if out.exists():
        if any(source and Path(source).exists() and out.samefile(source) for source in inputs):
            raise InputError(f"--out {out} is also an input of this command. Name another file.")
        if not overwrite:
            raise InputError(f"{out} exists. Pass --overwrite to replace it, or choose another --out.")
