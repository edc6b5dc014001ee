"""Where static vectors are: a file, a member of a zip, or a name on the hub; and their bytes."""

import gzip
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, cast

from blendjax.embedding import hub
from blendjax.errors import InputError

NAMED_WIDTHS = {f"glove.6B.{width}d": width for width in (50, 100, 200, 300)}


@dataclass(frozen=True)
class VectorFile:
    path: Path
    member: str | None = None

    def __str__(self) -> str:
        return str(self.path / (self.member or ""))

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """The decompressed bytes."""
        try:
            with ExitStack() as stack:
                stream: IO[bytes] = stack.enter_context(self.path.open("rb"))
                if self.member:
                    stream = stack.enter_context(
                        stack.enter_context(zipfile.ZipFile(stream)).open(self.member)
                    )
                magic = stream.read(2)
                stream.seek(0)
                if magic == b"\x1f\x8b":
                    stream = cast(IO[bytes], stack.enter_context(gzip.GzipFile(fileobj=stream)))
                yield stream
        except (EOFError, zlib.error, gzip.BadGzipFile, zipfile.BadZipFile) as error:
            raise InputError(f"{self} is damaged or cut short ({error}). Download it again.") from None
        except RuntimeError as error:  # zipfile's word for a password or an unknown compression method.
            raise InputError(f"{self} cannot be unpacked ({error}). Unzip it and give the file.") from None


def named_width(source: str | Path) -> int | None:
    """The width of the hub vectors that `source` names, unless a file has that name."""
    return None if Path(source).is_file() else NAMED_WIDTHS.get(str(source))


def locate(source: str | Path) -> VectorFile:
    """Resolve a path, `archive.zip/member` or a name such as `glove.6B.300d`."""
    path = Path(source)
    if named_width(source):
        try:
            return _in_zip(hub.fetch("stanfordnlp/glove", "glove.6B.zip"), f"{source}.txt")
        except InputError as error:
            raise InputError(f"{error} Or give a file of vectors with --static.") from None
    if path.is_file():
        return _in_zip(path, None) if path.suffix.lower() == ".zip" else VectorFile(path)
    for parent in path.parents:
        if parent.is_file():
            return _in_zip(parent, path.relative_to(parent).as_posix())
    raise InputError(
        f"{source} is not a file. Give --static a file of vectors, or one of: {', '.join(NAMED_WIDTHS)}."
    )


def _in_zip(path: Path, member: str | None) -> VectorFile:
    try:
        with zipfile.ZipFile(path) as archive:
            # Folders and the hidden files that macOS adds are not candidates.
            members = [name for name in archive.namelist() if not re.search(r"/$|(^|/)\.[^/]", name)]
    except zipfile.BadZipFile:
        raise InputError(f"{path} is not a whole zip archive. Download it again.") from None
    if not members:
        raise InputError(f"{path} is an empty archive. Give --static a file of vectors.")
    if member in members or (member is None and len(members) == 1):
        return VectorFile(path, member or members[0])
    raise InputError(
        f"{path} holds {', '.join(members[:10])}. Choose one, as in --static {path / members[0]}."
    )
