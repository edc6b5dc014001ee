"""A sweep's trials: each cell checked against its files, and given the rows of every draw."""

import logging
from dataclasses import dataclass, replace
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

import numpy as np

from blendjax.config import Blend, Config, Network, Schedule
from blendjax.data import splits
from blendjax.data.examples import Examples
from blendjax.data.toml_files import located
from blendjax.embedding import hub
from blendjax.embedding.cache import digest
from blendjax.embedding.checkpoint import read_architecture
from blendjax.errors import InputError
from blendjax.runs.identity import anchored, of_rows, of_vectors
from blendjax.runs.inputs import Inputs, read_inputs
from blendjax.sweeps.grid import PATHS, Cell, Sweep
from blendjax.training import pipeline
from blendjax.training.problem import Problem, pose

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Draw:
    """All the rows that a worker needs."""

    train: Examples
    unlabelled: Examples | None
    dev: Examples | None
    test: Examples | None
    classes: tuple[str, ...]
    set_aside: bool

    def posed(self, schedule: Schedule) -> Problem:
        return pose(self.train, schedule, self.unlabelled, self.dev, self.test, self.classes)


@dataclass(frozen=True)
class Trial:
    """One cell on one draw, with all its seeds: the unit that is sent out, stored and resumed."""

    cell: Cell
    data: str
    """A name that trials share if, and only if, they are scored on the same rows."""
    number: int
    draw: Draw
    config: Config
    key: str
    """A hash of all that its results depend on."""


class _Source(NamedTuple):
    """The settings that decide a cell's rows."""

    config: Config
    dev_rows: int | None
    test_rows: int | None


def plan(sweep: Sweep) -> list[Trial]:
    # Thousands of cells share a few files, each of which is read and hashed once.
    draws_of, revision, contents, tell = (
        cache(_draws),
        cache(hub.revision),
        cache(of_vectors),
        cache(log.info),
    )

    @cache
    def first_problem(source: _Source, hints: bool) -> Problem:
        return draws_of(*source)[0][0].posed(replace(source.config.schedule, label_hints=hints))

    @cache
    def settled(source: _Source, hints: bool, blend: Blend, network: Network) -> Blend:
        blend, notes = pipeline.settle(first_problem(source, hints), Config(blend=blend, network=network))
        for note in notes:
            tell("%s", note)
        return blend

    names: dict[str, str] = {}
    trials = []
    for cell in sweep.cells:
        with located(f"{sweep.source}: cell {cell.name}"):
            config = anchored(cell.config)
            reading = Config(config.file, data=config.data, reading=config.reading)
            reading = replace(reading, schedule=Schedule(seed=config.schedule.seed))
            source = _Source(reading, cell.dev_rows, cell.test_rows)
            draws, blend = draws_of(*source), config.blend
            if cell.baseline:
                read_architecture(blend.teacher[0])
            else:
                blend = settled(source, config.schedule.label_hints, blend, config.network)
            files = [*map(revision, blend.teacher), *map(contents, (blend.static, blend.sent2vec))]
        config = replace(config, blend=blend)
        # Contents stand for paths, and more draws leave the earlier ones as they are.
        settings = [item for item in config.flat().items() if item[0] not in (*PATHS, "draws", "task")]
        settings += [("baseline", cell.baseline)] if cell.baseline else []
        data = _data_name(names, draws[0][2], config.file)
        trials += [
            Trial(cell, data, number, draw, config, digest([settings, files, rows, version("blendjax")]))
            for number, (draw, rows, _) in enumerate(draws)
        ]
    return trials


def _draws(config: Config, dev_rows: int | None, test_rows: int | None) -> list[tuple[Draw, str, str]]:
    """Each draw, with a hash of all its rows and one of its scored rows."""
    inputs = read_inputs(config)
    for note in inputs.notes:
        log.info("%s", note)
    test = inputs.test
    if (dev_rows or test_rows) and not test:
        raise InputError("dev_rows and test_rows need rows to score on. Set test, or several draws.")
    if test and test_rows:
        test = test.take(splits.draw(test, test_rows, config.schedule.seed).tolist())
    found = []
    for number in range(config.data.draws):
        train = inputs.drawn(config, number)
        dev = _further(inputs, config, number, train, dev_rows) if dev_rows else inputs.dev
        draw = Draw(train, inputs.unlabelled, dev, test, inputs.train.classes, inputs.set_aside)
        hashes = [*map(of_rows, (train, draw.unlabelled, dev, test)), draw.classes]
        found.append((draw, digest(hashes), of_rows(test or dev or train)))
    return found


def _further(inputs: Inputs, config: Config, number: int, train: Examples, count: int) -> Examples:
    """The rows that a larger draw adds to `train`, less those that share a text or a group with it."""
    if len(train) + count > len(inputs.train):
        raise InputError(
            f"dev_rows is {count:,}, but samples leaves {len(inputs.train) - len(train):,} rows. Lower one."
        )
    larger = inputs.drawn(replace(config, data=replace(config.data, samples=len(train) + count)), number)
    tied = np.isin(splits.fingerprints(larger), splits.fingerprints(train))
    if larger.groups and train.groups:
        tied |= np.isin(larger.groups, list(filter(None, train.groups)))
    if tied.all():
        raise InputError("Duplicates and groups tie all dev_rows to the training rows. Remove dev_rows.")
    return larger.take(np.flatnonzero(~tied).tolist())


def _data_name(names: dict[str, str], scored: str, file: str | None) -> str:
    name = Path(file or "example").name
    return names.setdefault(scored, f"{name} ({len(names) + 1})" if name in names.values() else name)
