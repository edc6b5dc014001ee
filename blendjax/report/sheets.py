"""The CSV files of a run, for a person to work through."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from blendjax.analysis import metrics
from blendjax.analysis.cartography import DataMap
from blendjax.analysis.next_rows import margins, next_rows
from blendjax.analysis.record import Record
from blendjax.data.examples import Examples
from blendjax.data.output import CsvWriter
from blendjax.data.splits import fingerprints
from blendjax.storage import atomic

Sheet = dict[str, list]
"""Its columns, by name."""


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    with _writer(path, header) as writer:
        writer.writerows(rows)


def write_sheet(path: Path, sheet: Sheet) -> None:
    with _writer(path, list(sheet)) as writer:
        writer.write_columns([list(map(str, column)) for column in sheet.values()])


@contextmanager
def _writer(path: Path, header: Sequence[str]) -> Iterator[CsvWriter]:
    with atomic(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        (writer := CsvWriter(file)).writerow(header)
        yield writer


def suspects(record: Record, mapped: DataMap) -> Sheet:
    """Every training row, the likeliest wrong label first."""
    order = mapped.order
    rows, predicted = (
        record.train.take(order.tolist()),
        record.guesses if record.out_of_fold is None else record.out_of_fold,
    )
    names = ("doubt", "confidence", "variability", "correctness")
    return _located(rows) | {
        "label": list(map(_separator(record).join, rows.labels or ())),
        "predicted": [""] * len(rows) if predicted is None else _predictions(record, predicted[order]),
        **{name: getattr(mapped, name)[order].round(4).tolist() for name in names},
        "region": mapped.region[order].tolist(),
    }


def to_label(record: Record) -> Sheet:
    """The unlabelled rows most worth labelling, with an empty column for the answer."""
    if record.unlabelled is None or record.unlabelled_probabilities is None:
        return {}
    multilabel, probabilities = record.train.multilabel, record.unlabelled_probabilities
    keys, labelled = fingerprints(record.unlabelled).tolist(), fingerprints(record.train).tolist()
    if not (rows := next_rows(probabilities, keys, labelled, multilabel=multilabel)):
        return {}
    return _located(record.unlabelled.take(rows)) | {
        "label": [""] * len(rows),
        "predicted": _predictions(record, probabilities[rows]),
        "margin": [round(lead, 4) for lead in margins(probabilities[rows], multilabel).tolist()],
    }


def _located(examples: Examples) -> Sheet:
    pairs = {} if examples.pairs is None else {"pair": list(examples.pairs)}
    return {"line": list(examples.lines), "text": list(examples.texts), **pairs}


def _predictions(record: Record, probabilities: metrics.Probabilities) -> list[str]:
    classes = np.array(record.classes, object)
    if not record.train.multilabel:
        return classes[probabilities.argmax(axis=1)].tolist()
    return [_separator(record).join(classes[marks]) for marks in metrics.decide(probabilities, True)]


def _separator(record: Record) -> str:
    return record.train.layout.label_separator or "|"
