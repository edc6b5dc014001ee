"""Users' text on its way out: it stays text in a spreadsheet and in a terminal."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import TextIO

_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
_FORMULA_OR_BLANK_STARTS = frozenset("=+-@＝＋－＠ \t\r\n\v\f\xa0\u3000")
_DOUBTFUL_START = re.compile(f"\0[{re.escape(''.join(_FORMULA_OR_BLANK_STARTS))}]")
_NUMBER = re.compile(r"[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]+)?")
GUARD = re.compile(f"'(?={_FORMULA.pattern})")
"""The apostrophe that the writer puts before a formula, and the reader takes off again."""

# C0 and C1 controls, line separators, bidirectional overrides and lone surrogates.
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


class CsvWriter:
    """Its cells cannot become formulas. Plain numbers stay as they are.

    Not `csv.writer`: before Python 3.13 that leaves a carriage return bare if lines end in a line feed.
    """

    def __init__(self, file: TextIO) -> None:
        self._file = file

    def writerow(self, row: Iterable[object]) -> None:
        self.writerows([row])

    def writerows(self, rows: Iterable[Iterable[object]]) -> None:
        lines = (",".join(map(_cell, row)) or '""' for row in rows)
        while block := list(islice(lines, 1000)):
            self._file.write("\n".join(block) + "\n")

    def write_columns(self, columns: Sequence[Sequence[str]]) -> None:
        """Like `writerows` on two or more columns, and several times as fast."""
        self._file.write("\n".join([*map(",".join, zip(*map(_cells, columns), strict=True)), ""]))


def printable(text: str) -> str:
    """`text` on one line, with the characters that a terminal would obey written as escapes."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


def _cells(column: Sequence[str]) -> Sequence[str]:
    """One search of the whole column rules out most of what `_cell` looks for."""
    whole = "\0" + "\0".join(column)
    if '"' in whole or "\n" in whole or "\r" in whole or _DOUBTFUL_START.search(whole):
        starts = _FORMULA_OR_BLANK_STARTS
        return [
            _cell(text)
            if '"' in text or "\n" in text or "\r" in text or text[:1] in starts
            else f'"{text}"'
            if "," in text
            else text
            for text in column
        ]
    return [f'"{text}"' if "," in text else text for text in column] if "," in whole else column


def _cell(value: object) -> str:
    text = "" if value is None else str(value)
    if text[:1] in _FORMULA_OR_BLANK_STARTS and _FORMULA.match(text) and not _NUMBER.fullmatch(text):
        text = "'" + text
    if "," in text or '"' in text or "\n" in text or "\r" in text:
        return '"' + text.replace('"', '""') + '"'
    return text


def some(items: Sequence[object], count: int = 8) -> str:
    """The first few of many, for a message."""
    return ", ".join(map(str, items[:count])) + (
        f" and {len(items) - count:,} more" if len(items) > count else ""
    )
