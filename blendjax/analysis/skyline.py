"""The systems that no other beats on every count at once."""

from collections import Counter
from collections.abc import Hashable, Sequence

import numpy as np
from jaxtyping import Bool, Float

Costs = Float[np.ndarray, "rows measures"]
"""Lower is better, so a measure to maximise comes negated. NaN is a missing value."""


def undominated(costs: Costs) -> Bool[np.ndarray, " rows"]:
    """A row is dominated by one that is nowhere worse and somewhere better, so tied rows stay together.

    A row with a missing value is not on the skyline and dominates nothing.
    """
    kept = np.zeros(len(costs), bool)
    order = np.lexsort(costs.T)
    remaining = order[~np.isnan(costs[order]).any(axis=1)]
    if costs.shape[1] == 2:
        # Sorted by the second measure, a row is dominated by any earlier one that is better in the first.
        remaining = remaining[costs[remaining, 0] <= np.minimum.accumulate(costs[remaining, 0])]
    # In lexical order nothing can dominate the first remaining row.
    while len(remaining):
        rest, first = costs[remaining], costs[remaining[0]]
        kept[remaining[(rest == first).all(axis=1)]] = True
        remaining = remaining[(rest < first).any(axis=1)]
    return kept


def by_group(costs: Costs, groups: Sequence[Hashable]) -> Bool[np.ndarray, " rows"]:
    """Each group's own skyline."""
    kept = np.zeros(len(costs), bool)
    for rows in members(groups).values():
        kept[rows] = undominated(costs[rows])
    return kept


def best(costs: Costs, groups: Sequence[Hashable], measure: int) -> Bool[np.ndarray, " rows"]:
    """In each group, the undominated rows that do best on one measure."""
    kept = by_group(costs, groups)
    for rows in members(groups).values():
        kept[rows] &= costs[rows, measure] == np.min(costs[rows, measure], where=kept[rows], initial=np.inf)
    return kept


def counts(
    names: Sequence[str], groups: Sequence[Hashable], kept: Bool[np.ndarray, " rows"]
) -> dict[str, int]:
    """For each system, the number of groups in which it is kept; the most frequent first."""
    wins = {(name, group) for name, group, keep in zip(names, groups, kept, strict=True) if keep}
    tally = Counter(dict.fromkeys(names, 0))
    tally.update(name for name, _ in wins)
    return dict(tally.most_common())


def members(groups: Sequence[Hashable]) -> dict[Hashable, list[int]]:
    rows: dict[Hashable, list[int]] = {}
    for row, group in enumerate(groups):
        rows.setdefault(group, []).append(row)
    return rows
