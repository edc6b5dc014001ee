"""Writes that leave a whole file or none, and the place where caches live."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a temporary path beside `path`, with the same suffix, and move it into place on success."""
    draft = path.with_name(f".{secrets.token_hex(4)}-{path.name}")
    try:
        yield draft
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def cache_folder(name: str) -> Path:
    """The user's own cache folder for one kind of entry. `BLENDJAX_CACHE` moves all of them."""
    from platformdirs import user_cache_path

    folder = Path(os.environ.get("BLENDJAX_CACHE") or user_cache_path("blendjax")) / name
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder
