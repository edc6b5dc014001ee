"""Validation: how long to train a network, and which of its variants to take."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np
from jaxtyping import Float

from blendjax.training.calibration import Calibration
from blendjax.training.chunk import Job, Member
from blendjax.training.problem import Lesson, Problem, Split
from blendjax.training.trainer import Course, Outcome, Tracing, Trainer

Syllabus = Callable[[np.ndarray], Lesson]
"""From the labelled rows that a member may see to all that it learns from."""


class Choice(NamedTuple):
    job: Job
    number: int
    """The job's place among those that were tried."""
    epochs: int
    logits: Float[np.ndarray, "validated classes"]
    loss: float
    """After calibration; infinite if training diverged."""
    losses: Float[np.ndarray, " epochs"]
    factors: Float[np.ndarray, " epochs"]
    """Each epoch's calibration. With a fixed number of epochs there are no losses, and these are 1."""


@dataclass(frozen=True)
class School:
    """Trains jobs on one problem."""

    problem: Problem
    trainer: Trainer
    syllabus: Syllabus

    def choose(self, *groups: Sequence[Job], epochs: int | None = None) -> list[Choice]:
        """Of each group, the job with the least validation loss, after `epochs` or after the best number."""
        problem = self.problem
        members = self.members(problem.validation, [problem.seed])

        def judge(logits: list[np.ndarray]) -> Calibration:
            return problem.calibrate([np.concatenate(logits)])

        def choice(job: Job, number: int, found: Outcome) -> Choice:
            by_epoch = (np.empty(0), np.ones(epochs)) if epochs else (found.judged, found.factors)
            loss = judge(found.logits).loss
            return Choice(job, number, found.epochs, np.concatenate(found.logits), loss, *by_epoch)

        courses = [
            Course(job, members, epochs or job.most_epochs, None if epochs else judge)
            for job in chain(*groups)
        ]
        outcomes = iter(self.trainer.train_all(courses))
        choices = [[choice(job, n, next(outcomes)) for n, job in enumerate(jobs)] for jobs in groups]
        return [min(group, key=lambda choice: choice.loss) for group in choices]

    def course(
        self, choice: Choice, members: Sequence[Member], traced: bool = False, keep: int = 0
    ) -> Course:
        tracing = Tracing(len(self.problem.train), choice.factors) if traced else None
        return Course(choice.job, members, choice.epochs, None, tracing, keep)

    def members(self, splits: Sequence[Split], seeds: Sequence[int]) -> list[Member]:
        """One for each seed and split, in that order."""
        lessons = [(self.syllabus(split.trained), split.watched) for split in splits]
        return [Member(seed, *lesson, watched) for seed in seeds for lesson, watched in lessons]
