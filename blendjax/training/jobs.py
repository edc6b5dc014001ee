"""How each network is optimised."""

from collections.abc import Sequence
from functools import partial

import jax
import numpy as np
from jaxtyping import Float
from scipy import sparse

from blendjax.config import Network, Schedule
from blendjax.networks import stack
from blendjax.networks.linear import Features, Linear
from blendjax.networks.shapes import pad_rows, round_up
from blendjax.runtime.tokens import Tokens
from blendjax.training.chunk import Job
from blendjax.training.features import Variant
from blendjax.training.member import MOMENTUM
from blendjax.training.problem import Problem

ROW_STEP = 3.0
"""The largest step that one row of unit norm takes in the linear head."""
GROWTH = 1.3


class LinearJobs:
    """Jobs that share features and differ in how they scale them.

    The head starts at zero and takes plain gradient steps that grow from epoch to epoch. So the number of
    epochs acts as a weight penalty does, over a wide range, and validating it needs no grid.
    """

    def __init__(
        self, problem: Problem, dense: np.ndarray, scattered: sparse.csr_array, trained: int
    ) -> None:
        self._problem, self._sample = problem, np.arange(0, problem.known, 1 + problem.known // 1000)
        self._dense, self._scattered = dense[self._sample], scattered
        self._size = int(np.clip(2 ** round(np.log2(trained / 20)), 8, 256))
        # Many rows need no gentle start, and have learned most after fewer passes.
        self._start, self._epochs = (0.05, 40) if trained < 4000 else (0.2, 30 if trained < 20_000 else 12)
        self._counts = counts = np.diff(scattered.indptr)
        room = round_up(int(np.sort(counts)[-self._size :].sum() + self._size * counts.min()))
        # A step's cost follows its room, and a random batch is all but certain to fit in far less.
        usual = self._size * counts.mean() + 4 * self._size**0.5 * counts.std() + counts.max()
        self._usual_places = jax.device_put(np.arange(min(round_up(int(usual)), room)))
        # Rows are batched as if equally long, but the one with the fewest entries fills short batches.
        self._lengths = 1 + 1e-6 * (counts > counts.min())
        wide = np.zeros((round_up(len(dense)), round_up(dense.shape[1])), np.float32)
        wide[: len(dense), : dense.shape[1]] = dense
        starts = np.pad(scattered.indptr, (0, len(wide) - len(dense)), mode="edge").astype(np.int32)
        columns, values = pad_rows(scattered.indices.astype(np.int32)), pad_rows(scattered.data)
        self._inputs = jax.device_put(Features(wide, wide[0], starts, columns, values, np.arange(room)))  # type: ignore[arg-type]

    def job(self, name: str, variant: Variant) -> Job:
        scales, sparse_scale = variant
        problem, width = self._problem, self._inputs.dense.shape[1]
        dense, scattered = (
            self._dense * np.array(scales, np.float32),
            self._scattered[self._sample] * sparse_scale,
        )
        power = (np.square(dense).sum() + scattered.power(2).sum()) / len(dense) + 0.01
        direction = np.ones(len(dense), np.float32)
        for _ in range(8):
            direction = dense @ (direction @ dense) + scattered @ (direction @ scattered) + 1e-9
            direction /= (curvature := np.linalg.norm(direction))
        # A batch's steps add up along the features' main direction, where they must not overshoot.
        largest = min(ROW_STEP * self._size * (1 - MOMENTUM) / power, 3 * len(dense) / curvature)
        inputs = self._inputs._replace(
            scales=jax.device_put(np.pad(np.array(scales, np.float32), (0, width - len(scales)))),
            values=jax.device_put(np.asarray(self._inputs.values) * np.float32(sparse_scale)),
        )
        head = Linear(width, round_up(self._scattered.shape[1]), len(problem.classes))
        return Job(
            name,
            lambda random: head,
            inputs,
            self._lengths,
            problem.prior,
            problem.train.multilabel,
            "momentum",
            self._size,
            lambda epoch: largest * min(1, self._start * GROWTH ** min(epoch, 50)),
            self._epochs,
            self._cut,
        )

    def _cut(self, inputs: Features, rows: np.ndarray) -> Features:
        fits = self._counts[rows].sum(axis=-1).max(initial=0) <= len(self._usual_places)
        return inputs._replace(places=self._usual_places) if fits else inputs


def stack_job(
    problem: Problem,
    sides: Sequence[Tokens],
    vectors: Float[np.ndarray, "pieces dim"],
    tuned: np.ndarray,
    network: Network,
    schedule: Schedule,
) -> Job:
    inputs = stack.sequences(sides, network.max_tokens, vectors, tuned)
    return Job(
        "+".join(network.kinds),
        partial(stack.Stack, network, vectors.shape[1], len(sides), len(problem.classes), len(tuned)),
        jax.device_put(inputs),
        stack.lengths(inputs)[: len(sides[0].lengths)],
        problem.prior,
        problem.train.multilabel,
        "adam",
        schedule.batch_size,
        lambda epoch: schedule.learning_rate,
        int(np.clip(60_000 // problem.known, 4, 25)),
    )
