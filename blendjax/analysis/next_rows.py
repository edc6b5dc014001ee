"""Which unlabelled rows are most worth labelling."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence

import numpy as np
from jaxtyping import Float

from blendjax.analysis.metrics import Probabilities


def margins(probabilities: Probabilities, multilabel: bool = False) -> Float[np.ndarray, " rows"]:
    """The lead of the best answer over the second best."""
    if multilabel:
        return np.abs(2 * probabilities - 1).min(axis=1)
    second, first = np.partition(probabilities, -2, axis=1)[:, -2:].T
    return first - second


def next_rows(
    probabilities: Probabilities,
    keys: Sequence[Hashable],
    labelled: Iterable[Hashable] = (),
    count: int = 200,
    multilabel: bool = False,
) -> list[int]:
    """The rows of smallest margin, taken from each predicted class in turn so that none crowds out the rest.

    Rows with equal `keys` are one text, which is offered once, and never if it is among `labelled`.
    """
    about = np.abs(probabilities - 0.5).argmin(axis=1) if multilabel else probabilities.argmax(axis=1)
    seen, taken, turns = set(labelled), Counter[int](), {}
    for row in np.argsort(margins(probabilities, multilabel), kind="stable").tolist():
        if keys[row] not in seen:
            seen.add(keys[row])
            turns[row] = taken[about[row]]
            taken[about[row]] += 1
    return sorted(turns, key=turns.__getitem__)[:count]
