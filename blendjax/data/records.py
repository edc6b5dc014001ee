"""JSON, JSON Lines and Parquet: formats whose rows name their own fields."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from operator import itemgetter
from pathlib import Path
from typing import Any

from blendjax.data.table import BLOCK_ROWS, Grid, Table, in_blocks
from blendjax.data.text import check_size
from blendjax.errors import InputError

# Numbers stay as typed. NaN is how pandas writes a missing value.
_JSON = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False)
_INVALID = object()
_MARK = "\udfff"
"""Decoded text has no surrogates."""


def read_json(source: str, lines: Iterator[str]) -> Table:
    """JSON Lines or one JSON document, whichever the content is."""
    numbered = ((number, line) for number, line in enumerate(lines, 1) if not line.isspace())
    head = list(islice(numbered, 2))
    if not head or (len(head) == 2 and _parsed(head[0][1]) is not _INVALID):
        blocks = in_blocks(chain(head, numbered))
        return _tabulate(
            source, ((numbers, _each_line(source, numbers, own)) for numbers, own in blocks), "line"
        )
    (first, text), (last, more) = head[0], head[-1] if head[1:] else (head[0][0] + 1, "")
    document = _parse(source, text + "\n" * (last - first - 1) + more + "".join(lines), first)
    return _tabulate(source, in_blocks(enumerate(_records_in(source, document), 1)), "record")


def read_parquet(path: Path, *, whole: bool) -> Table:
    import pyarrow
    import pyarrow.parquet

    def parts() -> Iterator[Any]:
        """The header, then the blocks."""
        try:
            with pyarrow.parquet.ParquetFile(path) as file:
                if whole:
                    groups = map(file.metadata.row_group, range(file.num_row_groups))
                    check_size(path, sum(group.total_byte_size for group in groups), file.metadata.num_rows)
                yield file.schema_arrow.names
                start = 1
                for batch in file.iter_batches(BLOCK_ROWS, use_threads=False):
                    columns = [_as_cells(column.to_pylist()) for column in batch.columns]
                    yield range(start, start := start + len(batch)), Grid(columns)
        except (pyarrow.ArrowException, OSError, UnicodeError, OverflowError) as error:
            raise InputError(f"{path} cannot be read as Parquet ({error}). Export it again.") from error

    found = parts()
    return Table(str(path), next(found), filter(itemgetter(1), found), unit="row")


def as_cell(value: Any) -> str:
    """A value as a CSV file would hold it."""
    if not isinstance(value, str):
        if value is None or value != value:
            return ""
        if isinstance(value, bytes):
            return value.decode(errors="replace")
        nested = isinstance(value, list | dict)
        value = json.dumps(value, ensure_ascii=False, default=str) if nested else str(value)
    # JSON can escape half an emoji, which no tokeniser accepts.
    return value if value.isascii() else value.encode(errors="replace").decode()


def _as_cells(values: list[Any]) -> list[str]:
    with suppress(TypeError, UnicodeError):
        "".join(values).encode()
        return values
    return [value if type(value) is str and value.isascii() else as_cell(value) for value in values]


def _parsed(text: str) -> Any:
    try:
        return _JSON.decode(text)
    except (ValueError, RecursionError):
        return _INVALID


def _each_line(source: str, numbers: Sequence[int], lines: list[str]) -> list[Any]:
    """All in one call. If that fails, one by one, to say which is at fault."""
    # Each line holds one whole value only if a mark put between the lines comes back between the values.
    values = _parsed("[" + f',"{_MARK}",'.join(lines) + "]")
    if values is not _INVALID and values[1::2] == [_MARK] * (len(lines) - 1) and len(values) % 2:
        return values[::2]
    return [_parse(source, line, number) for number, line in zip(numbers, lines, strict=True)]


def _parse(source: str, text: str, line: int) -> Any:
    try:
        return _JSON.decode(text.rstrip())
    except json.JSONDecodeError as error:
        raise InputError(
            f"{source}, line {line + error.lineno - 1}, is not valid JSON: {error.msg} at character "
            f"{error.colno}. Correct or remove it."
        ) from error
    except RecursionError as error:
        raise InputError(f"{source}, line {line}, is nested too deeply. Use flat records.") from error


def _records_in(source: str, document: Any) -> Iterable[Any]:
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    values = list(document.values())
    if isinstance(document.get("columns"), list) and isinstance(document.get("data"), list):
        return (
            dict(zip(map(as_cell, document["columns"]), row, strict=False)) if isinstance(row, list) else row
            for row in document["data"]
        )
    lists = [
        key
        for key, value in document.items()
        if isinstance(value, list) and value and isinstance(value[0], dict)
    ]
    if len(lists) > 1:
        raise InputError(f"{source} holds several lists of records, {lists}. Save each as a file of its own.")
    if lists:
        return document[lists[0]]
    if values and all(isinstance(value, dict) for value in values):  # pandas' default: column, then index.
        return ({key: column.get(index) for key, column in document.items()} for index in values[0])
    if values and all(isinstance(value, list) and len(value) == len(values[0]) for value in values):
        return (dict(zip(document, row, strict=True)) for row in zip(*values, strict=True))
    return [document]


def _fields(record: Any) -> dict[str, Any]:
    if isinstance(record, dict):
        return record
    if isinstance(record, list):
        return {str(number): value for number, value in enumerate(record, 1)}
    return {"text": record}


def _tabulate(source: str, blocks: Iterator[tuple[Sequence[int], list[Any]]], unit: str) -> Table:
    """The first block's keys are the columns."""
    numbers, head = next(blocks, ((), []))
    keys = list({key: None for record in head for key in _fields(record)})

    def grid(records: list[Any]) -> Grid:
        fields = records if set(map(type, records)) == {dict} else list(map(_fields, records))
        return Grid([_as_cells([each.get(key) for each in fields]) for key in keys])

    grids = ((own, grid(records)) for own, records in chain([(numbers, head)], blocks) if keys)
    return Table(source, _as_cells(keys), grids, not any(isinstance(record, list) for record in head), unit)
