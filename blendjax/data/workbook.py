"""Excel workbooks."""

import warnings
import zipfile
import zlib
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import Any

import openpyxl
from openpyxl.utils.escape import unescape

from blendjax.data import names
from blendjax.data.options import Reading
from blendjax.data.records import as_cell
from blendjax.data.table import (
    BLOCK_ROWS,
    Row,
    Table,
    column_names,
    filled,
    find_start,
    in_blocks,
    named_header,
)
from blendjax.data.text import check_size
from blendjax.errors import InputError


def read_workbook(path: Path, options: Reading, expected: Collection[str], stack: ExitStack) -> Table:
    file = stack.enter_context(path.open("rb"))
    with _reading(path), warnings.catch_warnings(action="ignore"):  # They are about styles.
        check_size(path, sum(member.file_size for member in zipfile.ZipFile(file).infolist()))
        sheets = openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets
    sheet = _choose(path, sheets, options.sheet, expected)
    rows = _rows(path, sheet)
    head = list(islice(rows, BLOCK_ROWS))
    start, named = find_start(str(path), head, options.header, expected)
    width = max(map(len, head[start:]), default=0)
    notes = [f"read the sheet {sheet.title!r}, one of {len(sheets)}."] if len(sheets) > 1 else []
    if any(map(filled, head[:start])):
        notes.append(f"ignored the rows above the header in row {start + 1}.")
    header = column_names(_fit(head[start] if named else [], width))
    body = (_fit(row, width) if row else row for row in chain(head[start + named :], rows))
    return Table(str(path), header, in_blocks(enumerate(body, start + named + 1)), named, "row", notes)


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        OSError,
        LookupError,
        SyntaxError,
        TypeError,
        ValueError,
        NotImplementedError,
    ) as error:
        raise InputError(f"{path} cannot be read as a workbook ({error}). Save it as xlsx or CSV.") from error


def _rows(path: Path, sheet: Any) -> Iterator[Row]:
    sheet.reset_dimensions()  # Some programs write a wrong size, and openpyxl would stop there.
    with _reading(path):
        for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
            check_size(path, rows=number)
            row = [as_cell(unescape(value) if isinstance(value, str) else value) for value in values]
            while row and not row[-1]:
                row.pop()
            yield row


def _fit(row: Row, width: int) -> Row:
    """A sheet's cells cannot shift, so a row of another length is not ragged."""
    return (row + [""] * width)[:width]


def _choose(path: Path, sheets: list[Any], wanted: str | None, expected: Collection[str]) -> Any:
    if wanted is not None:
        found = [sheet for sheet in sheets if names.key(sheet.title) == names.key(wanted)]
        found = found or [sheet for number, sheet in enumerate(sheets, 1) if str(number) == wanted]
    else:
        heads = {sheet: list(islice(_rows(path, sheet), 100)) for sheet in sheets}
        used = [sheet for sheet, head in heads.items() if any(head)]
        wide = [sheet for sheet in used if sum(filled(row) > 1 for row in heads[sheet]) > 2]
        headed = [sheet for sheet in used if named_header(heads[sheet], expected) is not None]
        found = [sheet for sheet in headed if sheet in wide] or headed or wide or used or sheets[:1]
    if len(found) != 1:
        raise InputError(
            f"{path} has the sheets {[sheet.title for sheet in sheets]}. Choose one with --sheet."
        )
    return found[0]
