"""What a trial found."""

from typing import Any, NamedTuple

import numpy as np
from jaxtyping import Bool

from blendjax.analysis.cartography import REGIONS

SCORES = ("accuracy", "macro_f1", "mcc", "ece", "log_loss", *REGIONS)
COSTS = (
    *("epochs", "model_bytes", "stack_parameters", "stack_flops_per_token"),
    *("training_seconds", "training_joules", "seconds_per_1000_texts", "validation_seconds", "table_seconds"),
)
COLUMNS = (
    "seed",
    "status",
    *SCORES,
    *COSTS,
    "energy_basis",
    "network",
    "scored_on",
    "scored_rows",
    "message",
)


class Result(NamedTuple):
    runs: list[dict[str, Any]]
    """Some of `COLUMNS` for each seed. Only one whose status is "ok" has figures."""
    correct: Bool[np.ndarray, "sound rows"]
    """For each of those, which scored rows it got right."""

    @property
    def sound(self) -> list[dict[str, Any]]:
        return [run for run in self.runs if run["status"] == "ok"]


def without_figures(seeds: range, status: str, message: str) -> Result:
    runs = [{"seed": seed, "status": status, "message": message} for seed in seeds]
    return Result(runs, np.empty((0, 0), bool))
