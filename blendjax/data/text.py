"""The lines of a text file, gzipped or not."""

import gzip
import io
import sys
import zlib
from collections.abc import Generator, Iterator
from contextlib import ExitStack
from itertools import chain
from pathlib import Path
from typing import Any

from blendjax.data import limits
from blendjax.errors import InputError

STDIN = Path("-")
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "gb18030", "cp932", "cp949"),
)
_EVIDENCE = 1 << 22
_CHUNK = 1 << 16


def name_of(path: Path) -> str:
    return "standard input" if path == STDIN else str(path)


def check_size(path: Path, size: int = 0, rows: int = 0) -> None:
    for found, limit, unit in (size, limits.MAX_BYTES, "bytes of data"), (rows, limits.MAX_ROWS, "rows"):
        if found > limit:
            raise InputError(
                f"{name_of(path)} holds more than the limit of {limit:,} {unit}. Use a part of it."
            )


def chunks(
    path: Path,
    encoding: str | None,
    *,
    whole: bool,
    verbatim: bool = False,
    long_lines: bool = False,
    notes: list[str] | None = None,
) -> Generator[str, None, None]:
    """A file's text in runs of complete lines.

    `whole` says that the caller keeps everything, so the size limits apply. Unless `verbatim`, every line
    ends in a line feed and there is no byte-order mark. An encoding that is a guess is added to `notes`.
    """
    name, longest = name_of(path), limits.MAX_BYTES if long_lines else limits.MAX_LINE
    line, size = 1, 0
    try:
        with ExitStack() as stack:
            file = _open(path, encoding, stack, whole, verbatim)
            if notes is not None and encoding is None and not file.encoding.startswith("utf"):
                notes.append(f"read as {file.encoding}. If letters look wrong, name the --encoding.")
            while chunk := file.read(_CHUNK):
                rest = file.readline(longest)
                chunk += rest
                _check_decoded(chunk, name, line, file.encoding)
                line += chunk.count("\n")
                if len(rest) == longest:
                    raise InputError(
                        f"{name}, line {line}, is longer than the limit of {longest:,} characters. "
                        "Shorten or remove it."
                    )
                yield chunk if size or verbatim else chunk.removeprefix("\ufeff")
                size += len(chunk)
                if whole:
                    check_size(path, size, line - 1)
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(f"{name} is a damaged gzip file ({error}). Fetch or compress it again.") from error
    except UnicodeError as error:
        raise InputError(f"{name} cannot be decoded ({error}). Name its encoding with --encoding.") from error


def lines_of(text: Iterator[str]) -> Iterator[str]:
    return chain.from_iterable(map(_split_lines, text))


def _split_lines(chunk: str) -> list[str]:
    lines = chunk.splitlines(keepends=True)
    # It is the fastest, but also breaks at form feeds and U+2028, which texts do contain.
    exact = chunk.endswith("\n") and len(lines) == chunk.count("\n")
    return lines if exact else io.StringIO(chunk, newline="").readlines()


def _open(
    path: Path, encoding: str | None, stack: ExitStack, whole: bool, verbatim: bool
) -> io.TextIOWrapper:
    if path != STDIN and not path.exists():
        raise InputError(f"There is no file {path}. Check the path, or pass - and pipe the text in.")
    source: Any = sys.stdin.buffer if path == STDIN else stack.enter_context(path.open("rb"))
    data = stack.enter_context(io.BufferedReader(source, _EVIDENCE))
    zipped = data.peek().startswith(b"\x1f\x8b")
    if whole and path.is_file():
        check_size(path, _unzipped_size(path) if zipped else path.stat().st_size)
    if zipped:
        data = io.BufferedReader(gzip.GzipFile(fileobj=data), _EVIDENCE)
    encoding = encoding or _encoding(data.peek())
    if verbatim and encoding.lower() == "utf-8-sig":
        encoding = "utf-8"
    try:
        return stack.enter_context(
            io.TextIOWrapper(data, encoding, "surrogateescape", "" if verbatim else None)
        )
    except LookupError as error:
        raise InputError(f"--encoding {encoding} is not known. Try utf-8, utf-16 or cp1252.") from error


def _encoding(start: bytes) -> str:
    import chardet

    found = chardet.detect(start, max_bytes=_EVIDENCE - 1, include_encodings=_ENCODINGS, compat_names=False)
    return "utf-8" if found["encoding"] in (None, "ascii") else str(found["encoding"])


def _unzipped_size(path: Path) -> int:
    """From a gzip file's last four bytes. They can understate the size, so `chunks` counts too."""
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - 4, 0))
        stated = int.from_bytes(file.read(), "little")
    if stated <= limits.MAX_BYTES:
        return stated
    with gzip.open(path) as unzipped:  # A truncated file can end in any four bytes.
        return unzipped.seek(limits.MAX_BYTES + 1)


def _check_decoded(chunk: str, name: str, line: int, encoding: str) -> None:
    try:
        chunk.encode()
    except UnicodeEncodeError as error:
        line += chunk.count("\n", 0, error.start)
        raise InputError(
            f"{name}, line {line}, is not {encoding} text. Name its encoding with --encoding, such as cp1252."
        ) from error
