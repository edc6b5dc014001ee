import jax
import numpy as np
import pytest

from blendjax.analysis.variance import over_draws
from blendjax.config import Config, Network
from blendjax.networks.stack import Stack
from blendjax.sweeps import arithmetic, summary
from blendjax.sweeps.grid import Cell
from blendjax.sweeps.result import Result, without_figures


def tally(correct, *others, **levels):
    shared = {"status": "ok", "energy_basis": "estimated"}
    results = [Result([shared | {"accuracy": seed.mean()} for seed in draw], draw) for draw in correct]
    return summary.Tally(Cell(levels, Config(), None, None), "data", [*results, *others])


def answers(accuracy, seed=0):
    return np.random.default_rng(seed).random((4, 3, 300)) < accuracy


def test_a_cell_equals_a_run_over_draws_and_leaves_out_what_failed():
    correct = answers(0.7)
    lost = (without_figures(range(3), status, "") for status in ("failed", "diverged"))
    row, expected = summary.of_cell(tally(correct, *lost)), over_draws(correct).accuracy
    assert (row["runs"], row["failed"], row["diverged"]) == (12, 3, 3)
    found = row["accuracy"], row["low"], row["high"], row["draw_std"]
    assert found == pytest.approx((expected.mean, *expected.interval, expected.std))
    assert row["best"] == correct.mean(axis=2).max() > row["accuracy"]


def test_levels_are_compared_only_where_all_have_a_whole_cell():
    failed = without_figures(range(3), "failed", "")
    cells = [
        tally(answers(0.6, 1), merge="add", stack="cnn"),
        tally(answers(0.99, 2), merge="add", stack="lstm"),
        tally(answers(0.8, 3), merge="mul", stack="cnn"),
        tally(answers(0.1, 4)[:3], failed, merge="mul", stack="lstm"),
    ]
    add, mul = summary.effects(cells, ["merge"])
    assert add["accuracy"] == pytest.approx(answers(0.6, 1).mean())
    assert mul["difference"] == pytest.approx(answers(0.8, 3).mean() - add["accuracy"])
    assert (mul["cells"], mul["against"], mul["verdict"]) == (1, "add", "better than")


def test_weights_and_operations_equal_the_formulas():
    stack = Stack(Network("cnn+attn+bilstm", filters=6, units=5), 8, 1, 2, 0, np.random.default_rng(0))
    kernels = 3 * 8 * 6 + 6 * 3 * 6 + 2 * (6 + 5) * 4 * 5
    assert arithmetic.parameters(stack) == sum(leaf.size for leaf in jax.tree.leaves(stack))
    # Three of the four tokens lie in a text of three.
    assert arithmetic.flops_per_token(stack, np.array([1, 3])) == 2 * kernels + 4 * 6 * 2.5
