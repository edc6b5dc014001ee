"""Soft labels for unlabelled rows, from a head on the teachers' vectors of whole texts."""

import logging
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from jaxtyping import Float
from scipy import sparse

from blendjax.embedding import sentences
from blendjax.embedding.teacher import Teacher
from blendjax.training.features import Pooling, Variant
from blendjax.training.jobs import LinearJobs
from blendjax.training.problem import Lesson, Problem, Split
from blendjax.training.selection import School
from blendjax.training.trainer import Trainer

POOLED_SCALES = (0.15, 0.5)
"""The head also sees the pooled path's features, at whichever of these scales validates best."""
MUTED = 0.4
"""Each teacher is also tried with the others at this scale."""
PAIR_SCALES = (0.3, 0.3, 0.7, 0.5, 0.5)

log = logging.getLogger(__name__)


class Distillation:
    """A syllabus. Each set of labelled rows gets its own head, so no label reaches its own fold."""

    def __init__(
        self, problem: Problem, trainer: Trainer, teachers: Sequence[str], pooling: Pooling | None
    ) -> None:
        log.info("The teacher is reading %s texts.", f"{problem.known * len(problem.sides):,}")
        problem = replace(problem, test=None)
        blocks = [_features(problem, Teacher(name)) for name in teachers]
        rows, widths = len(blocks[0]), [block.shape[1] for block in blocks]
        dense = np.hstack([*blocks, pooling.dense[:rows]] if pooling else blocks)
        scattered = pooling.sparse[:rows] if pooling else sparse.csr_array((rows, 1), dtype=np.float32)
        jobs = LinearJobs(problem, dense, scattered, len(problem.train))
        pooled = pooling.scales if pooling else np.empty(0)
        self._school = School(problem, trainer, problem.lesson)

        variants = [(np.ones(len(blocks)), scale) for scale in POOLED_SCALES[: None if pooling else 1]]
        if len(blocks) > 1:
            variants += [(np.maximum(own, MUTED), POOLED_SCALES[0]) for own in np.eye(len(blocks))]
        (self.choice,) = self._school.choose(
            [
                jobs.job("teacher's head", Variant(np.append(own.repeat(widths), scale * pooled), scale))
                for own, scale in variants
            ]
        )
        self.factors = problem.calibrate([self.choice.logits]).factors
        self._lessons: dict[bytes, Lesson] = {}

    def __call__(self, rows: np.ndarray) -> Lesson:
        if rows.tobytes() not in self._lessons:
            problem = self._school.problem
            others = problem.rows("unlabelled")
            seeds = range(problem.seed, problem.seed + 2)
            course = self._school.course(self.choice, self._school.members([Split(rows, others)], seeds))
            logits = np.mean(self._school.trainer.train(course).logits, axis=0)
            targets = problem.probabilities([logits], self.factors)
            soft = Lesson(others, targets, np.ones(len(others), np.float32))
            self._lessons[rows.tobytes()] = Lesson(
                *map(np.concatenate, zip(problem.lesson(rows), soft, strict=True))
            )
        return self._lessons[rows.tobytes()]


def _features(problem: Problem, teacher: Teacher) -> Float[np.ndarray, "rows width"]:
    """A text's vector; for a pair, both vectors, their distance, their product and their cosine."""
    columns = ("texts", "pairs")[: len(problem.sides)]
    vectors = np.array(
        [
            np.concatenate(
                [sentences.encode(teacher, getattr(part, side)) for part in problem.parts.values()]
            )
            for side in columns
        ]
    )
    vectors -= vectors[:, : problem.known].mean(axis=(0, 1))
    vectors /= np.linalg.norm(vectors, axis=2, keepdims=True) + 1e-9
    if len(vectors) == 1:
        return vectors[0]
    u, v = vectors
    blocks = [u, v, np.abs(u - v), u * v, (u * v).sum(axis=1, keepdims=True)]
    blocks = [block - block[: problem.known].mean(axis=0) for block in blocks]
    norms = [np.sqrt(block[: problem.known].var(axis=0).sum() + 1e-9) for block in blocks]
    return np.hstack(
        [block * (scale / norm) for block, scale, norm in zip(blocks, PAIR_SCALES, norms, strict=True)]
    )
