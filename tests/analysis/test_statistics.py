from itertools import combinations

import numpy as np
import pytest
from pytest import approx
from scipy import stats

from blendjax.analysis.intervals import interval
from blendjax.analysis.paired import difference
from blendjax.analysis.variance import disagreement, over_draws, spread

TRIALS = 1000
CASES = [
    # repeats, rows, accuracy, and how much whole repeats differ, in probits
    (1, 100, 0.75, 0.0),
    (1, 2000, 0.97, 0.0),
    (5, 30, 0.9, 0.05),
    (5, 2000, 0.75, 0.05),
    (20, 500, 0.75, 0.0),
    (20, 500, 0.6, 0.3),
]


def simulate(random, difficulty, repeats, accuracy, wobble):
    """Outcomes whose expectation over rows and repeats is exactly `accuracy`."""
    skill = stats.norm.ppf(accuracy) * np.sqrt(1.25 + wobble**2) + wobble * random.normal(size=(repeats, 1))
    return difficulty + 0.5 * random.normal(size=(repeats, len(difficulty))) < skill


@pytest.mark.parametrize(("repeats", "rows", "accuracy", "wobble"), CASES)
def test_the_interval_covers_the_true_accuracy_95_times_in_100(repeats, rows, accuracy, wobble):
    random = np.random.default_rng(0)
    runs = (simulate(random, random.normal(size=rows), repeats, accuracy, wobble) for _ in range(TRIALS))
    covered = np.mean([low <= accuracy <= high for low, high in map(interval, runs)])
    assert covered == approx(0.95, abs=0.02)


@pytest.mark.parametrize(("repeats", "rows", "accuracy", "wobble"), CASES)
def test_equal_systems_are_told_apart_at_most_5_times_in_100(repeats, rows, accuracy, wobble):
    random = np.random.default_rng(1)
    alarms = 0
    for _ in range(TRIALS // 2):
        difficulty = random.normal(size=rows)
        found = difference(*(simulate(random, difficulty, repeats, accuracy, wobble) for _ in range(2)))
        assert (found.p_value < 0.05) == (found.verdict != "no better than")
        alarms += found.p_value < 0.05
    assert alarms / (TRIALS // 2) < 0.07


@pytest.mark.parametrize("right", [0, 1, 37, 50])
def test_one_repeat_gives_wilsons_interval(right):
    expected = stats.binomtest(right, 50).proportion_ci(method="wilson")
    assert interval(np.arange(50)[None] < right) == approx(tuple(expected), abs=1e-8)


def test_identical_seeds_add_no_certainty():
    outcomes = np.arange(50)[None] < 37
    assert interval(outcomes.repeat(20, axis=0)) == approx(interval(outcomes))


@pytest.mark.parametrize(
    ("wins", "losses", "verdict"), [(30, 10, "better than"), (4, 0, "no better than"), (10, 30, "worse than")]
)
def test_one_repeat_a_side_gives_mcnemars_test(wins, losses, verdict):
    ours, theirs = np.repeat([[1, 0, 1, 0], [0, 1, 1, 0]], [wins, losses, 100, 20], axis=1).astype(bool)
    found = difference(ours[None], theirs[None])
    assert found.p_value == approx(stats.chi2.sf((abs(wins - losses) - 1) ** 2 / (wins + losses), 1))
    assert found.mean == approx(ours.mean() - theirs.mean())
    assert found.verdict == verdict


def test_a_system_is_no_better_than_itself():
    outcomes = np.random.default_rng(0).random((1, 40)) < 0.7
    assert difference(outcomes, outcomes).p_value == 1


def test_one_seed_has_no_standard_deviation():
    assert spread(np.array([[True, False]])).std is None
    assert disagreement([np.eye(2, dtype=bool)]) is None


def test_draws_and_seeds_are_kept_apart():
    random = np.random.default_rng(0)
    accuracy = 0.6 + 0.05 * random.normal(size=(400, 1, 1)) + 0.03 * random.normal(size=(400, 4, 1))
    found = over_draws(np.linspace(0, 1, 500) < accuracy)
    assert (found.draw_std, found.seed_std) == approx((0.05, 0.03), rel=0.08)


@pytest.mark.parametrize("classes", [2, 20])
def test_disagreement_equals_the_mean_over_all_pairs(classes):
    decisions = np.random.default_rng(0).random((6, 80, classes)) < 1 / classes
    expected = np.mean([(one != other).any(axis=1).mean() for one, other in combinations(decisions, 2)])
    assert disagreement(decisions) == approx(expected)
