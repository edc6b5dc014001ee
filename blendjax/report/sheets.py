"""The CSV files of a run, for a person to work through."""

from collections.abc import Iterable, Sequence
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

Row = dict[str, object]


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    with atomic(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        writer = CsvWriter(file)
        writer.writerow(header)
        writer.writerows(rows)


def suspects(record: Record, mapped: DataMap) -> list[Row]:
    """Every training row, the likeliest wrong label first."""
    train = record.train
    names = ("doubt", "confidence", "variability", "correctness")
    figures = {name: getattr(mapped, name).round(4).tolist() for name in names}
    predicted = record.guesses if record.out_of_fold is None else record.out_of_fold
    guesses = None if predicted is None else _predictions(record, predicted)
    return [
        {
            **_located(train, row),
            "label": _joined(record, train.labels[row] if train.labels else ()),
            "predicted": guesses[row] if guesses else "",
            **{name: values[row] for name, values in figures.items()},
            "region": str(mapped.region[row]),
        }
        for row in mapped.order.tolist()
    ]


def to_label(record: Record) -> list[Row]:
    """The unlabelled rows most worth labelling, with an empty column for the answer."""
    if record.unlabelled is None or record.unlabelled_probabilities is None:
        return []
    multilabel, probabilities = record.train.multilabel, record.unlabelled_probabilities
    keys, labelled = fingerprints(record.unlabelled).tolist(), fingerprints(record.train).tolist()
    rows = next_rows(probabilities, keys, labelled, multilabel=multilabel)
    guesses, leads = _predictions(record, probabilities[rows]), margins(probabilities[rows], multilabel)
    return [
        {**_located(record.unlabelled, row), "label": "", "predicted": guess, "margin": round(lead, 4)}
        for row, guess, lead in zip(rows, guesses, leads.tolist(), strict=True)
    ]


def _located(examples: Examples, row: int) -> Row:
    pair = {} if examples.pairs is None else {"pair": examples.pairs[row]}
    return {"line": int(examples.lines[row]), "text": examples.texts[row], **pair}


def _predictions(record: Record, probabilities: metrics.Probabilities) -> list[str]:
    classes = np.array(record.classes, object)
    return [
        _joined(record, classes[marks]) for marks in metrics.decide(probabilities, record.train.multilabel)
    ]


def _joined(record: Record, labels: Iterable[str]) -> str:
    return (record.train.layout.label_separator or "|").join(labels)
