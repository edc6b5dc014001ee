"""Validation: how long to train a network, and which of its variants to take."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from jaxtyping import Float

from blendjax.training.problem import Lesson, Problem, Split
from blendjax.training.trainer import Job, Member, Outcome, Trainer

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


@dataclass(frozen=True)
class School:
    """Trains jobs on one problem."""

    problem: Problem
    trainer: Trainer
    syllabus: Syllabus

    def choose(self, jobs: Sequence[Job], epochs: int | None = None) -> Choice:
        """The job with the least validation loss, after `epochs` or after the best number."""
        problem, choices = self.problem, []
        members = self._members(problem.validation, [problem.seed])

        def judge(logits: list[np.ndarray]) -> float:
            return problem.calibrate([np.concatenate(logits)]).loss

        for number, job in enumerate(jobs):
            outcome = self.trainer.train(job, members, epochs or job.most_epochs, None if epochs else judge)
            logits, losses = np.concatenate(outcome.logits), outcome.judged if not epochs else np.empty(0)
            choices.append(Choice(job, number, outcome.epochs, logits, judge([logits]), losses))
        return min(choices, key=lambda choice: choice.loss)

    def train(self, choice: Choice, splits: Sequence[Split], seeds: Sequence[int], keep: int = 0) -> Outcome:
        """One member for each seed and split, in that order."""
        return self.trainer.train(choice.job, self._members(splits, seeds), choice.epochs, keep=keep)

    def _members(self, splits: Sequence[Split], seeds: Sequence[int]) -> list[Member]:
        lessons = [(self.syllabus(split.trained), split.watched) for split in splits]
        return [Member(seed, *lesson, watched) for seed in seeds for lesson, watched in lessons]
