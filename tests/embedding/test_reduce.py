from typing import get_args

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import spearmanr
from sklearn.decomposition import PCA

from blendjax.embedding.names import Chain
from blendjax.embedding.reduce import CHAINS, pca, postprocess, ppa
from blendjax.embedding.static import load_vectors
from blendjax.errors import InputError

RNG = np.random.default_rng(0)
X = (RNG.normal(size=(2500, 24)) * 0.88 ** np.arange(24)) @ np.linalg.qr(RNG.normal(size=(24, 24)))[0] + 2


def reference_ppa(x):
    fitted = PCA(7, svd_solver="full").fit(x)
    return x - fitted.inverse_transform(fitted.transform(x))


def test_pca_equals_scikit_learns_signs_included():
    assert_allclose(pca(X, 16), PCA(16, svd_solver="full").fit_transform(X), atol=2e-4)


def test_ppa_equals_the_residual_of_pca():
    assert_allclose(ppa(X), reference_ppa(X), atol=2e-4)


@pytest.mark.parametrize("chain", get_args(Chain))
def test_a_chain_does_what_its_name_says(chain):
    steps = {"none": np.copy, "pca": PCA(16, svd_solver="full").fit_transform, "ppa": reference_ppa}
    expected = X
    for step in chain.split("_"):
        expected = steps[step](expected)
    assert_allclose(postprocess(X, chain, 16), expected[:, :16], atol=5e-4)
    assert tuple(CHAINS) == get_args(Chain)


def test_narrow_results_keep_half_their_directions():
    assert np.linalg.matrix_rank(postprocess(X, "ppa_pca_ppa", 4), tol=1e-3) == 2
    assert postprocess(X, "ppa_pca_ppa", 0).shape == (len(X), 0)


def test_too_many_dimensions_are_refused():
    with pytest.raises(InputError, match="width 24 cannot give 25"):
        postprocess(X, "none", 25)


def test_word_similarity_of_glove(data, tmp_path, monkeypatch):
    monkeypatch.setenv("BLENDJAX_CACHE", str(tmp_path))
    words, matrix, _ = load_vectors(data / "vectors/glove.6B.100d.part.txt.gz")
    row = {word: index for index, word in enumerate(words)}
    sets = []
    for name in ("WS-353-ALL", "MEN-TR-3k", "SIMLEX-999", "MTurk-771"):
        lines = map(str.split, (data / f"wordsim/EN-{name}.txt").read_text().lower().splitlines())
        pairs = [(row[a], row[b], float(score)) for a, b, score in lines if a in row and b in row]
        sets.append([list(column) for column in zip(*pairs, strict=True)])
    float64_results = {
        ("none", 100): [53.27, 68.09, 29.75, 58.05],
        ("ppa", 100): [66.11, 74.67, 36.59, 63.34],
        ("pca", 50): [50.28, 66.43, 25.03, 56.10],
        ("ppa_pca_ppa", 50): [61.44, 71.18, 33.43, 59.03],
    }
    for (chain, dim), expected in float64_results.items():
        unit = np.array(postprocess(matrix, chain, dim))
        unit /= np.linalg.norm(unit, axis=1, keepdims=True)
        found = [100 * spearmanr((unit[a] * unit[b]).sum(axis=1), scores).statistic for a, b, scores in sets]
        assert_allclose(found, expected, atol=0.011, err_msg=chain)
