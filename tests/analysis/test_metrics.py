import numpy as np
import pytest
from pytest import approx
from scipy.special import expit, softmax
from sklearn import metrics as reference
from sklearn.calibration import calibration_curve

from blendjax.analysis import metrics
from blendjax.analysis.evaluation import answers, commonest_mistakes, evaluate
from blendjax.data.examples import Examples


def sample(classes, unseen=0):
    random = np.random.default_rng(classes)
    labels = random.integers(classes + unseen, size=300)
    truth = labels[:, None] == np.arange(classes)
    return labels, truth, softmax(2 * truth + 1.5 * random.normal(size=truth.shape), axis=1)


@pytest.mark.parametrize(("classes", "unseen"), [(2, 0), (5, 0), (5, 1), (150, 0)])
def test_single_label_scores_equal_scikit_learns(classes, unseen):
    labels, truth, probabilities = sample(classes, unseen)
    predicted, known = probabilities.argmax(axis=1), range(classes)
    ours = metrics.scores(truth, probabilities)
    assert ours.accuracy == approx(reference.accuracy_score(labels, predicted))
    assert ours.macro_f1 == approx(reference.f1_score(labels, predicted, average="macro"))
    assert ours.mcc == approx(reference.matthews_corrcoef(labels, predicted))
    each = metrics.per_class(truth, probabilities)
    np.testing.assert_allclose(
        [each.precision, each.recall, each.f1, each.support],
        reference.precision_recall_fscore_support(labels, predicted, labels=known, zero_division=0),
    )
    expected = reference.confusion_matrix(labels, predicted, labels=known)
    np.testing.assert_array_equal(metrics.confusion(truth, probabilities), expected)
    if not unseen:
        assert ours.log_loss == approx(reference.log_loss(labels, probabilities, labels=known))


def test_multi_label_scores_equal_scikit_learns():
    random = np.random.default_rng(0)
    truth = random.random((300, 4)) < 0.3
    probabilities = expit(3 * truth - 1.5 + random.normal(size=truth.shape))
    predicted = probabilities >= 0.5
    ours = metrics.scores(truth, probabilities, multilabel=True)
    assert ours.accuracy == approx(reference.accuracy_score(truth, predicted))
    assert ours.macro_f1 == approx(reference.f1_score(truth, predicted, average="macro"))
    assert ours.mcc == approx(np.mean(list(map(reference.matthews_corrcoef, truth.T, predicted.T))))
    assert ours.log_loss == approx(reference.log_loss(truth.ravel(), probabilities.ravel()))


def test_calibration_equals_scikit_learns_curve():
    labels, truth, probabilities = sample(5)
    confidence = probabilities.max(axis=1)
    right, sure = calibration_curve(probabilities.argmax(axis=1) == labels, confidence, n_bins=10)
    counts = np.histogram(confidence, 10, (0, 1))[0]
    assert metrics.ece(truth, probabilities) == approx(
        np.average(abs(right - sure), weights=counts[counts > 0])
    )


def test_a_constant_guess_has_no_correlation_and_a_finite_loss():
    _, truth, _ = sample(2)
    ours = metrics.scores(truth, np.tile([1.0, 0.0], (300, 1)))
    assert ours.mcc == 0
    assert np.isfinite(ours.log_loss)


@pytest.mark.parametrize("precision", [0.1, 0.7, 0.8, 0.9])
def test_threshold_is_the_lowest_that_reaches_the_precision_despite_ties(precision):
    labels, truth, probabilities = sample(3)
    probabilities = probabilities.round(1)
    confidence, right = probabilities.max(axis=1), probabilities.argmax(axis=1) == labels
    lowest = min(cut for cut in set(confidence) if right[confidence >= cut].mean() >= precision)
    kept = confidence >= lowest
    expected = metrics.Threshold(lowest, right[kept].mean(), kept.sum(), kept.mean())
    assert metrics.threshold(truth, probabilities, precision) == expected


def test_no_threshold_helps_a_model_that_is_always_wrong():
    truth = np.eye(2, dtype=bool)
    assert metrics.threshold(truth, 0.9 - 0.8 * truth, 0.5) is None


def test_each_unseen_label_is_a_class_that_is_always_missed():
    labels, predicted = list("aabxy"), list("abbab")
    examples = Examples(labels, range(5), labels=[(label,) for label in labels])
    scored = evaluate(answers(examples, "ab", False), np.eye(2)[[0, 1, 1, 0, 1]])
    assert scored.accuracy == 0.4
    assert scored.macro_f1 == approx(reference.f1_score(labels, predicted, average="macro"))
    assert scored.unseen_labels == {"x": 1, "y": 1}
    assert commonest_mistakes(scored) == [("a", "b", 1), ("x", "a", 1), ("y", "b", 1)]
