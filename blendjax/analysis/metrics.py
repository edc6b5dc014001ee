"""Scores of one set of predictions.

`truth` marks each row's labels. A single-label row with no mark has a label that the model never saw: it
counts as wrong, and all such rows form one extra class. With `multilabel`, a label is predicted from a
probability of one half, and a row is correct only if all its labels are.

These equal scikit-learn's, whose import alone would take half of the time that a report may cost.
"""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Bool, Float, Int

Truth = Bool[np.ndarray, "rows classes"]
Probabilities = Float[np.ndarray, "rows classes"]

BINS = 10
SMALLEST_PROBABILITY = 1e-7


@dataclass(frozen=True)
class Scores:
    accuracy: float
    macro_f1: float
    mcc: float
    ece: float
    log_loss: float


@dataclass(frozen=True)
class ClassScores:
    precision: Float[np.ndarray, " classes"]
    recall: Float[np.ndarray, " classes"]
    f1: Float[np.ndarray, " classes"]
    support: Int[np.ndarray, " classes"]


@dataclass(frozen=True)
class Bin:
    confidence: float
    accuracy: float
    count: int


@dataclass(frozen=True)
class Threshold:
    confidence: float
    precision: float
    """Share of the predictions at or above `confidence` that are right."""
    kept: int
    coverage: float
    """Share of all predictions that are kept."""


def scores(truth: Truth, probabilities: Probabilities, multilabel: bool = False) -> Scores:
    measures = (accuracy, macro_f1, mcc, ece, log_loss)
    return Scores(*(measure(truth, probabilities, multilabel) for measure in measures))


def decide(probabilities: Probabilities, multilabel: bool = False) -> Bool[np.ndarray, "rows classes"]:
    if multilabel:
        return probabilities >= 0.5
    return probabilities.argmax(axis=1)[:, None] == np.arange(probabilities.shape[1])


def correct(
    truth: Truth, probabilities: Probabilities, multilabel: bool = False
) -> Bool[np.ndarray, " rows"]:
    if multilabel:
        return np.asarray((decide(probabilities, multilabel) == truth).all(axis=1))
    return truth[np.arange(len(truth)), probabilities.argmax(axis=1)]


def accuracy(truth: Truth, probabilities: Probabilities, multilabel: bool = False) -> float:
    return float(correct(truth, probabilities, multilabel).mean())


def per_class(truth: Truth, probabilities: Probabilities, multilabel: bool = False) -> ClassScores:
    """A score whose denominator is empty is 0."""
    counts = _counts(truth, probabilities, multilabel)
    hits, actual, predicted = (count[: truth.shape[1]] for count in counts)
    f1 = _ratio(2 * hits, actual + predicted)
    return ClassScores(_ratio(hits, predicted), _ratio(hits, actual), f1, actual.astype(int))


def macro_f1(truth: Truth, probabilities: Probabilities, multilabel: bool = False) -> float:
    """The mean F1 of the classes that occur in the truth or in the predictions."""
    hits, actual, predicted = _counts(truth, probabilities, multilabel)
    return float(_ratio(2 * hits, actual + predicted).sum() / max(np.count_nonzero(actual + predicted), 1))


def mcc(truth: Truth, probabilities: Probabilities, multilabel: bool = False) -> float:
    """Matthews correlation: 0 for any constant guess. With `multilabel`, its mean over the labels in use."""
    hits, actual, predicted = _counts(truth, probabilities, multilabel)
    rows = len(truth)
    if multilabel:
        spread = np.sqrt(actual * (rows - actual) * predicted * (rows - predicted))
        each = _ratio(rows * hits - actual * predicted, spread)
        return float(each.sum() / max(np.count_nonzero(actual + predicted), 1))
    spread = np.sqrt((rows**2 - actual @ actual) * (rows**2 - predicted @ predicted))
    return float(_ratio(rows * hits.sum() - actual @ predicted, spread))


def reliability(truth: Truth, probabilities: Probabilities, multilabel: bool = False) -> list[Bin]:
    """Confidence against accuracy in equal-width bins. With `multilabel`, of every yes-or-no decision."""
    if multilabel:
        confidence = np.maximum(probabilities, 1 - probabilities).ravel()
        right = (decide(probabilities, multilabel) == truth).ravel()
    else:
        confidence, right = probabilities.max(axis=1), correct(truth, probabilities)
    bins = np.minimum((confidence * BINS).astype(np.intp), BINS - 1)
    sums = zip(np.bincount(bins, confidence), np.bincount(bins, right), np.bincount(bins), strict=True)
    return [Bin(float(sure / count), float(hits / count), int(count)) for sure, hits, count in sums if count]


def ece(truth: Truth, probabilities: Probabilities, multilabel: bool = False) -> float:
    """Expected calibration error: the mean gap between confidence and accuracy."""
    bins = reliability(truth, probabilities, multilabel)
    gaps = [abs(bin.confidence - bin.accuracy) for bin in bins]
    return float(np.average(gaps, weights=[bin.count for bin in bins]))


def log_loss(truth: Truth, probabilities: Probabilities, multilabel: bool = False) -> float:
    """In nats per row; with `multilabel`, per row and label."""
    floored = np.maximum(given(truth, probabilities, multilabel), SMALLEST_PROBABILITY)
    return float(-np.log(floored).mean(dtype=np.float64))


def given(
    truth: Truth, probabilities: Probabilities, multilabel: bool = False
) -> Float[np.ndarray, "rows decisions"]:
    """The probability of the true answer: one for each row, or with `multilabel` one for each label."""
    if multilabel:
        return np.where(truth, probabilities, 1 - probabilities)
    return np.sum(probabilities, axis=1, where=truth, keepdims=True)


def confusion(truth: Truth, probabilities: Probabilities) -> Int[np.ndarray, "classes classes"]:
    """Counts by true class (rows) and predicted class (columns). Rows with no mark are left out."""
    classes = truth.shape[1]
    rows, actual = np.nonzero(truth)
    cells = actual * classes + probabilities.argmax(axis=1)[rows]
    return np.bincount(cells, minlength=classes**2).reshape(classes, classes)


def threshold(
    truth: Truth, probabilities: Probabilities, precision: float, multilabel: bool = False
) -> Threshold | None:
    """The lowest confidence from which predictions reach `precision`, or None if none does."""
    made = decide(probabilities, multilabel)
    order = np.argsort(-probabilities[made], kind="stable")
    confidence, right = probabilities[made][order], truth[made][order]
    reached = np.cumsum(right) / np.arange(1, len(right) + 1)
    # A threshold cannot part equally confident predictions.
    last_of_its_value = np.diff(confidence, append=-1) != 0
    (cuts,) = np.nonzero((reached >= precision) & last_of_its_value)
    if not len(cuts):
        return None
    kept = int(cuts[-1]) + 1
    return Threshold(float(confidence[kept - 1]), float(reached[kept - 1]), kept, kept / len(right))


def _counts(truth: Truth, probabilities: Probabilities, multilabel: bool) -> Float[np.ndarray, "3 classes"]:
    """Hits, true rows and predicted rows of each class; single-label counts end with the extra class."""
    if multilabel:
        made = decide(probabilities, multilabel)
        return np.array([(made & truth).sum(axis=0), truth.sum(axis=0), made.sum(axis=0)], float)
    classes = truth.shape[1]
    actual = np.where(truth.any(axis=1), truth.argmax(axis=1), classes)
    predicted = probabilities.argmax(axis=1)
    labels = (actual[actual == predicted], actual, predicted)
    return np.array([np.bincount(each, minlength=classes + 1) for each in labels], float)


def _ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    return np.divide(top, bottom, out=np.zeros(np.shape(top)), where=bottom > 0)
