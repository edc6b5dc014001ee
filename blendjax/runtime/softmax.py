"""Probabilities from logits, without SciPy, which the smallest install lacks."""

import numpy as np


def softmax(logits: np.ndarray) -> np.ndarray:
    logits = logits.astype(float)
    # With few classes, `max` and `sum` along rows are several times slower than these.
    odds = np.exp(logits - logits[np.arange(len(logits)), logits.argmax(axis=1), None])
    return odds / np.einsum("rc->r", odds)[:, None]
