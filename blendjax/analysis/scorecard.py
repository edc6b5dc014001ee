"""What a run keeps so that it can be compared later: its predictions, and fingerprints in place of texts."""

import zipfile
import zlib
from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np
from jaxtyping import Bool, Shaped, UInt64

from blendjax.analysis import metrics
from blendjax.analysis.evaluation import Answers
from blendjax.data.examples import Examples
from blendjax.data.splits import fingerprints
from blendjax.errors import InputError
from blendjax.storage import atomic

FILE = "scores.npz"


@dataclass(frozen=True)
class Scorecard:
    labels: Shaped[np.ndarray, " classes"]
    multilabel: bool
    truth: Bool[np.ndarray, "rows classes"]
    predicted: Bool[np.ndarray, "rows classes"]
    """By the first seed."""
    correct: Bool[np.ndarray, "seeds rows"]
    rows: UInt64[np.ndarray, " rows"]
    lines: Shaped[np.ndarray, " rows"]
    trained_on: Bool[np.ndarray, " rows"]
    """Scored rows whose text the scoring fit had been trained on."""
    training_rows: UInt64[np.ndarray, " trained"]
    """Of the saved model. Empty if they are not known."""

    def save(self, folder: Path) -> None:
        arrays = {field.name: getattr(self, field.name) for field in fields(self)}
        with atomic(folder / FILE) as draft:
            np.savez_compressed(draft, **arrays)


def score(
    examples: Examples, right: Answers, seeds: np.ndarray, training_rows: np.ndarray, held_out: bool = False
) -> Scorecard:
    """`seeds` holds each seed's probabilities. With `held_out`, they are from fits that left the rows out."""
    rows = fingerprints(examples)
    return Scorecard(
        labels=np.array(right.labels),
        multilabel=right.multilabel,
        truth=right.truth,
        predicted=metrics.decide(right.widen(seeds[0]), right.multilabel),
        correct=right.correct(seeds),
        rows=rows,
        lines=np.array(examples.lines),
        trained_on=np.isin(rows, training_rows) & (not held_out),
        training_rows=np.unique(training_rows),
    )


def load(run: Path) -> Scorecard:
    path = run / FILE
    if not path.is_file():
        raise InputError(
            f"{run} is not the folder of a finished run: it has no {FILE}. "
            "Give a run folder, or score model files on labelled rows with --test FILE."
        )
    try:
        with path.open("rb") as file, np.load(file) as arrays:
            return Scorecard(**{field.name: arrays[field.name][()] for field in fields(Scorecard)})
    except (ValueError, KeyError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"{path} is damaged. Give the run's model.bjx in place of its folder.") from error


def training_rows(model: Path) -> UInt64[np.ndarray, " trained"]:
    """What a run's model was trained on. A model file holds no trace of that, so it gives nothing."""
    return load(model).training_rows if (model / FILE).is_file() else np.empty(0, np.uint64)
