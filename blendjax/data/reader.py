"""One reader for every file of texts, with an account of what it left out."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from blendjax.data import limits
from blendjax.data.columns import Roles, find_roles
from blendjax.data.examples import Examples, Layout
from blendjax.data.formats import open_table
from blendjax.data.labels import parse_labels
from blendjax.data.named import NAMED, locate
from blendjax.data.options import Reading
from blendjax.data.output import printable, some
from blendjax.data.table import Grid, Row, Table, filled
from blendjax.errors import InputError

EXAMPLE = Path(__file__).with_name("example.csv")
"""Messages to a small online shop, model-written and model-labelled."""

_SAMPLE = 2000


class Skipped(NamedTuple):
    line: int
    reason: str


@dataclass(frozen=True)
class Dataset:
    examples: Examples
    skipped: list[Skipped]
    notes: list[str]
    """What the user should be told, skipped rows included. Each names the file and is safe to print."""


def read(
    source: str | Path,
    options: Reading = Reading(),  # noqa: B008
    *,
    like: Layout | None = None,
    classes: Sequence[str] = (),
    labelled: bool = True,
    split: str = "train",
) -> Dataset:
    """Read a file, a folder per class, or a `split` of a named data set.

    `like` and `classes` are the columns and labels of the model or training file that this one must match.
    """
    path = Path(source)
    meanings: Mapping[str, str] = {}
    if str(source) in NAMED and not path.exists():
        path, known, meanings = locate(str(source), split)
        options = replace(known, group_column=options.group_column)
    pairs = like.pair_column is not None if like and like.text_columns else None
    with open_table(path, options, like, labelled=labelled, whole=True) as table:
        lines, columns, skipped = _gather(table)
    if not lines:
        raise InputError(
            f"{table.source} has no rows of data. Check the file, or pass --header no if its one row is data."
        )

    step = len(lines) // _SAMPLE + 1
    sample = [list(row) for row in zip(*(column[::step] for column in columns), strict=True)]
    if not labelled and not table.named and len(columns) == 1:  # The flags were for the training file.
        options = replace(options, text_column=())
    roles = find_roles(table, sample, options, like, labelled=labelled, pairs=pairs)
    separator = options.label_separator or (like.label_separator if like else None)
    examples = Examples(
        texts=join_texts(table, lines, [columns[index] for index in roles.texts]),
        lines=lines,
        pairs=None if roles.pair is None else join_texts(table, lines, [columns[roles.pair]]),
        groups=None if roles.group is None else list(map(str.strip, columns[roles.group])),
        source=table.source,
        layout=_layout(table, roles, separator),
    )
    notes = [*table.notes, *roles.notes]
    if roles.label is not None:
        cells = (
            [meanings.get(cell, cell) for cell in columns[roles.label]] if meanings else columns[roles.label]
        )
        parsed, spelling = parse_labels(cells, separator, classes)
        multilabel = separator is not None or any(len(labels or ()) > 1 for labels in parsed.values())
        if not multilabel:
            parsed = {cell: labels or None for cell, labels in parsed.items()}
        examples = replace(examples, labels=list(map(parsed.__getitem__, cells)), multilabel=multilabel)  # type: ignore[arg-type]
        notes += spelling
    examples = _usable(examples, columns, skipped)
    skipped.sort()
    notes += _summarise(skipped, table.unit)
    if labelled and like is None and _like_tagged_words(examples, skipped):
        notes.append("this looks like words and their tags. For a tagger, pass --task tag.")
    if not examples:
        raise InputError(
            f"{table.source} has no usable rows: {' '.join(notes)} Check --text-column and --label-column."
        )
    return Dataset(examples, skipped, [printable(f"{table.source}: {note}") for note in notes])


def join_texts(table: Table, lines: Sequence[int], columns: Sequence[Sequence[str]]) -> list[str]:
    """One text per row from the cells of one or more columns."""
    texts = list(map(str.strip, columns[0]))
    for column in columns[1:]:
        texts = [f"{text}\n{cell.strip()}".strip() for text, cell in zip(texts, column, strict=True)]
    if max(map(len, texts), default=0) > limits.MAX_TEXT:
        line = next(line for line, text in zip(lines, texts, strict=True) if len(text) > limits.MAX_TEXT)
        raise InputError(
            f"{table.source}, {table.unit} {line}, has a text longer than the limit of {limits.MAX_TEXT:,} "
            "characters. Shorten or remove it."
        )
    return texts


def _gather(table: Table) -> tuple[list[int], list[list[str]], list[Skipped]]:
    """The table by columns, without ragged rows or repeats of the header."""
    width = len(table.header)
    # Tuples of strings, unlike one growing list, are not walked again by each garbage collection.
    parts: list[list[tuple[str, ...]]] = [[] for _ in table.header]
    numbers: list[Sequence[int]] = []
    skipped: list[Skipped] = []
    ragged: list[Skipped] = []
    for starts, rows in table.blocks:
        if isinstance(rows, Grid) and table.header[-1] not in rows.columns[-1]:
            cells = rows.columns
        else:
            kept: list[tuple[int, Row]] = []
            for line, row in zip(starts, rows, strict=True):
                if row == table.header and table.named and width > 1:
                    skipped.append(Skipped(line, "repeats the header"))
                elif len(row) == width or (len(row) > width and not filled(row[width:])):
                    kept.append((line, row))
                elif filled(row):
                    ragged.append(
                        Skipped(
                            line, f"has {len(row)} cell{'s' * (len(row) > 1)} where the table has {width}"
                        )
                    )
            starts, cells = (
                [line for line, _ in kept],
                [[row[index] for _, row in kept] for index in range(width)],
            )
        numbers.append(starts)
        for part, column in zip(parts, cells, strict=True):
            part.append(tuple(column))
    lines, columns = list(chain.from_iterable(numbers)), [list(chain.from_iterable(part)) for part in parts]
    if len(ragged) > max(3, len(lines) // 10) or (ragged and not lines):
        raise InputError(
            f"{table.source}, {table.unit} {ragged[0].line}, {ragged[0].reason}; "
            f"{len(ragged):,} rows do not fit. Put quotes round texts that contain the separator, "
            "or check --separator and --quoting."
        )
    return lines if width else [], columns, skipped + ragged


def _layout(table: Table, roles: Roles, separator: str | None) -> Layout:
    def name(index: int) -> str:
        return table.header[index] if table.header.count(table.header[index]) == 1 else str(index + 1)

    pair, label = (None if index is None else name(index) for index in (roles.pair, roles.label))
    return Layout(tuple(map(name, roles.texts)), pair, label, separator)


def _usable(examples: Examples, columns: list[list[str]], skipped: list[Skipped]) -> Examples:
    """Drop rows that lack a text or a label, and add them to `skipped` unless they are wholly empty."""
    reasons: dict[int, str] = {}
    for values, missing, reason in (
        (examples.labels, None, "has no label"),
        (examples.pairs, "", "has no second text"),
        (examples.texts, "", "has no text"),
    ):
        if values is not None and not all(values):
            reasons |= {row: reason for row, value in enumerate(values) if value == missing}
    if not reasons:
        return examples
    skipped += [
        Skipped(examples.lines[row], reason)
        for row, reason in reasons.items()
        if any(column[row].strip() for column in columns)
    ]
    return examples.take(row for row in range(len(examples)) if row not in reasons)


def _like_tagged_words(examples: Examples, skipped: list[Skipped]) -> bool:
    """One short word a line, with blank lines where sentences would end."""
    texts, lines = examples.texts[:1000], examples.lines[:1000]
    if examples.pairs is not None or sum(map(len, texts)) >= 10 * len(texts):
        return False
    blank = len({line + 1 for line in lines[:-1]} - {*lines, *(row.line for row in skipped)})
    spaced = sum(len(text.split()) > 1 for text in texts)
    return spaced < len(texts) / 100 and max(2, len(texts) / 100) <= blank < len(texts) / 2


def _summarise(skipped: list[Skipped], unit: str) -> list[str]:
    by_reason = defaultdict(list)
    for line, reason in skipped:
        by_reason[reason].append(line)
    return [
        f"skipped {unit} {lines[0]}, which {reason}."
        if len(lines) == 1
        else f"skipped {len(lines):,} rows, each of which {reason}: {unit}s {some(lines)}."
        for reason, lines in by_reason.items()
    ]
