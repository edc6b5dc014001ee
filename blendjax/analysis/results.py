"""A table of results, from files of any kind that the reader knows and from run folders."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from jaxtyping import Float

from blendjax.analysis import quantities
from blendjax.data import names
from blendjax.data.examples import Layout
from blendjax.data.formats import open_table
from blendjax.data.labels import label_key
from blendjax.data.options import Reading
from blendjax.data.output import printable, some
from blendjax.data.table import Grid, Row, Table, find_column
from blendjax.errors import InputError

_RUN_FIGURES = ("accuracy", "macro_f1", "mcc", "ece", "log_loss", "model_bytes", "texts_per_second")
_SUMMARIES = ("total", "grandtotal", "sum", "average", "avg", "mean")
_NAME_COLUMNS = ("system", "name", "model", "tagger", "run")


@dataclass(frozen=True)
class Results:
    source: str
    header: Row
    columns: list[list[str]]
    places: list[str]
    """Each row's file and line, for messages."""

    def find(self, name: str) -> int:
        found = find_column(self.header, name)
        if len(found) > 1:
            numbers = some([index + 1 for index in found])
            raise InputError(f"{self.source} has several columns {name!r}. Give one's number: {numbers}.")
        if found:
            return found[0]
        raise InputError(
            f"{self.source} has no column {name!r}. Choose from: {printable(some(self.header, 60))}."
        )

    def texts(self, name: str) -> list[str]:
        return list(map(str.strip, self.columns[self.find(name)]))

    def row(self, index: int) -> Row:
        return [column[index] for column in self.columns]

    def groups(self, by: Sequence[str]) -> list[str]:
        """Each row's values in some columns. `Danish` and `danish` are one group, spelled as it first is."""
        if not by:
            return [""] * len(self.places)
        spellings: dict[str, str] = {}
        joined = list(map(", ".join, zip(*map(self.texts, by), strict=True)))
        first = {group: spellings.setdefault(label_key(group), group) for group in dict.fromkeys(joined)}
        return [first[group] for group in joined]

    @property
    def ends_in_summary(self) -> bool:
        """Whether the last row looks like a spreadsheet's total. It may also be a system of that name."""
        return names.key(self.columns[0][-1]) in _SUMMARIES

    def numbers(self, name: str, decimal: str | None = None) -> Float[np.ndarray, " rows"]:
        return np.array(quantities.column(name, self.texts(name), self.places, decimal))

    def name_column(self, taken: Sequence[str]) -> str | None:
        """The column that names the systems: one with a usual title, or else the first not in `taken`."""
        used = {self.find(name) for name in taken}
        free = [index for index in range(len(self.header)) if index not in used]
        usual = [index for index in free if names.key(self.header[index]) in _NAME_COLUMNS]
        return next((self.header[index] for index in (*usual, *free)), None)


def read(sources: Sequence[Path], expected: Sequence[str], options: Reading) -> Results:
    """Several sources are stacked, with the columns of all. `expected` columns help to find a header."""
    parts = [_run(path) if path.is_dir() else _table(path, expected, options) for path in sources]
    if len(parts) == 1:
        return parts[0]
    titles: dict[str, str] = {}
    for title in (title for part in parts for title in part.header):
        titles.setdefault(names.key(title), title)
    columns: dict[str, list[str]] = {key: [] for key in titles}
    for part in parts:
        own = dict(zip(map(names.key, part.header), part.columns, strict=True))
        for key, column in columns.items():
            column += own.get(key) or [""] * len(part.places)
    return Results(
        f"The table made of {some(sources, 3)}",
        list(titles.values()),
        list(columns.values()),
        [place for part in parts for place in part.places],
    )


def _table(path: Path, expected: Sequence[str], options: Reading) -> Results:
    with open_table(path, options, Layout(tuple(expected)), labelled=True, whole=True) as table:
        found = Results(table.source, table.header, [[] for _ in table.header], [])
        place = f"{table.source}, {table.unit} "
        for lines, rows in table.blocks:
            if not isinstance(rows, Grid) or {"", table.header[0]} & set(map(str.strip, rows.columns[0])):
                lines, rows = _of_systems(table, lines, rows)
            for column, cells in zip(found.columns, rows.columns, strict=True):
                column += cells
            found.places.extend([f"{place}{line}" for line in lines])
    if not found.places:
        raise InputError(f"{table.source} has no rows of results. It needs a header, then a row per system.")
    return found


def _of_systems(table: Table, lines: Sequence[int], rows: Iterable[Row]) -> tuple[list[int], Grid]:
    """Without blank rows and repeats of the header."""
    width, kept = len(table.header), {}
    for line, row in zip(lines, rows, strict=True):
        if not any(cells := list(map(str.strip, row))) or cells == table.header:
            continue
        if len(row) < width or any(cells[width:]):
            raise InputError(
                f"{table.source}, {table.unit} {line}, has {len(row)} cells where the table has {width}. "
                "Leave a missing value's cell empty, and put quotes round a cell that contains the separator."
            )
        kept[line] = row
    return list(kept), Grid([[row[index] for row in kept.values()] for index in range(width)])


def _run(folder: Path) -> Results:
    path = folder / "report.json"
    if not path.is_file():
        raise InputError(
            f"{folder} is no finished run: it lacks report.json. Omit it; for a sweep, name summary.csv."
        )
    try:
        cells = {"run": str(folder)} | _run_cells(json.loads(path.read_bytes()))
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path} is not a report that blendjax wrote. Leave this folder out.") from error
    return Results(str(folder), list(cells), [[str(cell)] for cell in cells.values()], [str(path)])


def _run_cells(report: Mapping) -> dict[str, object]:
    cells = {name: report[name] for name in (*_RUN_FIGURES, "network", "source", "scored_on")}
    for phase, prefix in (("training", "training"), ("1,000 predictions", "prediction")):
        if bill := report["energy"].get(phase):
            cells |= {f"{prefix}_{name}": bill[name] for name in ("seconds", "joules", "basis")}
    settings = {flag: "" if value is None else value for flag, value in report["settings"].items()}
    return cells | {flag: value for flag, value in settings.items() if flag not in cells}
