"""Whether one system beats another on the same rows."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import stdtr, stdtrit

from blendjax.analysis.intervals import LEVEL, Outcomes, freedom, repeat_variance


@dataclass(frozen=True)
class Difference:
    mean: float
    """Our accuracy minus theirs."""
    interval: tuple[float, float]
    p_value: float
    verdict: Literal["better than", "no better than", "worse than"]


def difference(ours: Outcomes, theirs: Outcomes) -> Difference:
    """McNemar's test with continuity correction, extended by each side's variance over its repeats.

    The interval comes from the same statistic, so it excludes 0 exactly when the verdict takes a side.
    """
    gains = ours.mean(axis=0) - theirs.mean(axis=0)
    mean, correction = float(gains.mean()), 1 / len(gains)
    parts = [(repeat_variance(side), len(side)) for side in (ours, theirs)]
    variance = float(gains @ gains) / len(gains) ** 2 + sum(part for part, _ in parts)
    degrees, error = freedom(variance, *parts), np.sqrt(variance)
    half = float(stdtrit(degrees, (1 + LEVEL) / 2) * error) + correction
    excess = abs(mean) - correction
    p_value = float(2 * stdtr(degrees, -excess / error)) if excess > 0 else 1.0
    low, high = max(mean - half, -1.0), min(mean + half, 1.0)
    return Difference(
        mean,
        (low, high),
        p_value,
        "better than" if low > 0 else "worse than" if high < 0 else "no better than",
    )
