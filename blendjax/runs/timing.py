"""How fast a trained model predicts, and on how much energy."""

import time
from collections.abc import Callable

from blendjax.analysis.energy import Meter

PREDICTIONS = "1,000 predictions"


def rate(predict: Callable[[], int], meter: Meter) -> float:
    """Predictions a second over at least a tenth of a second. `predict` returns how many it made."""
    rows = 0
    with meter.phase(PREDICTIONS):
        started = time.perf_counter()
        while (seconds := time.perf_counter() - started) < 0.1:
            rows += predict()
    meter.phases[PREDICTIONS] = meter.phases[PREDICTIONS].scaled(1000 / rows)
    return rows / seconds
