"""Data maps: how each training row was learned, and which labels look wrong."""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Float, Shaped

from blendjax.analysis.metrics import Probabilities, Truth, correct, given
from blendjax.analysis.record import Dynamics

REGIONS = ("easy", "ambiguous", "hard")
AMBIGUOUS_VARIABILITY = 0.2
EASY_CONFIDENCE = 0.5


@dataclass(frozen=True)
class DataMap:
    confidence: Float[np.ndarray, " rows"]
    """Mean probability of the given label."""
    variability: Float[np.ndarray, " rows"]
    """Its population standard deviation over epochs, averaged over seeds."""
    correctness: Float[np.ndarray, " rows"]
    """Share of epochs and seeds that predicted the given label."""
    region: Shaped[np.ndarray, " rows"]
    doubt: Float[np.ndarray, " rows"]
    """From 0 to 1: a rank of how wrong the given label looks, not a probability."""

    @property
    def shares(self) -> dict[str, float]:
        return {region: float(np.mean(self.region == region)) for region in REGIONS}

    @property
    def order(self) -> np.ndarray:
        """Rows, with the likeliest wrong label first."""
        return np.argsort(-self.doubt, kind="stable")


def trace(truth: Truth, probabilities: Probabilities, multilabel: bool) -> Float[np.ndarray, "rows 2"]:
    """One epoch's look at each row: its label's probability, and whether that leads."""
    truth, probabilities = (array.reshape(-1, array.shape[-1]) for array in (truth, probabilities))
    gold = given(truth, probabilities, multilabel).min(axis=1)
    return np.column_stack([gold, correct(truth, probabilities, multilabel)])


def data_map(
    dynamics: Dynamics, truth: Truth, out_of_fold: Probabilities | None, multilabel: bool = False
) -> DataMap:
    confidence = dynamics.gold.mean(axis=(0, 1), dtype=np.float64)
    variability = np.mean([seed.std(axis=0, dtype=np.float64) for seed in dynamics.gold], axis=0)
    steady = np.where(confidence >= EASY_CONFIDENCE, "easy", "hard")
    region = np.where(variability >= AMBIGUOUS_VARIABILITY, "ambiguous", steady)
    belief = confidence
    if out_of_fold is not None:
        # A fit can memorise a wrong label; a member that never saw the row cannot.
        belief = (confidence + given(truth, out_of_fold, multilabel).min(axis=1)) / 2
    return DataMap(confidence, variability, dynamics.correct.mean(axis=(0, 1)), region, 1 - belief)
