"""What every format is read into: a header, and rows of text cells."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import TypeVar

from blendjax.data import names
from blendjax.data.labels import label_key
from blendjax.errors import InputError

T = TypeVar("T")
Row = list[str]
BLOCK_ROWS = 1000
_TITLE_ROWS = 30


@dataclass(frozen=True)
class Grid:
    """Rows of one width, kept by column: `read` then never pays for a list per row."""

    columns: list[list[str]]

    def __len__(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    def __iter__(self) -> Iterator[Row]:
        return map(list, zip(*self.columns, strict=True))


Block = tuple[Sequence[int], list[Row] | Grid]
"""The line on which each of some rows starts, and those rows."""


@dataclass(frozen=True)
class Table:
    source: str
    header: Row
    """The columns' names. A column that has none goes by its number."""
    blocks: Iterator[Block]
    """Rows may be empty, or of another width than the header."""
    named: bool = True
    unit: str = "line"
    """What the numbers in `blocks` count."""
    notes: list[str] = field(default_factory=list)


def in_blocks(numbered: Iterable[tuple[int, T]]) -> Iterator[tuple[Sequence[int], list[T]]]:
    numbered = iter(numbered)
    while block := list(islice(numbered, BLOCK_ROWS)):
        lines, rows = zip(*block, strict=True)
        yield lines, list(rows)


def filled(row: Row) -> int:
    return len(row) - list(map(str.strip, row)).count("")


def usual_width(rows: Iterable[Row]) -> int:
    widths = Counter(len(row) for row in rows if filled(row))
    return max(widths, key=lambda width: (widths[width], width), default=1)


def find_column(header: Row, wanted: str) -> list[int]:
    """The columns of that name; or else of that name in other case or spacing; or else of that number."""
    for spelled, key in ((header, wanted), (map(names.key, header), names.key(wanted))):
        if found := [index for index, name in enumerate(spelled) if name == key]:
            return found
    return [index for index in range(len(header)) if str(index + 1) == wanted]


def column_names(header: Row) -> Row:
    return [cell.strip() or str(number) for number, cell in enumerate(header, 1)]


def named_header(rows: Sequence[Row], expected: Collection[str]) -> int | None:
    """The first row that holds a familiar or `expected` column name, and has only a title above it."""
    wanted = set(map(names.key, expected))
    widest = 0
    for index, row in enumerate(rows[:_TITLE_ROWS]):
        known = [
            column
            for column, cell in enumerate(row)
            if len(cell) < 200 and (names.key(cell) in wanted or names.is_text(cell) or names.is_label(cell))
        ]
        below = [other for other in rows[index + 1 :] if other != row] if known else []
        # `question` or `review` may as well be the first row's label.
        known = [column for column in known if not _recurs(row, column, below)] if len(known) < 2 else known
        is_title = bool(known) and filled(row) == 1 and usual_width(below) > 1 and _mostly_wider(below)
        if (
            known
            and not is_title
            and (widest <= min(1, filled(row) - 1) or len(known) > 1 or _apart(rows, index))
        ):
            return index
        if filled(row) and not row[0].startswith("# "):
            widest = max(widest, filled(row))
    return None


def find_start(source: str, rows: Sequence[Row], header: str, expected: Collection[str]) -> tuple[int, bool]:
    """The row at which the table starts, and whether that row is a header."""
    used = [index for index, row in enumerate(rows) if filled(row)]
    if not used or header == "no":
        return 0, False
    if (index := named_header(rows, expected)) is not None:
        return index, True
    wide = [index for index in used if filled(rows[index]) > 1]
    if len(wide) * 2 <= len(used):
        return (used[0], True) if header == "yes" else (0, False)
    after_gap = [index for index in wide if index < _TITLE_ROWS and _apart(rows, index)]
    for index in after_gap[:1]:
        if _is_header(rows[index], rows[index + 1 :]):
            return index, True
    first = rows[wide[0]]
    verdict = header == "yes" or _is_header(first, rows[wide[0] + 1 :])
    if verdict is None:
        raise InputError(
            f"{source} starts with {[cell[:40] for cell in first[:8]]}, which could be column names or a row "
            "of data. Say which with --header yes or --header no."
        )
    return (wide[0], True) if verdict else (0, False)


def _apart(rows: Sequence[Row], index: int) -> bool:
    """Whether an empty row parts this one from a few rows of preamble."""
    return 1 < index <= 10 and not filled(rows[index - 1]) and len(rows) > 2 * index


def _mostly_wider(rows: Sequence[Row]) -> bool:
    return sum(filled(row) > 1 for row in rows) * 2 > len(rows)


def _recurs(row: Row, column: int, below: Iterable[Row]) -> bool:
    value = label_key(row[column])
    return len(row) > 1 and any(
        len(other) > column and len(other[column]) < 200 and label_key(other[column]) == value
        for other in below
    )


def _is_header(first: Row, below: Sequence[Row]) -> bool | None:
    """Judge unfamiliar names by the values under them. None if the evidence points both ways."""
    below = [row for row in below if len(row) == len(first) and filled(row) and row != first]
    if [cell for cell in first if cell] == [str(number) for number in range(filled(first))]:
        return True  # How pandas saves a frame whose columns have no names.
    stands_out = False
    for column, cell in enumerate(first):
        values = Counter(label_key(row[column]) for row in below if row[column].strip())
        if not cell.strip() or not values:
            continue
        if _is_number(cell) or label_key(cell) in values:
            return False
        if all(map(_is_number, values)) or (
            len(values) > 3 and all(map(_is_code, values)) and not any(map(str.isdigit, cell))
        ):
            return True
        lone = sum(count == 1 for count in values.values())
        stands_out |= lone <= 0.02 * values.total() or (lone == 1 and values.total() >= 20)
    like_names = all(
        len(cell.split()) <= 3 and len(cell) <= 30 and cell[-1:] not in tuple(".!。！") for cell in first
    )
    return like_names if like_names == stands_out else None


def _is_code(cell: str) -> bool:
    """Such as a date or an order number."""
    return sum(map(str.isdigit, cell[:100])) * 2 > len(cell)


def _is_number(cell: str) -> bool:
    return cell.strip().lstrip("+-").replace(".", "", 1).replace(",", "", 1).isdecimal()
