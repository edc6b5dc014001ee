"""Writing the report of a real run, whose rows are repeated for the large input."""

import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib import pyplot
from sklearn import calibration, metrics

from benchmarks.common import labels
from benchmarks.wide.case import in_python
from blendjax.analysis.energy import Meter
from blendjax.analysis.record import Dynamics
from blendjax.recipes import configure
from blendjax.report.run import write
from blendjax.runs.classifying import observe, posed
from blendjax.runs.inputs import read_inputs
from blendjax.training.checkpoints import Checkpoints
from blendjax.training.trainer import Trainer


def cases(inputs):
    config = configure({"file": inputs.table("messages", 500)})
    files = read_inputs(config)
    _, record = observe(config, files, posed(config, files), Trainer(Checkpoints()), Meter())
    for times in (1, 200):
        larger = _repeated(record, times)
        ours, theirs = partial(_in_new_folder, write, larger), partial(_in_new_folder, _plain_report, larger)
        yield in_python("report", f"{500 * times:,} rows", ours, "scikit-learn, pandas", theirs)


def _repeated(record, times):
    rows = np.tile(np.arange(len(record.train)), times)
    return replace(
        record,
        train=record.train.take(rows.tolist()),
        scored=record.scored.take(rows.tolist()),
        probabilities=record.probabilities[:, rows],
        baselines={name: each[rows] for name, each in record.baselines.items()},
        dynamics=Dynamics(record.dynamics.gold[..., rows], record.dynamics.correct[..., rows]),
        out_of_fold=record.out_of_fold[rows],
    )


def _in_new_folder(work, record):
    with tempfile.TemporaryDirectory() as folder:
        work(record, Path(folder))


def _plain_report(record, folder):
    """Scores for each seed and baseline, five plots and the sheet of rows; no page or TensorBoard."""
    truth, first = record.scored.truth(record.classes).argmax(axis=1), record.probabilities[0]
    for probabilities in (*record.probabilities, *record.baselines.values()):
        metrics.classification_report(truth, probabilities.argmax(axis=1), zero_division=0)
        metrics.matthews_corrcoef(truth, probabilities.argmax(axis=1))
        metrics.log_loss(truth, probabilities)
    gold = record.dynamics.gold.astype(float)
    columns = {"confidence": gold.mean(axis=(0, 1)), "variability": gold.std(axis=1).mean(axis=0)}
    rows = pd.DataFrame({"text": record.train.texts, "label": labels(record.train), **columns})
    rows.sort_values("confidence").to_csv(folder / "rows.csv")
    metrics.ConfusionMatrixDisplay.from_predictions(truth, first.argmax(axis=1))
    calibration.CalibrationDisplay.from_predictions(truth, first[:, 1])
    rows.head(2000).plot.scatter("variability", "confidence")
    pd.DataFrame((record.probabilities.argmax(axis=2) == truth).mean(axis=1)).plot.bar()
    pd.DataFrame(next(iter(record.curves.values())).T).plot()
    for number in pyplot.get_fignums():
        pyplot.figure(number).savefig(folder / f"{number}.svg")
    pyplot.close("all")
