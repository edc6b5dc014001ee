from dataclasses import replace

import jax
import numpy as np
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from blendjax.training import batching, trainer
from blendjax.training.calibration import LEAST, calibrate, probabilities
from blendjax.training.checkpoints import Checkpoints
from blendjax.training.chunk import Member
from blendjax.training.features import Variant
from blendjax.training.jobs import LinearJobs
from blendjax.training.trainer import Course, Trainer


@pytest.fixture(scope="module")
def fit(fitted, examples, reviews):
    return fitted(examples(*reviews(100)), stack="cnn+lstm", epochs=2)[0]


def members(fit, sizes):
    lesson = fit.school.problem.lesson
    return [Member(seed, *lesson(np.arange(size)), np.arange(90, 100)) for seed, size in enumerate(sizes)]


@pytest.mark.parametrize("path", ["pooled", "stack"])
def test_vmapped_members_equal_the_same_members_alone(fit, path):
    job, some = fit.choices[path].job, members(fit, [90, 40, 90])
    alone, together = (Trainer(Checkpoints(), chunk).train(Course(job, some, 3)) for chunk in (1, 2))
    np.testing.assert_allclose(together.logits, alone.logits, atol=1e-4)
    np.testing.assert_allclose(together.loss, alone.loss, atol=1e-4)
    assert not np.allclose(alone.logits[0], alone.logits[2], atol=1e-4)


def test_a_stage_cut_short_resumes_to_the_same_weights(fit, tmp_path, monkeypatch):
    job, some = fit.choices["stack"].job, members(fit, [90, 40])
    whole = Trainer(Checkpoints()).train(Course(job, some, 4, keep=2))
    monkeypatch.setattr(trainer, "CHECKPOINT_SECONDS", 0)
    epochs = []

    def rate(epoch):
        if epoch == 2 and "stopped" not in epochs:
            raise KeyboardInterrupt
        epochs.append(epoch)
        return job.rate(epoch)

    with pytest.raises(KeyboardInterrupt):
        Trainer(Checkpoints(tmp_path)).train(Course(replace(job, rate=rate), some, 4, keep=2))
    for expected in ({2, 3}, set()):
        epochs[:] = ["stopped"]
        resumed = Trainer(Checkpoints(tmp_path)).train(Course(replace(job, rate=rate), some, 4, keep=2))
        assert set(epochs[1:]) == expected
        for one, other in zip(jax.tree.leaves(resumed), jax.tree.leaves(whole), strict=True):
            np.testing.assert_array_equal(one, other)


def test_courses_side_by_side_equal_the_same_in_turn_and_keep_their_stages(fit, tmp_path):
    courses = [Course(fit.choices[path].job, members(fit, [90]), 3, keep=1) for path in ("stack", "pooled")]
    together = Trainer(Checkpoints(tmp_path)).train_all(courses)
    for checkpoints in (Checkpoints(), Checkpoints(tmp_path)):
        in_turn = list(map(Trainer(checkpoints).train, courses))
        for one, other in zip(jax.tree.leaves(together), jax.tree.leaves(in_turn), strict=True):
            np.testing.assert_array_equal(one, other)


def test_a_course_that_fails_stops_those_beside_it(fit):
    job, epochs = fit.choices["pooled"].job, []
    endless = replace(job, rate=lambda epoch: epochs.append(epoch) or 0.0)
    failing = replace(job, rate=lambda epoch: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        Trainer(Checkpoints()).train_all(
            [Course(each, members(fit, [90]), 20_000) for each in (endless, failing)]
        )
    assert len(epochs) < 20_000


def test_the_linear_head_adds_its_sparse_and_dense_features_as_scipy_does(fit):
    job, pooling = fit.choices["pooled"].job, fit.materials.pooling
    variant, random = pooling.variants()[fit.choices["pooled"].number], np.random.default_rng(0)
    head = jax.tree.map(lambda w: jax.numpy.float32(random.normal(size=w.shape)), job.create(random))
    rows = np.array([5, 0, 99, 5, 17])
    dense = (pooling.dense[rows] * variant.dense) @ head.dense[...][: pooling.dense.shape[1]]
    sparse = variant.sparse * pooling.sparse[rows] @ np.asarray(head.sparse[...])[: pooling.sparse.shape[1]]
    np.testing.assert_allclose(head(job.inputs, rows, 1), dense + sparse + 0.1 * head.bias[...], atol=1e-4)


def test_the_linear_head_has_room_for_a_batch_of_the_fullest_rows(fit):
    counts = np.where(np.arange(2000) < 128, 600, 2)
    features = sparse.csr_array(np.arange(600) < counts[:, None], dtype=np.float32)
    linear = LinearJobs(fit.school.problem, np.zeros((2000, 1), np.float32), features, 2000)
    job = linear.job("", Variant(np.ones(1)))
    head = jax.tree.map(jax.numpy.ones_like, job.create(np.random.default_rng(0)))
    mixed, fullest = np.arange(128) * 15, np.arange(128)
    assert len(job.cut(job.inputs, mixed).places) < len(job.inputs.places) / 2
    for rows in (mixed, fullest):
        np.testing.assert_allclose(head(job.cut(job.inputs, rows), rows, 1)[:, 0], counts[rows] + 0.1, 1e-6)


def test_batches_hold_every_row_once_and_rows_of_like_length():
    lengths = np.random.default_rng(0).integers(5, 60, 500)
    batches = batching.shuffled(lengths, 32, seed=3, epoch=1)
    assert sorted(batches[batches >= 0]) == list(range(500))
    assert np.where(batches >= 0, lengths[batches], 0).max(axis=1).sum() * 32 < 1.25 * lengths.sum()
    assert not np.array_equal(batches, batching.shuffled(lengths, 32, seed=4, epoch=1))


def test_calibration_finds_the_factors_of_logistic_regression():
    random = np.random.default_rng(0)
    scores = random.normal(size=(2, 4000))
    labels = random.random(4000) < probabilities(0.4 * scores[0] + 1.5 * scores[1], True)
    logits = np.stack([np.zeros_like(scores), scores], axis=-1)
    found = calibrate(logits, np.zeros(2), np.eye(2)[labels * 1], np.ones(4000), False)
    expected = LogisticRegression(C=1e6, fit_intercept=False).fit(scores.T, labels).coef_[0]
    np.testing.assert_allclose(found.factors, expected, atol=0.01)
    assert calibrate(-logits[1:], np.zeros(2), np.eye(2)[labels * 1], np.ones(4000), False).factors == [LEAST]
