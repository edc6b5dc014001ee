"""How much a score owes to the seed, to the draw of training rows, and to the test rows."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from jaxtyping import Bool

from blendjax.analysis.intervals import Outcomes, interval, row_variance


@dataclass(frozen=True)
class Spread:
    """Accuracy over repeats."""

    mean: float
    std: float | None
    """Sample standard deviation of the repeats; None for a single one."""
    interval: tuple[float, float]
    row_error: float
    """Standard error that the number of rows alone leaves."""
    each: list[float]


@dataclass(frozen=True)
class Draws:
    accuracy: Spread
    """Each draw is the mean of its seeds."""
    seed_std: float | None
    """Between seeds that share a draw."""
    draw_std: float | None
    """Between draws, less what their seeds explain. Both are None with one seed, which cannot part them."""


def spread(outcomes: Outcomes) -> Spread:
    each = outcomes.mean(axis=1)
    std = float(each.std(ddof=1)) if len(each) > 1 else None
    return Spread(float(each.mean()), std, interval(outcomes), row_variance(outcomes) ** 0.5, each.tolist())


def over_draws(correct: Bool[np.ndarray, "draws seeds rows"]) -> Draws:
    """A one-way analysis of variance, with seeds nested in draws."""
    draws, seeds, _ = correct.shape
    overall = spread(correct.mean(axis=1))
    if min(draws, seeds) < 2:
        return Draws(overall, None, None)
    accuracy = correct.mean(axis=2)
    within = float(accuracy.var(axis=1, ddof=1).mean())
    between = float(accuracy.mean(axis=1).var(ddof=1))
    return Draws(overall, within**0.5, max(between - within / seeds, 0.0) ** 0.5)


def disagreement(decisions: Iterable[Bool[np.ndarray, "rows classes"]]) -> float | None:
    """The share of rows on which two seeds predict differently, averaged over all pairs of seeds."""
    packed = np.array([np.packbits(seed, axis=1) for seed in decisions])
    seeds, rows, width = packed.shape
    if seeds < 2:
        return None
    # Sorting a row's answers brings equal ones together, which spares a pass per pair of seeds.
    answers = np.sort(packed.view(f"S{width}")[..., 0], axis=0)
    earlier_equals, agreeing = np.zeros(rows, int), 0
    for repeated in answers[1:] == answers[:-1]:
        earlier_equals = (earlier_equals + 1) * repeated
        agreeing += int(earlier_equals.sum())
    return 1 - agreeing / (rows * seeds * (seeds - 1) / 2)
