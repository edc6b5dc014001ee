"""Parsers for GloVe text, word2vec text and binary, and fastText `.vec`. They yield blocks of rows."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile
from statistics import mode
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from jaxtyping import Float

from blendjax.errors import InputError

MAX_LINE = 1 << 20
MAX_WIDTH = 1 << 15

_BLOCK = 1 << 20
_BLANKS = " \t\r\n\v\f"
_NUMBER = re.compile(r"[-+]?((\d+([.,]\d*)?|\.\d+)(e[-+]?\d+)?|nan|inf|infinity)", re.ASCII | re.IGNORECASE)
_FASTTEXT_MODEL = (793712314).to_bytes(4, "little")

Block = tuple[list[str], Float[np.ndarray, "rows width"]]


@dataclass(frozen=True)
class Format:
    width: int
    count: int | None
    """The number of rows that the header claims, if there is a header."""
    binary: bool = False


def detect(stream: IO[bytes], name: str) -> Format:
    """Find the format from the first lines, and rewind."""
    head = stream.read(MAX_LINE)
    stream.seek(0)
    if head.startswith(_FASTTEXT_MODEL):
        raise InputError(f"{name} is a whole fastText model. Give the .vec file that comes with it.")
    lines = head.removeprefix(b"\xef\xbb\xbf").lstrip().splitlines()[:50]
    rows = [[field.decode("latin-1") for field in fields] for line in lines if (fields := line.split())]
    if not rows:
        raise InputError(f"{name} is empty. Give a file with a word and its numbers on each line.")
    if header := re.fullmatch(rb"(\d{1,18})\s+(\d{1,18})\s*", lines[0]):
        textual = sum(len(row) > 1 and bool(_NUMBER.fullmatch(row[-1])) for row in rows[1:])
        found = Format(int(header[2]), int(header[1]), binary=2 * textual < len(rows) - 1)
    else:
        found = Format(mode(len(list(takewhile(_NUMBER.fullmatch, row[:0:-1]))) for row in rows), None)
    if not 0 < found.width <= MAX_WIDTH:
        raise InputError(
            f"{name}, line 1: expected a word and 1 to {MAX_WIDTH:,} numbers with spaces between them. "
            "Give GloVe, word2vec or fastText .vec vectors; text must be UTF-8."
        )
    return found


def text_blocks(stream: IO[bytes], name: str, form: Format) -> Iterator[Block]:
    lines: dict[int, str] = {}
    size, header_due = 0, form.count is not None
    # Undecodable bytes are carried along so that the error can name their line.
    with io.TextIOWrapper(stream, encoding="utf-8-sig", errors="surrogateescape") as text:
        for number, line in enumerate(iter(lambda: text.readline(MAX_LINE + 1), ""), 1):
            if len(line) > MAX_LINE:
                raise InputError(
                    f"{name}, line {number} is over {MAX_LINE:,} characters. Put one word on each line."
                )
            size += len(line)
            if line := line.strip(_BLANKS):
                if not header_due:
                    lines[number] = line
                header_due = False
            if size >= _BLOCK:
                yield _parse(lines, name, form.width)
                lines, size = {}, 0
        yield _parse(lines, name, form.width)


def _parse(lines: dict[int, str], name: str, width: int) -> Block:
    """Convert a block at once. If that fails, convert it line by line to say which is at fault."""
    try:
        return _convert(list(lines.values()), width)
    except ValueError:
        for number, line in lines.items():
            try:
                _convert([line], width)
            except UnicodeError:
                raise InputError(f"{name}, line {number} is not UTF-8. Save the file as UTF-8.") from None
            except ValueError as error:
                raise InputError(f"{name}, line {number}: {error}. Correct or delete that line.") from None
        raise


def _convert(lines: list[str], width: int) -> Block:
    fields = pc.ascii_split_whitespace(pa.array([line.encode() for line in lines], pa.string()))
    words = pc.list_element(fields, 0).to_pylist()
    counts = pc.list_value_length(fields).to_numpy()
    for row in np.flatnonzero(counts != width + 1):
        words[row] = _spaced_word(lines[row], width)
    last_fields = np.cumsum(counts)[:, None] + np.arange(-width, 0)
    numbers = fields.flatten().take(last_fields.ravel())
    try:
        matrix = numbers.cast(pa.float32()).to_numpy().reshape(-1, width)
    except pa.ArrowInvalid as error:
        raise ValueError(f"expected {width} numbers such as -0.25 ({str(error)[:100]})") from None
    if not np.isfinite(matrix).all():
        raise ValueError(
            f"{numbers[np.argmin(np.isfinite(matrix))].as_py()[:40]!r} is not a finite 32-bit number"
        )
    return words, matrix


def _spaced_word(line: str, width: int) -> str:
    """The word of a line with too many fields. One that ends in a number cannot be told from a ragged row."""
    fields = line.encode().split()
    if len(fields) <= width or _NUMBER.fullmatch(fields[-width - 1].decode()):
        raise ValueError(f"{fields[0].decode()[:40]!r} is followed by {len(fields) - 1} values, not {width}")
    return line.encode().rsplit(None, width)[0].decode()


def binary_blocks(stream: IO[bytes], name: str, form: Format) -> Iterator[Block]:
    """After the header: a word, a space and little-endian floats; then a newline, from some writers."""
    entry = re.compile(rb"\n?([^ \n]+) (.{%d})" % (4 * form.width), re.DOTALL)
    stream.readline(MAX_LINE)
    rest, count = b"", 0
    while len(rest) <= MAX_LINE and (block := stream.read(_BLOCK)):
        data, end, words, rows = rest + block, 0, [], []
        while match := entry.match(data, end):
            # word2vec cuts long words at a byte count, sometimes inside a character.
            words.append(match[1].decode(errors="replace"))
            rows.append(match[2])
            end = match.end()
        matrix = np.frombuffer(b"".join(rows), "<f4").reshape(-1, form.width)
        if not (finite := np.isfinite(matrix).all(axis=1)).all():
            row = int(np.argmin(finite))
            raise InputError(
                f"{name}, entry {count + row + 1}: the vector of {words[row][:40]!r} is not finite. "
                "Download or export the file again."
            )
        yield words, matrix
        rest, count = data[end:], count + len(words)
    if rest.strip() or len(rest) > MAX_LINE:
        raise InputError(
            f"{name}, entry {count + 1}: expected a word and {form.width} binary numbers. "
            "The file is cut short or damaged; download or export it again."
        )
