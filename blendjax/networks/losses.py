"""Cross-entropy for each row: of its label, of its several labels, or of all its words."""

import numpy as np
import optax
from jaxtyping import Array, Float


def losses(logits: Array, targets: Array | np.ndarray, multilabel: bool) -> Float[Array, " rows"]:
    if multilabel:
        return optax.sigmoid_binary_cross_entropy(logits, targets).sum(axis=1)
    return optax.softmax_cross_entropy(logits, targets).reshape(len(logits), -1).sum(axis=1)
