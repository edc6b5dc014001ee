"""Texts and labels in memory, and where they came from."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Self

import numpy as np

_COLUMNS = ("texts", "lines", "pairs", "labels", "groups", "sentences")


@dataclass(frozen=True)
class Layout:
    """The columns that a file's texts and labels were found in. A model keeps it, to find them again."""

    text_columns: tuple[str, ...] = ()
    pair_column: str | None = None
    label_column: str | None = None
    label_separator: str | None = None


@dataclass(frozen=True)
class Examples:
    """Rows of one file. Every sequence has one entry per row."""

    texts: Sequence[str]
    lines: Sequence[int]
    """Where each row starts in `source`, from 1."""
    pairs: Sequence[str] | None = None
    """The second text of each row, for pair tasks."""
    labels: Sequence[tuple[str, ...]] | None = None
    """One label per row, or any number of them if `multilabel`."""
    groups: Sequence[str] | None = None
    multilabel: bool = False
    source: str = ""
    layout: Layout = field(default_factory=Layout)
    sentences: Sequence[int] | None = None
    """If the rows are a tagger's words: the number of each one's sentence."""

    def __len__(self) -> int:
        return len(self.texts)

    @property
    def inputs(self) -> Sequence[str] | Sequence[tuple[str, str]]:
        """The rows as a model takes them."""
        return self.texts if self.pairs is None else list(zip(self.texts, self.pairs, strict=True))

    @property
    def classes(self) -> tuple[str, ...]:
        return tuple(sorted(set(chain.from_iterable(self.labels or ()))))

    def truth(self, classes: Sequence[str]) -> np.ndarray:
        """A (rows, classes) array of booleans. A label outside `classes` marks nothing."""
        column = {label: index for index, label in enumerate(classes)}
        marks = np.zeros((len(self), len(classes)), bool)
        rows = enumerate(self.labels or ())
        marks.put(
            [row * len(classes) + column[label] for row, own in rows for label in own if label in column],
            True,
        )
        return marks

    def take(self, rows: Iterable[int]) -> Self:
        rows = list(rows)
        columns = {name: getattr(self, name) for name in _COLUMNS}
        taken = {
            name: [values[row] for row in rows] for name, values in columns.items() if values is not None
        }
        return replace(self, **taken)  # type: ignore[arg-type]
