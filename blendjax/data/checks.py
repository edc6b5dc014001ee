"""What stops a file from being trained on, and what its owner should know before."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import chain

import numpy as np

from blendjax.data import limits, names
from blendjax.data.examples import Examples
from blendjax.data.output import printable, some
from blendjax.data.splits import fingerprints
from blendjax.errors import InputError


def label_counts(examples: Examples) -> Counter[str]:
    return Counter(chain.from_iterable(examples.labels or ()))


def check_trainable(examples: Examples) -> None:
    counts = label_counts(examples)
    source, column = examples.source or "The data", examples.layout.label_column
    where = f" in column {column!r}" if column else ""
    advice = " If that is the wrong column, choose another with --label-column." if column else ""
    lone = sum(count == 1 for count in counts.values())
    if not counts:
        raise InputError(f"{source} has no labels{where}. Training needs at least two classes.{advice}")
    if len(counts) == 1:
        raise InputError(
            f"{source} has only one class{where}, {_quoted(list(counts))}. Add examples of another.{advice}"
        )
    if lone == len(counts) or (len(counts) > 20 and lone > 0.9 * counts.total()):
        raise InputError(
            f"{source} has a different label{where} on {'nearly ' * (lone < len(counts))}every row, "
            f"such as {_quoted(list(counts)[:3])}. A class needs several examples.{advice}"
        )
    if len(counts) > limits.MAX_CLASSES:
        raise InputError(
            f"{source} has {len(counts):,} classes{where}; the limit is {limits.MAX_CLASSES:,}. "
            f"Merge or drop the rarest.{advice}"
        )
    if all(len(np.unique(fingerprints(rows))) == 1 for rows in (examples.take([0, -1]), examples)):
        raise InputError(
            f"{source} has the same text on every row. Choose another column with --text-column."
        )
    if examples.groups is not None and len(set(examples.groups)) == 1 and examples.groups[0]:
        raise InputError(f"{source} has only one group, so no rows can be held out. Drop --group-column.")


def check_scorable(examples: Examples, classes: Sequence[str], multilabel: bool, model: str) -> None:
    if examples.multilabel and not multilabel:
        raise InputError(
            f"{examples.source} gives rows several labels, but {model} predicts one. "
            "Score it on single labels, or train on rows like these."
        )
    if examples.classes and not set(examples.classes) & set(classes):
        raise InputError(
            printable(
                f"{examples.source} has the labels {some(examples.classes)}, none of which {model} knows: "
                f"it has {some(classes)}. Check --label-column, or rename the labels."
            )
        )


def findings(train: Examples, test: Examples | None = None) -> list[str]:
    """Sentences about duplicates, conflicts, doubtful labels and leaks. They quote labels, but no texts."""
    prints = fingerprints(train)
    found = [(train, note) for note in (*_repeats(train, prints), *_doubtful_labels(train))]
    if test is not None:
        found += [(test, note) for note in _against_training(test, train, prints)]
    return [
        printable(f"{rows.source}: {note}" if rows.source else note[0].upper() + note[1:])
        for rows, note in found
    ]


def _quoted(labels: list[str]) -> str:
    return some([repr(label[:60]) for label in labels])


def _rows(count: int) -> str:
    return f"{count:,} row{'s' * (count != 1)}"


def _lines(lines: list[int]) -> str:
    return f"line{'s' * (len(lines) > 1)} {some(lines)}"


def _repeats(examples: Examples, prints: np.ndarray) -> list[str]:
    _, inverse, counts = np.unique(prints, return_inverse=True, return_counts=True)
    copies = defaultdict(list)
    for row in np.flatnonzero(counts[inverse] > 1).tolist():
        copies[inverse[row]].append(row)
    notes = []
    if repeats := sorted(examples.lines[row] for rows in copies.values() for row in rows[1:]):
        notes.append(
            f"{_rows(len(repeats))} with a duplicate of an earlier text ({_lines(repeats)}). "
            f"Copies stay on one side of every split."
        )
    if labels := examples.labels:
        conflicts = [rows for rows in copies.values() if len({labels[row] for row in rows}) > 1]
        if conflicts:
            places = some([f"({_lines([examples.lines[row] for row in rows])})" for rows in conflicts], 5)
            notes.append(
                f"{len(conflicts):,} text{'s' * (len(conflicts) > 1)} with conflicting labels {places}."
            )
    return notes


def _doubtful_labels(examples: Examples) -> list[str]:
    counts = label_counts(examples)
    notes = []
    if lone := [label for label, count in counts.items() if count == 1]:
        notes.append(f"only one example of {_quoted(lone)}, too few to learn or to score.")
    alike = defaultdict(list)
    for label in counts:
        if any(map(str.isalpha, label)):
            alike[names.key(label)].append(label)
    if similar := [_quoted(labels) for labels in alike.values() if len(labels) > 1]:
        notes.append(f"labels that differ only in punctuation are kept apart: {'; '.join(similar[:5])}.")
    for separator in "" if examples.multilabel else "|;,":
        joined = [
            label
            for label in counts
            if separator in label and any(part.strip() in counts for part in label.split(separator))
        ]
        if joined:
            notes.append(
                f"{_quoted(joined[:3])} is read as one label. "
                f"For several per row, pass --label-separator '{separator}'."
            )
    return notes


def _against_training(test: Examples, train: Examples, prints: np.ndarray) -> list[str]:
    notes = []
    if leaked := [test.lines[row] for row in np.flatnonzero(np.isin(fingerprints(test), prints)).tolist()]:
        notes.append(
            f"{_rows(len(leaked))} with a text that also occurs in training ({_lines(leaked)}), "
            f"which flatters the score."
        )
    if unseen := sorted(set(test.classes) - set(train.classes)):
        rows = sum(not set(labels).isdisjoint(unseen) for labels in test.labels or ())
        notes.append(
            f"{_rows(rows)} with a label never seen in training ({_quoted(unseen)}), counted as wrong."
        )
    return notes
