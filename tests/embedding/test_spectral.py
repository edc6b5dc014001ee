from typing import get_args

import numpy as np
import pytest
import scipy.fft
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.decomposition import PCA

from blendjax.embedding.names import Selection, Spectrum
from blendjax.embedding.spectral import SELECTIONS, SPECTRA, reduce_contextual, sentence_dft
from blendjax.errors import InputError


def signals(width):
    """Vectors with an offset, in which frequencies 2 and 5 are nearly absent."""
    rng = np.random.default_rng(width)
    gains = rng.permutation(1.3 ** np.arange(width // 2 + 1))
    gains[[2, 5]] = 0.01, 0.02
    return (scipy.fft.irfft(scipy.fft.rfft(rng.normal(size=(2500, width))) * gains, width) + 9).astype("f4")


def surviving(x, spectrum):
    """The surviving frequencies, their strengths, and their coefficients as real columns."""
    width = x.shape[1]
    values = scipy.fft.dct(x.astype(float)) if spectrum == "dct" else scipy.fft.rfft(x.astype(float))
    if spectrum == "highpass":
        values *= 1 - np.exp(-((np.arange(values.shape[1]) / (width / 2)) ** 2) / (2 * 0.25**2))
    strength = np.abs(values).mean(axis=0)
    kept = [k for k in range(1, len(strength)) if strength[k] >= 0.1 * strength[1:].mean()]
    return kept, strength[kept], np.hstack([values[:, kept].real, values[:, kept].imag])


def test_names_are_the_tables_keys():
    assert (tuple(SPECTRA), tuple(SELECTIONS)) == (get_args(Spectrum), get_args(Selection))


@pytest.mark.parametrize(("spectrum", "width"), [("dft", 16), ("dct", 16), ("dct", 15), ("highpass", 15)])
def test_loading_choice_equals_scipy_and_scikit_learn(spectrum, width):
    x = signals(width)
    kept, _, columns = surviving(x, spectrum)
    chosen = []
    for component in PCA(4, svd_solver="full").fit(columns).components_:
        loadings = dict(zip(kept, np.hypot(*component.reshape(2, -1)), strict=True))
        chosen.append(max(set(kept) - set(chosen), key=loadings.get))
    reduced, count = reduce_contextual(x, width, spectrum, "pca")
    assert_array_equal(np.asarray(reduced)[:, :4], x[:, chosen])
    assert sorted(reduced[0].tolist()) == sorted(x[0].tolist())
    assert count == len(kept)


@pytest.mark.parametrize(("width", "dropped"), [(16, [5, 2, 11, 14, 0]), (15, [5, 2, 10, 13, 0])])
def test_sort_takes_survivors_then_mirrors_then_the_dropped(width, dropped):
    x = signals(width)
    kept, strength, _ = surviving(x, "dft")
    strongest = [kept[index] for index in np.argsort(-strength)]
    mirrors = [width - k for k in strongest if 2 * k != width]
    assert_array_equal(reduce_contextual(x, width, "dft", "sort")[0], x[:, strongest + mirrors + dropped])


@pytest.mark.parametrize("spectrum", ["highpass", "dct"])
def test_projection_is_pca_of_the_filtered_spectrum(spectrum):
    expected = PCA(4, svd_solver="full").fit_transform(surviving(signals(16), spectrum)[2])
    assert_allclose(reduce_contextual(signals(16), 4, spectrum, "projection")[0], expected, atol=0.01)


def test_no_spectrum_is_plain_pca():
    reduced, count = reduce_contextual(signals(16), 4, "none", "sort")
    assert_allclose(reduced, PCA(4, svd_solver="full").fit_transform(signals(16).astype(float)), atol=0.01)
    assert count == 16


def test_random_takes_distinct_coordinates_by_seed():
    x = np.tile(np.arange(16, dtype="f4"), (3, 1))
    first, again, other = (
        reduce_contextual(x, 9, "dft", "random", seed=seed)[0].tolist() for seed in (0, 0, 1)
    )
    assert first == again != other
    assert first == [first[0]] * 3
    assert len(set(first[0]) & set(range(16))) == 9


def test_impossible_settings_are_refused():
    with pytest.raises(InputError, match="--dim"):
        reduce_contextual(signals(16), 17)


@pytest.mark.parametrize("tokens", [1, 7, 32, 33])
def test_sentence_dft_equals_scipy(tokens):
    states = signals(16)[:tokens]
    assert_allclose(sentence_dft(states), np.abs(scipy.fft.fft(states, axis=0, norm="ortho")), atol=1e-4)
