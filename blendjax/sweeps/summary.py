"""Trials summed up: for each cell, and for each level of an axis."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np

from blendjax.analysis.cartography import REGIONS
from blendjax.analysis.intervals import Outcomes, interval
from blendjax.analysis.paired import difference
from blendjax.analysis.skyline import members
from blendjax.sweeps.grid import Cell
from blendjax.sweeps.plan import Trial
from blendjax.sweeps.result import COSTS, SCORES, Result

Row = dict[str, Any]

ACCURACY = ("accuracy", "low", "high", "std", "best")
CELL_COLUMNS = ("runs", "diverged", "failed", *ACCURACY, "draw_std", *SCORES[1:], *COSTS, "energy_basis")
EFFECT_COLUMNS = (
    *("data", "axis", "level", "cells", "runs", *ACCURACY),
    *("against", "difference", "difference_low", "difference_high", "p_value", "verdict", *REGIONS),
)


@dataclass(frozen=True)
class Tally:
    """One cell's results, by draw."""

    cell: Cell
    data: str
    results: list[Result]

    @property
    def runs(self) -> list[Row]:
        return [run for result in self.results for run in result.runs]

    @property
    def sound(self) -> list[Row]:
        return [run for result in self.results for run in result.sound]

    @property
    def whole(self) -> bool:
        return len(self.sound) == len(self.runs)

    @property
    def outcomes(self) -> Outcomes:
        """Seeds that share a draw are not independent, so the repeats are the draws if there are several."""
        draws = [result.correct for result in self.results if result.sound]
        return np.array([draw.mean(axis=0) for draw in draws]) if len(draws) > 1 else draws[0].astype(float)


def tallies(trials: Sequence[Trial], results: Mapping[str, Result]) -> list[Tally]:
    cells = members([tuple(trial.cell.levels.values()) for trial in trials]).values()
    return [
        Tally(trials[own[0]].cell, trials[own[0]].data, [results[trials[index].key] for index in own])
        for own in cells
    ]


def of_cell(tally: Tally) -> Row:
    statuses, sound = [run["status"] for run in tally.runs], tally.sound
    counts = {"runs": len(sound), "diverged": statuses.count("diverged"), "failed": statuses.count("failed")}
    if not sound:
        return counts
    draws = [result.correct.mean() for result in tally.results if result.sound]
    bases = {run["energy_basis"] for run in sound}
    return (
        counts
        | _means(sound, (*SCORES[1:], *COSTS))
        | _accuracy([tally], tally.outcomes)
        | {"draw_std": _std(draws), "energy_basis": bases.pop() if len(bases) == 1 else "partly estimated"}
    )


def effects(found: Sequence[Tally], axes: Sequence[str]) -> list[Row]:
    """Each level, averaged over the other axes, and tested against its axis's first on the same rows."""
    rows = []
    for data, own in members([tally.data for tally in found]).items():
        for axis in axes:
            levels = _balanced([found[index] for index in own if found[index].whole], axis)
            outcomes = {
                name: np.mean([each.outcomes for each in cells], axis=0) for name, cells in levels.items()
            }
            first = next(iter(levels), "")
            for name, cells in levels.items():
                runs = [run for each in cells for run in each.sound]
                row = {"data": data, "axis": axis, "level": name, "cells": len(cells), "runs": len(runs)}
                row |= _accuracy(cells, outcomes[name]) | _means(runs, REGIONS)
                rows.append(row | (_gain(outcomes[name], outcomes[first], first) if name != first else {}))
    return rows


def _balanced(found: Sequence[Tally], axis: str) -> dict[str, list[Tally]]:
    """Each level's cells, at those places on the other axes where every level has one."""
    levels: dict[str, dict[tuple[str, ...], Tally]] = {}
    for tally in found:
        others = tuple(level for name, level in tally.cell.levels.items() if name != axis)
        levels.setdefault(tally.cell.levels[axis], {})[others] = tally
    places = dict.fromkeys(chain(*levels.values()))
    common = [place for place in places if all(place in cells for cells in levels.values())]
    if len(levels) < 2 or not common:
        return {}
    return {name: [cells[place] for place in common] for name, cells in levels.items()}


def _accuracy(cells: Sequence[Tally], outcomes: Outcomes) -> Row:
    """`std` and `best` are taken within each cell, so that they do not grow with the other axes."""
    each = [[run["accuracy"] for run in tally.sound] for tally in cells]
    spreads = [_std(values) or 0.0 for values in each]
    low, high = interval(outcomes)
    return {
        "accuracy": float(outcomes.mean()),
        "low": low,
        "high": high,
        "std": float(np.mean(spreads)) if len(each[0]) > 1 else None,
        "best": float(np.mean([max(values) for values in each])),
    }


def _gain(ours: Outcomes, theirs: Outcomes, name: str) -> Row:
    found = difference(ours, theirs)
    return {
        "against": name,
        "difference": found.mean,
        "difference_low": found.interval[0],
        "difference_high": found.interval[1],
        "p_value": found.p_value,
        "verdict": found.verdict,
    }


def _means(runs: Sequence[Row], names: Sequence[str]) -> Row:
    columns = {name: [run[name] for run in runs if name in run] for name in names}
    return {name: float(np.mean(values)) for name, values in columns.items() if values}


def _std(values: Sequence[float]) -> float | None:
    return float(np.std(values, ddof=1)) if len(values) > 1 else None
