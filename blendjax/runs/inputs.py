"""A run's files, read and checked against each other."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from blendjax.config import Config
from blendjax.data import splits
from blendjax.data.checks import check_scorable, check_trainable, findings
from blendjax.data.examples import Examples
from blendjax.data.named import NAMED
from blendjax.data.reader import EXAMPLE, read
from blendjax.errors import InputError


@dataclass(frozen=True)
class Inputs:
    train: Examples
    """The training rows, or the rows that they are drawn from."""
    unlabelled: Examples | None
    dev: Examples | None
    test: Examples | None
    set_aside: bool
    """Whether `test` was cut from the training file."""
    notes: list[str]

    def drawn(self, config: Config, number: int) -> Examples:
        size = config.data.samples
        if size is None:
            return self.train
        rows = self.train.take(splits.draw(self.train, size, config.schedule.seed + number).tolist())
        check_trainable(rows)
        return rows


def is_named(source: str | None) -> bool:
    return source in NAMED and not Path(source).exists()


def read_inputs(config: Config) -> Inputs:
    data = config.data
    dataset = read(config.file or EXAMPLE, config.reading)
    train, notes = dataset.examples, list(dataset.notes)
    if config.file is None:
        train = replace(train, source="the bundled example")
        notes.append(
            "No file was given: these are the bundled example's model-written, model-labelled texts."
        )
    check_trainable(train)

    def other(source: str | None, labelled: bool = True) -> Examples | None:
        if source is None:
            return None
        options = replace(
            config.reading, group_column=None, label_column=config.reading.label_column if labelled else None
        )
        found = read(
            source, options, like=train.layout, classes=train.classes, labelled=labelled, split="test"
        )
        notes.extend(found.notes)
        if not labelled:
            return replace(found.examples, labels=None)
        check_scorable(found.examples, train.classes, train.multilabel, f"a model of {train.source}")
        return replace(found.examples, multilabel=train.multilabel)

    # A named data set comes with rows to score on.
    test = other(data.test or (config.file if is_named(config.file) else None))
    dev, unlabelled = other(data.dev), other(data.unlabelled, labelled=False)
    if dev and test:
        check_apart(dev, test)
    set_aside = data.draws > 1 and not (test or dev)
    if set_aside:
        folds = splits.folds(train, 5, config.schedule.seed)
        held = folds == splits.typical_fold(folds, 5)
        train, test = (train.take(np.flatnonzero(rows).tolist()) for rows in (~held, held))
        notes.append(f"{len(test):,} rows were set aside to score every draw on.")
    if data.samples and not 2 * len(train.classes) <= data.samples <= len(train) - (data.draws > 1):
        raise InputError(
            f"--samples is {data.samples:,}, but {train.source} has {len(train):,} rows to draw from, in "
            f"{len(train.classes):,} classes. Choose fewer than all rows, and at least two for each class."
        )
    inputs = Inputs(train, unlabelled, dev, test, set_aside, notes)
    first = inputs.drawn(config, 0)
    notes += dict.fromkeys([*findings(first, test), *(findings(first, dev) if dev else ())])
    return inputs


def check_apart(dev: Examples, test: Examples) -> None:
    if np.isin(splits.fingerprints(test), splits.fingerprints(dev)).mean() > 0.5:
        raise InputError(
            "--dev and the test rows are mostly the same texts, so they would decide. Drop --dev."
        )
