"""A file of any length, a batch at a time, with one entry for each of its rows."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import chain, islice
from operator import itemgetter
from pathlib import Path

from blendjax.data.columns import Roles, find_roles
from blendjax.data.examples import Layout
from blendjax.data.formats import open_table
from blendjax.data.options import Reading
from blendjax.data.output import printable
from blendjax.data.reader import join_texts
from blendjax.data.table import Block, Grid, Table, filled
from blendjax.errors import InputError

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Batch:
    columns: list[list[str]]
    """The input's cells: one list for each name in the header."""
    texts: list[str]
    pairs: list[str] | None

    @property
    def inputs(self) -> list[str] | list[tuple[str, str]]:
        """The rows as a model takes them."""
        return self.texts if self.pairs is None else list(zip(self.texts, self.pairs, strict=True))


@dataclass(frozen=True)
class Stream:
    """Iterate over it for the batches."""

    header: list[str]
    batches: Iterator[Batch]

    def __iter__(self) -> Iterator[Batch]:
        return self.batches


@contextmanager
def stream(
    source: str | Path, options: Reading, *, like: Layout, pairs: bool, size: int = 1000
) -> Iterator[Stream]:
    """Open `source`, or standard input for `-`, to be labelled by a model that was trained on `like`."""
    if pairs and like.pair_column is None:  # The model was fitted from Python, on no file.
        like = replace(like, pair_column="text_pair")
    with open_table(Path(source), options, like, labelled=False, whole=False) as table:
        blocks = filter(itemgetter(1), (_even(table, block) for block in table.blocks))
        first = list(islice(blocks, 1))
        if not first:
            yield Stream(table.header, iter(()))
            return
        roles = find_roles(table, list(first[0][1]), options, like, labelled=False, pairs=pairs)
        for note in (*table.notes, *roles.notes):
            log.info(printable(f"{table.source}: {note}"))
        yield Stream(
            table.header, (_batch(table, roles, *block) for block in _resized(chain(first, blocks), size))
        )


def _even(table: Table, block: Block) -> Block:
    width = len(table.header)
    if isinstance(block[1], Grid) or set(map(len, block[1])) == {width}:
        return block
    lines, rows = [], []
    for line, row in zip(*block, strict=True):
        if len(row) != width:
            if width > 1 and len(row) <= 1 and not filled(row):
                continue
            where = f"{table.source}, {table.unit} {line}, has {len(row)} cells where the table has {width}"
            if filled(row[width:]):
                raise InputError(
                    f"{where}. Put quotes round texts that contain the separator, or check --separator."
                )
            if 0 < len(row) < width:
                log.warning(printable(f"{where}; the last were taken to be empty."))
            row = (row + [""] * width)[:width]
        lines.append(line)
        rows.append(row)
    return lines, rows


def _resized(blocks: Iterator[Block], size: int) -> Iterator[tuple[list[int], list[list[str]]]]:
    """Lines and columns, at most `size` rows at a time."""
    for lines, rows in blocks:
        columns = rows.columns if isinstance(rows, Grid) else list(map(list, zip(*rows, strict=True)))
        for start in range(0, len(rows), size):
            yield list(lines[start : start + size]), [column[start : start + size] for column in columns]


def _batch(table: Table, roles: Roles, lines: list[int], columns: list[list[str]]) -> Batch:
    def texts(*indexes: int) -> list[str]:
        return join_texts(table, lines, [columns[index] for index in indexes])

    return Batch(columns, texts(*roles.texts), None if roles.pair is None else texts(roles.pair))
