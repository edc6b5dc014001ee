"""Scaling networks' logits so that, added to the prior, they give honest probabilities on held-out rows."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Float
from scipy import optimize, special

LEAST, MOST = 0.05, 20.0
"""Bounds on a network's factor. A network that is kept always has some say."""


class Calibration(NamedTuple):
    factors: Float[np.ndarray, " networks"]
    loss: float


def probabilities(logits: np.ndarray, multilabel: bool) -> np.ndarray:
    return special.expit(logits) if multilabel else special.softmax(logits, axis=-1)


def calibrate(
    logits: Sequence[Float[np.ndarray, "rows classes"]],
    prior: Float[np.ndarray, " classes"],
    truth: Float[np.ndarray, "rows classes"],
    weights: Float[np.ndarray, " rows"],
    multilabel: bool,
) -> Calibration:
    """Minimise the log loss. As in Platt's method, an imagined row of doubt rules out certainty."""
    parts = np.asarray(logits, np.float64)
    if not np.isfinite(parts).all():
        return Calibration(np.ones(len(parts)), np.inf)
    doubt = 1 / (len(truth) + 1)
    targets = (1 - doubt) * truth + doubt * probabilities(prior, multilabel)
    shares = weights / weights.sum()

    def objective(factors: np.ndarray) -> tuple[float, np.ndarray]:
        z = prior + np.einsum("n,nrc->rc", factors, parts)
        if multilabel:
            losses, fitted = (np.logaddexp(0, z) - targets * z).sum(axis=1), special.expit(z)
        else:
            logs = special.log_softmax(z, axis=1)
            losses, fitted = -(targets * logs).sum(axis=1), np.exp(logs)
        return shares @ losses, np.einsum("nrc,rc->n", parts, (fitted - targets) * shares[:, None])

    start = np.full(len(parts), 1 / len(parts))
    best = optimize.minimize(objective, start, jac=True, bounds=[(LEAST, MOST)] * len(parts), tol=1e-7)
    return Calibration(best.x, float(best.fun))
