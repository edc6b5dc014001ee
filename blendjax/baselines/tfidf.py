"""The baselines of every report: the largest class, and logistic regression on TF-IDF."""

import warnings
from collections.abc import Sequence

import numpy as np
from jaxtyping import Bool, Float
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier

MOST_FOR_CHARACTERS = 1_000_000
"""Rows times classes. Beyond this, character n-grams would take longer than the run itself."""
MOST_FOR_ONE_PROCESS = 500_000
"""Rows times classes. Beyond this, starting a process on each core pays."""


def majority(truth: Bool[np.ndarray, "rows classes"], rows: int) -> Float[np.ndarray, "rows classes"]:
    return np.tile(truth.mean(axis=0), (rows, 1))


def features(sides: Sequence[Sequence[str]], trained: int, classes: int) -> sparse.csr_array:
    """Words, word pairs and character n-grams of the first `trained` rows; for pairs, their overlap too."""
    vectorizers = [TfidfVectorizer(ngram_range=(1, 2), token_pattern=r"\w+|[^\w\s]", sublinear_tf=True)]
    if trained * max(classes, 20) <= MOST_FOR_CHARACTERS:
        vectorizers.append(TfidfVectorizer(analyzer="char_wb", ngram_range=(1, 4), sublinear_tf=True))
    blocks = []
    for vectorizer in vectorizers:
        # The vectorizer refuses texts that have no word at all.
        seen = vectorizer.fit_transform([text for side in sides for text in side[:trained]] + ["."])
        parts = [seen[number * trained : (number + 1) * trained] for number in range(len(sides))]
        if len(sides[0]) > trained:
            rest = (vectorizer.transform(side[trained:]) for side in sides)
            parts = [sparse.vstack(both, format="csr") for both in zip(parts, rest, strict=True)]
        if len(parts) == 2:
            common = parts[0].multiply(parts[1])
            parts = [
                0.3 * parts[0],
                0.3 * parts[1],
                0.3 * abs(parts[0] - parts[1]),
                common,
                common.sum(axis=1),
            ]
        blocks += parts
    if len(sides) == 2:
        blocks.append(np.array([_overlap(*pair) for pair in zip(*sides, strict=True)]))
    return sparse.csr_array(sparse.hstack([sparse.csr_matrix(block) for block in blocks], format="csr"))


def _overlap(*pair: str) -> list[float]:
    first, second = (set(text.lower().split()) for text in pair)
    return [len(first & second) / max(len(words), 1) for words in (first, second, first | second)]


def predict(
    trained: sparse.csr_array,
    truth: Bool[np.ndarray, "rows classes"],
    scored: sparse.csr_array,
    multilabel: bool,
) -> Float[np.ndarray, "scored classes"]:
    binary = truth.shape[1] == 2 and not multilabel
    regression = LogisticRegression(C=10, solver="liblinear", dual=True, tol=0.01, random_state=0)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Label .* is present in all training examples")
        warnings.simplefilter("ignore", ConvergenceWarning)
        if binary and 0 < truth[:, 1].sum() < len(truth):
            return regression.fit(trained, truth[:, 1]).predict_proba(scored)
        # Threads would share liblinear's random numbers. Processes get arrays that they cannot sort.
        trained.sum_duplicates()
        jobs = -1 if truth.size > MOST_FOR_ONE_PROCESS else 1
        fitted = OneVsRestClassifier(regression, n_jobs=jobs).fit(trained, truth.astype(int))
        each = fitted.predict_proba(scored)
    return each if multilabel else each / each.sum(axis=1, keepdims=True)
