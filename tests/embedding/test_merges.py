from typing import get_args

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose

from blendjax.embedding.merges import MERGES, merge, side_widths
from blendjax.embedding.names import Merge
from blendjax.embedding.standard import standardise

SHAPE = (6, 3)
STATIC, CONTEXTUAL = np.random.default_rng(0).normal(size=(2, *SHAPE)).astype("f4")
LARGEST = np.finfo("f4").max
SIDES = arrays("f4", SHAPE, elements=st.floats(width=32, allow_nan=False, allow_infinity=False))


def scaled(x):
    x = x - x.mean(axis=0, dtype=float)
    return x / np.sqrt(np.mean(x**2))


def test_names_are_the_tables_keys():
    assert get_args(Merge) == ("pca", *MERGES)


@pytest.mark.parametrize("name", MERGES)
def test_merge_equals_its_formula(name):
    static, contextual = np.random.default_rng(0).normal(size=(2, 2500, 3)).astype("f4")  # Several blocks.
    s, c = scaled(static), scaled(contextual)
    p, q = s - s.min(axis=0) + 2, c - c.min(axis=0) + 2
    formulas = {
        "add": s + c,
        "mul": s * c,
        "div": p / q,
        "log_add": np.log(p + q),
        "log_mul": np.log(p) + np.log(q),
        "log_div": np.log(p) - np.log(q),
        "alpha": 0.3 * s + 0.7 * c,
        "cosine": np.sqrt(s**2 + c**2 + 2 * s * c * 0.5),
        "concat_sc": np.c_[s, c],
        "concat_cs": np.c_[c, s],
        "static": s,
        "contextual": c,
    }
    found = merge(name, 100 * static + 5, contextual, alpha=0.3, angle=60, shift=2)
    assert_allclose(found, scaled(formulas[name]), atol=1e-5)


@given(SIDES, SIDES, st.floats(0, 1), st.floats(-360, 360), st.floats(1e-6, 1e6))
@example(np.sign(STATIC) * LARGEST, np.full(SHAPE, LARGEST), 0.5, 180, 1e-6)
@example(STATIC * 1e-42, np.zeros(SHAPE, "f4"), 0, 0, 1e6)
@example(STATIC, -STATIC, 0.5, 0, 1e-6)
def test_finite_input_gives_finite_output(static, contextual, alpha, angle, shift):
    for name in MERGES:
        assert np.isfinite(merge(name, static, contextual, alpha=alpha, angle=angle, shift=shift)).all()


@pytest.mark.parametrize("scale", [1e-30, LARGEST / 4])
def test_scale_does_not_matter(scale):
    assert_allclose(standardise(STATIC * scale), scaled(STATIC), atol=1e-5)
    assert not standardise(np.full(SHAPE, 0.1 * scale, "f4")).any()


@pytest.mark.parametrize("name", MERGES)
def test_dim_is_the_final_width(name):
    static, contextual = side_widths(name, 3)
    merged = merge(name, STATIC[:, :static], CONTEXTUAL[:, :contextual])
    assert merged.shape == SHAPE
    assert np.mean(np.square(merged)) == pytest.approx(1, abs=1e-5)
