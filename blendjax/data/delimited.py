"""CSV and its relatives: finding the separator, and splitting lines into rows."""

import csv
import re
from collections import deque
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, chain, islice

from blendjax.data import limits
from blendjax.data.cells import split_rows
from blendjax.data.options import Reading
from blendjax.data.output import GUARD
from blendjax.data.table import (
    BLOCK_ROWS,
    Block,
    Grid,
    Row,
    Table,
    column_names,
    filled,
    find_start,
    named_header,
    usual_width,
)
from blendjax.errors import InputError

SEPARATORS = "\t;,|"
_NONE = "\n"
"""The separator of a file with one column: no line has it inside."""


@dataclass(frozen=True)
class _Dialect:
    separator: str
    quoting: str
    padded: bool = False
    """Whether a space follows each separator."""

    def reader(self, lines: Iterator[str] | list[str], strict: bool = True) -> Iterator[Row]:
        if self.quoting == "none":
            return map(self.split, lines)
        delimiter = "\udfff" if self.separator == _NONE else self.separator  # Decoded text has no surrogates.
        return csv.reader(lines, delimiter=delimiter, skipinitialspace=self.padded, strict=strict)

    def split(self, line: str) -> Row:
        return line.removesuffix("\n").split(self.separator)


def read_delimited(source: str, lines: Iterator[str], options: Reading, expected: Collection[str]) -> Table:
    csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_LINE))
    head, first_line = take_lines(lines), 1
    separator = _given_separator(options.separator)
    if head and (hint := re.fullmatch(r'"?sep=([^"\n])"?\n', head[0])):
        separator, head, first_line = separator or hint[1], head[1:], 2
    if separator == _NONE and options.header != "yes":
        return Table(
            source, ["text"], _blocks(source, chain(head, lines), 1, _Dialect(_NONE, "none"), 1), False
        )

    dialect = _dialect(head, separator or _find_separator(head, expected), options.quoting)
    starts, rows = _sample(head, dialect)
    start, named = find_start(source, rows, options.header, expected)
    width = len(rows[start]) if named else usual_width(rows)
    header = column_names(rows[start] if named else ["text"] if width == 1 else [""] * width)
    notes = []
    if any(map(filled, rows[:start])):
        notes.append(f"ignored the lines above the header on line {first_line + starts[start]}.")
    if named and _has_row_names(rows[start + 1 :], width):
        header = ["index", *header]
    skip = starts[start + named]
    blocks = _blocks(source, chain(head[skip:], lines), first_line + skip, dialect, len(header))
    return Table(source, header, blocks, named, notes=notes)


def take_lines(lines: Iterator[str]) -> list[str]:
    """The next block of lines; fewer when they are long."""
    block: list[str] = []
    size = 0
    while len(block) < BLOCK_ROWS and size < limits.MAX_LINE and (more := list(islice(lines, 50))):
        block += more
        size += sum(map(len, more))
    return block


def _given_separator(flag: str | None) -> str | None:
    separator = {"tab": "\t", "\\t": "\t", "none": _NONE}.get(flag or "", flag)
    if separator is not None and (len(separator) != 1 or separator in '"\r'):
        raise InputError(f"--separator takes one character, 'tab' or 'none', not {flag!r}.")
    return separator


def _find_separator(head: list[str], expected: Collection[str]) -> str:
    """The separator that gives a familiar header, or else the one that gives rows of the steadiest width."""
    scores = {}
    for separator in SEPARATORS:
        if not any(separator in line for line in head):
            continue
        rows = _sample(head[:200], _dialect(head[:200], separator, "auto"))[1]
        start = named_header(rows, expected)
        headed = start is not None and len(rows[start]) > 1
        rows = [row for row in rows[start or 0 :] if filled(row)]
        width = len(rows[0]) if headed else usual_width(rows)
        steady = sum(len(row) == width for row in rows) / max(len(rows), 1)
        # In a file of one column, "Hi, question" must pass neither for a header nor for two cells.
        prose = separator in ",;" and _all_prose(head[:200], separator)
        headed = headed and (steady >= 0.7 or not prose)
        repeats = any(len({row[edge] for row in rows}) * 2 < len(rows) for edge in (0, -1))
        if headed or (width > 1 and steady >= 0.7 and (repeats or not prose)):
            scores[separator] = (headed, steady)
    best = max(scores, key=scores.__getitem__, default=_NONE)
    under_one_name = bool(head) and best not in head[0] and named_header([[head[0]]], expected) == 0
    if best != _NONE and under_one_name and not scores[best][0] and _all_prose(head[1:], best):
        return _NONE
    return best


def _all_prose(lines: list[str], separator: str) -> bool:
    return all(f"{separator} " in line for line in lines if separator in line)


def _dialect(head: list[str], separator: str, quoting: str) -> _Dialect:
    used = [line for line in head[:200] if separator in line]
    spaced = sum(
        line[line.find(separator) + 1 :][:1] == line[line.rfind(separator) + 1 :][:1] == " " for line in used
    )
    padded = separator in ",;|" and spaced >= 0.9 * len(used) > 0
    dialect = _Dialect(separator, quoting, padded)
    if quoting == "auto" and separator in "\t\n" and _has_plain_quotes(head, dialect):
        return replace(dialect, quoting="none")
    return dialect


def _has_plain_quotes(head: list[str], dialect: _Dialect) -> bool:
    """Whether the quotes in these lines are more often out of place for CSV than in place."""
    width = usual_width(map(dialect.split, head[:200]))
    lines, balance = deque(head), 0
    while lines:
        if '"' not in lines[0]:
            lines.popleft()
            continue
        row, spanned = _quoted_row(lines, iter(()), dialect, width)
        if row is None and not lines and len(head) >= BLOCK_ROWS:  # The sample may have cut a row short.
            break
        if row is None:
            lines.extendleft(reversed(spanned[1:]))
        balance += 1 if row is None or row == dialect.split(spanned[0]) else -1
    return balance > 0


def _sample(head: list[str], dialect: _Dialect) -> tuple[list[int], list[Row]]:
    """A lenient reading of the first lines, and the index of the line at which each row starts."""
    rest = iter(head)
    starts, rows = [0], []
    try:
        for row in dialect.reader(rest, strict=False):
            rows.append(row)
            starts.append(len(head) - rest.__length_hint__())  # type: ignore[attr-defined]
    except csv.Error:  # A cell beyond the limit, which the strict reading will name.
        pass
    return starts, rows


def _has_row_names(rows: list[Row], width: int) -> bool:
    """R's `write.table` numbers the rows, and leaves that column out of the header."""
    rows = [row for row in rows[:100] if row]
    counted = all(len(row) == width + 1 and row[0].isdecimal() and row[-1] for row in rows)
    return counted and len({row[0] for row in rows}) == len(rows) > 2


def _blocks(source: str, lines: Iterator[str], line: int, dialect: _Dialect, width: int) -> Iterator[Block]:
    while block := take_lines(lines):
        quoted = dialect.quoting != "none"
        rows: list[Row] | Grid | None = _split_block(block, lines, dialect, width)
        starts: Sequence[int]
        if rows is not None and len(rows) == len(block):
            starts, line = range(line, line + len(block)), line + len(block)
        elif rows is not None and dialect.separator != "\t":  # Between tabs, the quotes may be stray ones.
            *starts, line = accumulate(("".join(row).count("\n") + 1 for row in rows), initial=line)
        else:
            starts, rows, line, dialect = _row_by_row(source, deque(block), lines, line, dialect, width)
            if quoted:
                rows = [[cell[1:] if GUARD.match(cell) else cell for cell in row] for row in rows]
        yield starts, rows


def _split_block(block: list[str], later: Iterator[str], dialect: _Dialect, width: int) -> Grid | None:
    """Try the fast way. If the block ends inside a quoted cell, it grows by the rest of that cell."""
    if dialect.padded:
        return None
    text, quoted = "".join(block), dialect.quoting != "none"
    rows = split_rows(text, dialect.separator, width, quoted=quoted)
    if rows is None and quoted and text.count('"') % 2:
        for line in islice(later, 50):
            block.append(line)
            if line.count('"') % 2:
                return split_rows("".join(block), dialect.separator, width, quoted=True)
    return rows


def _row_by_row(
    source: str, block: deque[str], later: Iterator[str], line: int, dialect: _Dialect, width: int
) -> tuple[list[int], list[Row], int, _Dialect]:
    """The slow way, for blocks with rows that span lines or do not fit. It may read on into `later`."""
    starts, rows = [], []
    while block:
        row: Row | None
        if dialect.quoting == "none" or '"' not in block[0]:
            spanned = [block.popleft()]
            row = dialect.split(spanned[0])
        else:
            row, spanned = _quoted_row(block, later, dialect, width)
        if row is None:
            row = dialect.split(spanned[0])
            balanced = len(spanned) == 1 and all(cell.count('"') % 2 == 0 for cell in row)
            if dialect.quoting != "auto" or not (balanced or dialect.separator in "\t\n"):
                raise InputError(
                    f"{source}, line {line}, has a quote that is not closed where its cell ends. Close it "
                    "and double the quotes inside, or pass --quoting none if quotes are plain characters."
                )
            if not balanced:
                dialect = replace(dialect, quoting="none")
                block.extendleft(reversed(spanned[1:]))
                spanned = spanned[:1]
        starts.append(line)
        rows.append(row)
        line += len(spanned)
    return starts, rows, line, dialect


def _quoted_row(
    block: deque[str], later: Iterator[str], dialect: _Dialect, width: int
) -> tuple[Row | None, list[str]]:
    """The next row by the rules of CSV, or None if it breaks them, and the lines that were taken."""
    spanned: list[str] = []

    def feed() -> Iterator[str]:
        size = 0
        while size < limits.MAX_LINE and (line := block.popleft() if block else next(later, "")):
            spanned.append(line)
            size += len(line)
            # Spaces between a closing quote and the end of the line are no reason to refuse a row.
            closed = len(spanned) == 1 and line.count('"') % 2 == 0 and line.rstrip(" \n").endswith('"')
            yield line.rstrip(" \n") + "\n" if closed else line

    try:
        row = next(dialect.reader(feed()))
    except csv.Error:
        return None, spanned
    if dialect.quoting == "auto" and dialect.separator == "\t":
        # Two stray quotes can enclose whole rows, or the tab between two cells.
        all_rows = all(line.count("\t") == width - 1 for line in spanned if line.strip())
        if all_rows and width > 1 and (len(spanned) > 1 or len(row) != width):
            return None, spanned
    return row, spanned
