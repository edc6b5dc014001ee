"""Reductions and merges, from a NumPy array to a NumPy array, in float32."""

from functools import partial

import numpy as np
from scipy import fft
from sklearn.decomposition import PCA

from benchmarks.scripts import ppa, ppa_pca_ppa
from benchmarks.wide.case import in_python
from blendjax.embedding import reduce
from blendjax.embedding.merges import merge
from blendjax.embedding.spectral import reduce_contextual

DIM = 150
MERGES = {
    "add": np.add,
    "log_div": lambda s, c: np.log((s - s.min(axis=0) + 1) / (c - c.min(axis=0) + 1)),
    "cosine": lambda s, c: np.sqrt(s * s + c * c + np.float32(2**0.5) * s * c),
}


def cases(inputs):
    for rows in (5000, 400_000):
        x, y = np.random.default_rng(0).standard_normal((2, rows, 300), np.float32)
        x *= np.linspace(2, 0.5, 300, dtype=np.float32)
        work = {
            "PCA": (partial(reduce.pca, x, DIM), "scikit-learn", partial(PCA(DIM).fit_transform, x)),
            "PPA": (partial(reduce.ppa, x), "scikit-learn", partial(ppa, x)),
            "PPA-PCA-PPA": (
                partial(reduce.postprocess, x, "ppa_pca_ppa", DIM),
                "scikit-learn",
                partial(ppa_pca_ppa, x, DIM),
            ),
        }
        for name, transform in (("dft", fft.rfft), ("dct", fft.dct)):
            ours, theirs = partial(reduce_contextual, x, DIM, name), partial(_plain_spectrum, x, transform)
            work[f"spectrum {name}"] = ours, "SciPy, scikit-learn", theirs
        for name, formula in MERGES.items():
            work[f"merge {name}"] = partial(merge, name, x, y), "NumPy", partial(_plain_merge, formula, x, y)
        for task, (ours, peer, theirs) in work.items():
            yield in_python(task, f"{rows:,} x 300", ours, peer, theirs)


def _plain_spectrum(x, transform):
    coefficients = transform(x, workers=-1)[:, 1:]
    strength = np.abs(coefficients).mean(axis=0)
    kept = np.flatnonzero(strength >= 0.1 * strength.mean())
    parts = coefficients.take(kept, axis=1).view(np.float32)
    loadings = np.square(PCA(DIM).fit(parts).components_).reshape(DIM, len(kept), -1).sum(axis=2)
    for row, loading in enumerate(loadings):
        loadings[row + 1 :, loading.argmax()] = -1
    return x.take(kept[loadings.argmax(axis=1)] + 1, axis=1)


def _plain_merge(formula, *sides):
    return _standardised(formula(*map(_standardised, sides)))


def _standardised(x):
    x = x - x.mean(axis=0)
    x /= np.sqrt(np.vdot(x, x) / x.size)
    return x
