"""A skyline question put to a table of results: which columns, in which groups, within what budget."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from jaxtyping import Bool, Float

from blendjax.analysis import skyline
from blendjax.analysis.quantities import quantity
from blendjax.analysis.results import Results
from blendjax.data.output import some
from blendjax.errors import InputError


@dataclass(frozen=True)
class Tradeoff:
    measures: list[str]
    """Those to minimise, then those to maximise."""
    values: Float[np.ndarray, "rows measures"]
    names: list[str]
    groups: list[str]
    undominated: Bool[np.ndarray, " rows"]
    chosen: Bool[np.ndarray, " rows"]
    """With a budget, each group's best within it; otherwise the undominated rows."""
    incomplete: Bool[np.ndarray, " rows"]

    @property
    def counts(self) -> dict[str, int]:
        return skyline.counts(self.names, self.groups, self.chosen)


def weigh(
    results: Results,
    minimize: Sequence[str],
    maximize: Sequence[str],
    *,
    by: Sequence[str] = (),
    budget: Sequence[str] = (),
    name: str | None = None,
    decimal: str | None = None,
) -> Tradeoff:
    """Each entry of `budget` is COLUMN=LIMIT: a floor for a column to maximise, and otherwise a ceiling."""
    measures = [*minimize, *maximize]
    columns = [results.find(measure) for measure in measures]
    if len(set(columns)) < max(len(columns), 2):
        raise InputError(
            "A skyline needs two or more different columns, each named once, "
            "as in --minimize memory --maximize accuracy."
        )
    values = np.column_stack([results.numbers(measure, decimal) for measure in measures])
    incomplete = np.isnan(values).any(axis=1)
    if incomplete.all():
        raise InputError(
            f"{results.source} has no row with all of {', '.join(measures)}. Choose other columns."
        )
    costs = values * np.repeat([1, -1], [len(minimize), len(maximize)])
    groups = results.groups(by)
    chosen = undominated = skyline.by_group(costs, groups)
    if budget:
        limits = [_limit(entry) for entry in budget]
        for column, limit in limits:
            amounts = results.numbers(column, decimal)
            within = (
                amounts >= limit if results.find(column) in columns[len(minimize) :] else amounts <= limit
            )
            costs[~within] = np.nan
        limited = {results.find(column) for column, _ in limits}
        # The goal is the first column that the budget leaves free, and one to maximise if possible.
        goal = min(range(len(columns)), key=lambda index: (columns[index] in limited, index < len(minimize)))
        chosen = skyline.best(costs, groups, goal)
    name = name or results.name_column([*measures, *by])
    names = results.texts(name) if name else [str(row + 1) for row in range(len(costs))]
    titles = [results.header[column] for column in columns]
    return Tradeoff(titles, values, names, groups, undominated, chosen, incomplete)


def notes(results: Results, weighed: Tradeoff) -> list[str]:
    """What the chosen rows alone do not show."""
    said, groups = [], set(weighed.groups)
    if results.ends_in_summary:
        said.append(f"{results.places[-1]}, was taken for a system. Remove it if it sums up the others.")
    if lacking := [results.places[row] for row in np.flatnonzero(weighed.incomplete)]:
        said.append(f"Left out for a missing value: {some(lacking, 5)}.")
    possible, met = (
        {weighed.groups[row] for row in np.flatnonzero(rows)}
        for rows in (weighed.undominated, weighed.chosen)
    )
    if unmet := possible - met:
        where = f" for {some(sorted(unmet))}" * (len(groups) > 1)
        said.append(f"No row is within the budget{where}. Limits take units as cells do: 95% is 0.95.")
    if len(groups) > 1 and weighed.chosen.any():
        tally = some([f"{name} {count}" for name, count in weighed.counts.items() if count], 20)
        said.append(f"The groups are {some(sorted(groups))}. Times kept: {tally}.")
    return said


def _limit(entry: str) -> tuple[str, float]:
    column, _, amount = entry.rpartition("=")
    limit = quantity(amount)
    if not column or limit is None or math.isnan(limit):
        raise InputError(
            f"--budget takes COLUMN=LIMIT, such as model_bytes=2MB or memory=1.5e5, not {entry!r}."
        )
    return column, limit
