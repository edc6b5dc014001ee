"""How far a mean accuracy could move with other test rows and other repeats (seeds, or draws of the data)."""

import numpy as np
from jaxtyping import Shaped
from scipy.special import stdtrit

Outcomes = Shaped[np.ndarray, "repeats rows"]
"""Whether each repeat got each row right, or the share of its seeds that did."""

LEVEL = 0.95
_AS_GOOD_AS_NORMAL = 1e9


def interval(outcomes: Outcomes) -> tuple[float, float]:
    """The 95% interval of the expected accuracy.

    Rows and repeats are crossed random effects. Their joint variance sets the effective number of rows in
    Wilson's interval, which stays inside [0, 1] and is exactly Wilson's for one repeat.
    """
    rows = outcomes.shape[1]
    mean = float(outcomes.mean())
    from_repeats = repeat_variance(outcomes)
    variance = row_variance(outcomes) + from_repeats
    # A handful of rows can agree by chance; no number of repeats makes them worth more than the cells seen.
    effective = min(mean * (1 - mean) / variance, outcomes.size) if variance > 0 else rows
    quantile = stdtrit(freedom(variance, (from_repeats, len(outcomes))), (1 + LEVEL) / 2)
    pull = quantile**2 / effective
    centre = (mean + pull / 2) / (1 + pull)
    half = np.sqrt(pull * mean * (1 - mean) + pull**2 / 4) / (1 + pull)
    return max(float(centre - half), 0.0), min(float(centre + half), 1.0)


def row_variance(outcomes: Outcomes) -> float:
    """Variance of the mean that comes from having only these rows."""
    return float(outcomes.mean(axis=0).var() / outcomes.shape[1])


def repeat_variance(outcomes: Outcomes) -> float:
    """Variance of the mean that comes from some repeats being better throughout, beyond row-by-row luck."""
    repeats, rows = outcomes.shape
    if repeats < 2 or rows < 2:
        return 0.0
    between = outcomes.mean(axis=1).var(ddof=1)
    row_means = outcomes.mean(axis=0)
    luck = sum((repeat - row_means).var(ddof=1) for repeat in outcomes) / (repeats - 1)
    return max(float(between - luck / rows), 0.0) / repeats


def freedom(variance: float, *parts: tuple[float, int]) -> float:
    """Satterthwaite's degrees of freedom, given the parts of `variance` that rest on few repeats."""
    doubt = sum(part**2 / (repeats - 1) for part, repeats in parts if part > 0)
    return min(variance**2 / doubt, _AS_GOOD_AS_NORMAL) if doubt else _AS_GOOD_AS_NORMAL
