"""The protocol: validation chooses the epochs, the network and the calibration; then comes a refit."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from jaxtyping import Float

from blendjax.analysis import metrics
from blendjax.config import Config
from blendjax.errors import InputError
from blendjax.runtime.parts import stack_table
from blendjax.training import jobs
from blendjax.training.chunk import Job
from blendjax.training.distillation import Distillation
from blendjax.training.materials import Materials
from blendjax.training.problem import Problem, Split
from blendjax.training.selection import Choice, School
from blendjax.training.trainer import Outcome, Trainer

POOLED = "pooled path"


class Diverged(InputError):
    """A network that the model cannot do without has no finite loss."""


class Lot(NamedTuple):
    """Seeds, each to be trained on every split."""

    splits: Sequence[Split]
    seeds: Sequence[int]
    keep: bool = False
    """Keep every seed's traces, and the first one's networks."""


class Trained(NamedTuple):
    """One seed, over some splits."""

    seed: int
    logits: dict[str, Float[np.ndarray, "watched classes"]]
    """By path: "pooled", "stack" or both."""
    outcomes: dict[str, Outcome]
    place: int
    """Its first member's place in each outcome."""

    @property
    def diverged(self) -> bool:
        losses = (outcome.loss[self.place] for outcome in self.outcomes.values())
        return not all(np.isfinite(values).all() for values in (*self.logits.values(), *losses))


@dataclass(frozen=True)
class Fit:
    """The choices that validation made, and the means to train with them."""

    school: School
    materials: Materials
    choices: dict[str, Choice]
    factors: Float[np.ndarray, " paths"]
    loss: float
    tuned: np.ndarray
    """The pieces whose vectors the stack learns."""
    candidates: dict[str, float]
    shipped: str
    notes: list[str]

    def probabilities(self, logits: dict[str, np.ndarray]) -> np.ndarray:
        return self.school.problem.probabilities(list(logits.values()), self.factors)

    @property
    def validated(self) -> dict[str, np.ndarray]:
        return {path: choice.logits for path, choice in self.choices.items()}

    @property
    def out_of_fold(self) -> np.ndarray | None:
        """Each training row's probabilities from the member that left it out, if all rows were."""
        problem = self.school.problem
        return (
            self.probabilities(self.validated)[np.argsort(problem.validated)]
            if len(problem.validation) > 1
            else None
        )

    def train(self, *lots: Lot) -> list[list[Trained]]:
        """Each lot's seeds. They train in waves, so that memory does not grow with their number."""
        school, courses, waves = self.school, [], []
        most = max(20, 2 * school.trainer.chunk_size)
        found: list[list[Trained]] = [[] for _ in lots]
        for (splits, seeds, keep), trained in zip(lots, found, strict=True):
            members, count = school.members(splits, seeds), len(splits)
            size = count * max(1, most // count)
            for start in range(0, len(members), size):
                wave, kept = members[start : start + size], int(keep and start == 0)
                courses += [school.course(choice, wave, keep, kept) for choice in self.choices.values()]
                waves.append((trained, wave, count))
        finished = iter(school.trainer.train_all(courses))
        for trained, wave, count in waves:
            outcomes = {path: next(finished) for path in self.choices}
            for first in range(0, len(wave), count):
                logits = {
                    path: np.concatenate(each.logits[first : first + count])
                    for path, each in outcomes.items()
                }
                trained.append(Trained(wave[first].seed, logits, outcomes, first))
        return found

    def refit(self, seeds: Sequence[int], *others: Lot) -> list[list[Trained]]:
        """`train`, with a first lot on all training rows that watches the test or else the dev rows."""
        problem = self.school.problem
        watched = problem.rows("test" if problem.test else "dev" if problem.dev else "train")
        split = Split(problem.rows("train"), watched if problem.test or problem.dev else watched[:1])
        trained = self.train(Lot([split], seeds, keep=True), *others)
        if trained[0][0].diverged:
            raise diverged(f"Seed {seeds[0]}, whose model would be saved,")
        return trained


def validate(problem: Problem, materials: Materials, config: Config, trainer: Trainer) -> Fit:
    network, epochs, pooling = config.network, config.schedule.epochs, materials.pooling
    school, notes = School(problem, trainer, problem.lesson), []
    if problem.unlabelled:
        teacher = Distillation(problem, trainer, config.blend.teacher, pooling)
        school = School(problem, trainer, teacher)
        accuracy = _correct(problem, [teacher.choice.logits]).mean()
        notes.append(
            f"The teacher, {accuracy:.1%} right in validation, labelled {len(problem.unlabelled):,} rows."
        )

    tuned = materials.shared[: len(materials.shared) * (network.embeddings == "tuned")]
    tried = _jobs(problem, materials, tuned, config)
    choices = dict(zip(tried, school.choose(*tried.values(), epochs=epochs), strict=True))
    if pooling and not np.isfinite(choices["pooled"].loss):
        raise Diverged("The pooled path diverged: its loss is not finite. Try another --seed.")
    options = {POOLED: {"pooled": choices["pooled"]}} if pooling else {}
    shipped, optional = POOLED, network.stack == "auto" and network.pooled
    if "stack" in choices:
        job = choices["stack"].job
        name = f"{POOLED} + {job.name}" if pooling else job.name
        if np.isfinite(choices["stack"].loss):
            options[name] = choices
            shipped = POOLED if optional and not _gains(problem, choices, options[POOLED]) else name
        elif optional:
            notes.append(f"The {job.name} stack diverged and was left out. Try a lower --learning-rate.")
        else:
            raise diverged(f"The {job.name} stack")
    elif network.kinds:
        notes.append(f"--max-size {network.max_size} leaves no room for a stack, so none was tried.")

    candidates = {name: float(_correct(problem, _logits(each)).mean()) for name, each in options.items()}
    factors, loss = problem.calibrate(_logits(options[shipped]))
    return Fit(school, materials, options[shipped], factors, loss, tuned, candidates, shipped, notes)


def _jobs(problem: Problem, materials: Materials, tuned: np.ndarray, config: Config) -> dict[str, list[Job]]:
    """What is tried for each path."""
    found = {}
    if pooling := materials.pooling:
        linear = jobs.LinearJobs(problem, pooling.dense, pooling.sparse, problem.known)
        found["pooled"] = [linear.job(POOLED, each) for each in pooling.variants()]
    if materials.plan.stack:
        vectors = np.multiply(*stack_table(materials.stored))
        found["stack"] = [
            jobs.stack_job(problem, materials.sides, vectors, tuned, config.network, config.schedule)
        ]
    return found


def _logits(choices: dict[str, Choice]) -> list[np.ndarray]:
    return [choice.logits for choice in choices.values()]


def _correct(problem: Problem, logits: Sequence[np.ndarray]) -> Any:
    probabilities = problem.probabilities(logits, problem.calibrate(logits).factors)
    return metrics.correct(problem.truth[problem.validated] > 0, probabilities, problem.train.multilabel)


def _gains(problem: Problem, larger: dict[str, Choice], smaller: dict[str, Choice]) -> bool:
    """Whether validation accuracy rises by more than one paired standard error."""
    gains = _correct(problem, _logits(larger)).astype(float) - _correct(problem, _logits(smaller))
    gains *= problem.weights[problem.validated]
    return len(gains) > 1 and gains.mean() > gains.std(ddof=1) / len(gains) ** 0.5


def diverged(what: str) -> Diverged:
    return Diverged(
        f"{what} diverged: its loss is not finite. Try a lower --learning-rate or another --seed."
    )
