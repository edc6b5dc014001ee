"""Which columns hold the texts and the label: by flag, by the model's names, or by name and content."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import permutations

from blendjax.data import names
from blendjax.data.examples import Layout
from blendjax.data.labels import label_key
from blendjax.data.options import Reading
from blendjax.data.table import Row, Table, find_column
from blendjax.errors import InputError

_UNSPACED = re.compile("[^\0-\u0dff]")
"""Chinese, Japanese and Thai put no spaces between words, which are about two characters long."""


@dataclass(frozen=True)
class Roles:
    """Positions of columns, from 0."""

    texts: tuple[int, ...]
    pair: int | None
    label: int | None
    group: int | None
    notes: tuple[str, ...]


@dataclass(frozen=True)
class _Column:
    index: int
    name: str
    filled: int
    distinct: int
    length: float
    """Mean length of a value, in words or their like."""
    worded: bool
    """Whether the values are mostly language, rather than numbers, codes, lists or parse trees."""
    counter: bool
    """Whether the values are codes or numbers that never repeat."""

    @property
    def varied(self) -> bool:
        return self.distinct * 2 > self.filled or self.distinct > 300

    @property
    def prose(self) -> bool:
        return self.worded and self.length >= 2.5 and (self.varied or self.length >= 6)


def find_roles(
    table: Table,
    sample: Sequence[Row],
    options: Reading,
    like: Layout | None,
    *,
    labelled: bool,
    pairs: bool | None,
) -> Roles:
    """`pairs` says whether a second text is needed; None leaves that to the file."""
    columns = [
        _describe(index, name, [row[index] for row in sample]) for index, name in enumerate(table.header)
    ]
    texts = tuple(_required(table, name, "--text-column") for name in options.text_column)
    pair = _required(table, options.pair_column, "--pair-column") if options.pair_column else None
    label = group = None
    if labelled and options.label_column:
        label = _required(table, options.label_column, "--label-column")
    elif like and like.label_column and table.named and not like.label_column.isdecimal():
        label = _position(table, like.label_column)
    if options.group_column and labelled:  # Only the training file needs its groups.
        group = (
            _position(table, options.group_column)
            if like
            else _required(table, options.group_column, "--group-column")
        )
    if pair is not None and pairs is False:
        raise InputError(f"The model takes one text, not a pair. Read {table.source} without --pair-column.")
    if like:
        texts, pair = _find_again(table, columns, like, texts, pair)

    free = [column for column in columns if column.index not in (*texts, pair, label, group)]
    if (
        label is None
        and len(found := [column for column in free if names.key(column.name) in names.LABEL]) == 1
    ):
        label = found[0].index
        free.remove(found[0])
    notes = []
    candidates = _text_candidates(free, needs_label=labelled and label is None)
    if pairs and not labelled and not table.named and len(candidates) < 2:  # Both texts are just short.
        candidates = [column for column in free if column.worded and column.varied]
    if not texts:
        texts, pair = _choose_texts(table, candidates, pair, pairs)
        if len(texts) > 1:
            notes.append(f"joined the columns {_listed(table, texts)} into one text. --text-column chooses.")
    elif pair is None and pairs:
        partners = [column for column in candidates if names.is_pair(table.header[texts[0]], column.name)]
        if len(partners) != 1:
            raise _needs_pair(table)
        pair = partners[0].index
    if not labelled:
        label = None
    elif label is None:
        label = _choose_label(table, [column for column in free if column.index not in (*texts, pair)], like)

    used = [index for index in (*texts, pair, label) if index is not None]
    if len(set(used)) < len(used):
        raise InputError(
            f"{table.source}: one column cannot serve twice. "
            f"Check --text-column, --pair-column and --label-column."
        )
    unused = [column.index for column in columns if column.filled and column.index not in (*used, group)]
    if unused := [index for index in unused if labelled or columns[index] in candidates]:
        notes.append(f"did not use the column{'s' * (len(unused) > 1)} {_listed(table, unused)}.")
    return Roles(texts, pair, label, group, tuple(notes))


def _describe(index: int, name: str, cells: list[str]) -> _Column:
    values = [value for cell in cells if (value := cell[:300].strip())]
    distinct = len(set(map(label_key, set(values))))
    some = values[:: len(values) // 200 + 1]
    lengths = [max(len(value.split()), len(_UNSPACED.findall(value)) // 2) for value in some]
    codes = [
        length == 1 and (any(map(str.isdigit, value)) or "@" in value or "://" in value)
        for value, length in zip(some, lengths, strict=True)
    ]
    worded = [
        not code and sum(map(str.isalpha, value)) > sum(map(str.isdigit, value)) and not _is_structure(value)
        for value, code in zip(some, codes, strict=True)
    ]
    counter = distinct == len(values) > 3 and all(codes)
    return _Column(
        index,
        name,
        len(values),
        distinct,
        sum(lengths) / max(len(some), 1),
        sum(worded) * 2 > len(some),
        counter,
    )


def _is_structure(value: str) -> bool:
    return value.startswith(('["', "['", '{"', "{'", "[{")) or (
        value.startswith("(") and value.count("(") > 1
    )


def _position(table: Table, wanted: str) -> int | None:
    found = find_column(table.header, wanted)
    if len(found) > 1:
        numbers = " or ".join(str(index + 1) for index in found)
        raise InputError(
            f"{table.source} has several columns named {wanted!r}. "
            f"Choose by number, {numbers}, with --text-column or --label-column."
        )
    return found[0] if found else None


def _required(table: Table, wanted: str, flag: str) -> int:
    if (index := _position(table, wanted)) is None:
        raise InputError(
            f"{table.source} has no column {wanted!r}; it has {_listed(table)}. Choose one with {flag}."
        )
    return index


def _listed(table: Table, indices: Sequence[int] | None = None) -> str:
    indices = range(len(table.header)) if indices is None else indices
    shown = [repr(table.header[index][:60]) if table.named else str(index + 1) for index in indices[:30]]
    return ", ".join(shown) + (", ..." if len(indices) > 30 else "")


def _find_again(
    table: Table, columns: list[_Column], like: Layout, texts: tuple[int, ...], pair: int | None
) -> tuple[tuple[int, ...], int | None]:
    def find(name: str) -> int | None:
        index = _position(table, name)
        # A number is only a place, where another file may keep something else.
        if (
            index is not None
            and name.isdecimal()
            and (table.header[index] != name or not columns[index].prose)
        ):
            return None
        return index

    if not texts:
        found = [find(name) for name in like.text_columns]
        texts = tuple(index for index in found if index is not None)
        if texts and None in found:
            raise InputError(
                f"{table.source} lacks the column {like.text_columns[found.index(None)]!r}, which "
                f"was joined in training; it has {_listed(table)}. Choose with --text-column."
            )
    if pair is None and like.pair_column and (index := find(like.pair_column)) not in texts:
        pair = index
    return texts, pair


def _text_candidates(free: list[_Column], needs_label: bool) -> list[_Column]:
    free = [column for column in free if not names.is_bookkeeping(column.name)]
    found = [
        column
        for column in free
        if names.is_text(column.name) or (column.prose and not names.is_label(column.name))
    ]
    fullest = max((column.filled for column in found), default=0)
    # Remarks on a few rows are not the text, though an often empty `subject` is part of it.
    found = [
        column
        for column in found
        if column.filled * 10 >= fullest or (column.filled and names.is_text(column.name))
    ]
    others = [column for column in free if column not in found and column.filled and not column.counter]
    if needs_label and not others and len(found) > 1:  # `subject` may be what the text is about.
        found = [column for column in found if column.varied] or found
    if found:
        return found
    worded = [column for column in free if column.worded and not names.is_label(column.name)]
    return (
        [column for column in worded if column.varied]
        or worded
        or (free if len(free) == 1 and not needs_label and not free[0].counter else [])
    )


def _choose_texts(
    table: Table, candidates: list[_Column], pair: int | None, pairs: bool | None
) -> tuple[tuple[int, ...], int | None]:
    if not candidates:
        raise InputError(
            f"{table.source} has no column that looks like text; it has {_listed(table)}. "
            f"Choose one with --text-column."
        )
    if pair is None:
        couples = [
            (a.index, b.index)
            for a, b in permutations(candidates[:30], 2)
            if table.named and names.is_pair(a.name, b.name)
        ]
        if not couples and pairs and len(candidates) == 2:
            couples = [(candidates[0].index, candidates[1].index)]
        if len(couples) == 1 and pairs is not False:
            return couples[0][:1], couples[0][1]
        if pairs:
            raise _needs_pair(table)
    if len(candidates) == 1:
        return (candidates[0].index,), pair
    headings = [column for column in candidates if not names.HEADING.isdisjoint(names.words(column.name))]
    bodies = [column for column in candidates if column not in headings]
    plain = [
        column
        for column in bodies
        if names.key(column.name) == "text" and not any(names.is_pair("text", other.name) for other in bodies)
    ]
    bodies = plain or [column for column in bodies if not names.is_circumstance(column.name)]
    if len(bodies) == 1 or (headings and not bodies):
        return tuple(column.index for column in headings + bodies), pair
    raise InputError(
        f"{table.source} has several columns of text: "
        f"{_listed(table, [column.index for column in candidates])}. "
        "Choose with --text-column (several are joined); for a pair, give the second with --pair-column."
    )


def _needs_pair(table: Table) -> InputError:
    return InputError(
        f"The model takes pairs of texts, but two were not found among the columns of {table.source}: "
        f"{_listed(table)}. Name them with --text-column and --pair-column."
    )


def _choose_label(table: Table, free: list[_Column], like: Layout | None) -> int:
    found = [column for column in free if names.key(column.name) in names.LABEL]
    if not found:
        found = [column for column in free if column.filled and not names.is_bookkeeping(column.name)]
        found = [
            column
            for column in found
            if names.is_label(column.name) or not (column.counter or (column.prose and column.varied))
        ]
        likely = [
            column
            for column in found
            if names.is_label(column.name) or (not column.varied and (column.distinct > 1 or not table.named))
        ]
        found = [column for column in likely if not names.is_circumstance(column.name)] or likely or found
    if like and not table.named:
        found = [column for column in found if column.name == like.label_column] or found
    if len(found) == 1:
        return found[0].index
    if found:
        raise InputError(
            f"{table.source} has several columns that could be the label: "
            f"{_listed(table, [column.index for column in found])}. Choose one with --label-column."
        )
    advice = " If it has more than one column, name the --separator." if len(table.header) == 1 else ""
    raise InputError(
        f"{table.source} has no column that looks like a label; it has {_listed(table)}. "
        f"Choose one with --label-column.{advice}"
    )
