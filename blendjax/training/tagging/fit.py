"""The protocol for a tagger: all members train together on a fixed schedule, and validation calibrates."""

import logging
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import cached_property, partial

import jax
import numpy as np

from blendjax.analysis import metrics
from blendjax.config import Blend, Config
from blendjax.embedding import table, words
from blendjax.embedding.coverage import by_language
from blendjax.embedding.reduce import pca
from blendjax.embedding.static import vector_width
from blendjax.embedding.teacher import Teacher
from blendjax.networks.shapes import pad_rows
from blendjax.networks.tagger import Rows, TaggerNetwork, Widths
from blendjax.runtime.tagger import TaggerModel
from blendjax.training import calibration
from blendjax.training.chunk import Job, Member
from blendjax.training.fit import diverged
from blendjax.training.pipeline import Phase
from blendjax.training.problem import Lesson
from blendjax.training.tagging import budget, materials, packaging
from blendjax.training.tagging.problem import ROW, TaggingProblem
from blendjax.training.trainer import Course, Outcome, Tracing, Trainer

ENGLISH, MULTILINGUAL = ("FacebookAI/roberta-base",), ("FacebookAI/xlm-roberta-base",)
"""Models of masked words keep more grammar in their input vectors than a classifier's teachers do."""
TRACES = 6
"""About how many times the data map looks at the training words."""
WIDTH = 256
"""Of the table, and of the teacher's vectors in context, if their sources allow."""

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Fit:
    problem: TaggingProblem
    materials: materials.Materials
    config: Config
    members: list[tuple[int, bool]]
    """Each one's seed, and whether it trained on all training sentences. The first did, and is saved."""
    outcome: Outcome
    notes: list[str]

    def sound(self, place: int) -> bool:
        return bool(
            np.isfinite(self.outcome.loss[place]).all() and np.isfinite(self.outcome.logits[place]).all()
        )

    @property
    def validating(self) -> int:
        """The first member that did not train on the validation sentences."""
        return 0 if self.problem.dev else [whole for _, whole in self.members].index(False)

    @property
    def factor(self) -> float:
        return self._validated[0]

    @property
    def validation_accuracy(self) -> float:
        return self._validated[1]

    def model(self, place: int = 0) -> TaggerModel:
        """A member that left sentences out also lacks the features that only they made shared."""
        network, values = self.outcome.networks[place], None if self.members[place][1] else self._core_values
        return packaging.package(
            network, self.materials, self.problem.classes, self.factor, self.config.network, values
        )

    @cached_property
    def _validated(self) -> tuple[float, float]:
        return _validated(self.problem, self.outcome.logits[self.validating])

    @cached_property
    def _core_values(self) -> set[tuple[str, str]]:
        parts = [name for name in self.problem.known if name != "validation"]
        return set(materials.shared_values(self.problem, parts))


def settle(problem: TaggingProblem, config: Config) -> tuple[Blend, list[str]]:
    """Refuse impossible settings. Nothing large is downloaded for this."""
    budget.plan(config.network, 0, 0, len(problem.classes))
    _ = problem.held_out
    blend, notes = config.blend, list[str]()
    if not blend.teacher:
        teacher, notes = by_language(problem.known_texts, ENGLISH, MULTILINGUAL)
        blend = replace(blend, teacher=teacher)
    if blend.dim is None and blend.merge == "static":
        width = vector_width(blend.static) if blend.static else Teacher(blend.teacher[0]).width
        blend = replace(blend, dim=min(width, WIDTH))
    return table.settle(blend, [])[0], notes


def fit(
    problem: TaggingProblem,
    config: Config,
    trainer: Trainer,
    whole: Sequence[int],
    partial_seeds: Sequence[int],
    traced: bool = False,
    phase: Phase = nullcontext,
) -> Fit:
    """Train the seeds `whole` on all training sentences, and `partial_seeds` without the held-out ones."""
    blend, notes = settle(problem, config)
    with phase("table"):
        made = table.build(blend, [text.encode(errors="ignore").decode() for text in problem.known_texts])
    with phase("training"):
        prepared, notes = materials.prepare(problem, made, config.network), [*notes, *made.notes]
        targets = {name: problem.truth(name) for name in problem.known}
        if problem.unlabelled:
            targets["unlabelled"], accuracy = _distilled(
                problem, prepared, replace(config, blend=blend), trainer
            )
            notes.append(
                f"The teacher, {accuracy:.1%} right in validation, tagged {problem.unlabelled.size:,} words."
            )
        members = [(seed, True) for seed in whole] + [(seed, False) for seed in partial_seeds]
        lessons = {True: _lesson(problem, targets)}
        if partial_seeds:
            lessons[False] = _lesson(
                problem, {name: targets[name] for name in targets if name != "validation"}
            )
        job = _job("tagger", problem, prepared.inputs, prepared.widths, config, len(lessons[True].rows))
        watched, epochs = problem.parts["validation"].rows, job.most_epochs
        # Numbers from the unlabelled part on are not traced.
        tracing = Tracing(watched[-1] + 1, np.ones(epochs), max(epochs // TRACES, 1)) if traced else None
        together = [Member(seed, *lessons[everything], watched) for seed, everything in members]
        outcome = trainer.train(Course(job, together, epochs, None, tracing, len(members)))
    found = Fit(problem, prepared, config, members, outcome, notes)
    if not (found.sound(0) and found.sound(found.validating)):
        raise diverged("The tagger")
    return found


def _lesson(problem: TaggingProblem, targets: dict[str, np.ndarray]) -> Lesson:
    rows = np.concatenate([problem.parts[name].rows for name in targets])
    spread = np.concatenate([problem.parts[name].spread(each) for name, each in targets.items()])
    return Lesson(rows, spread, np.ones(len(rows), np.float32))


def _job(name: str, problem: TaggingProblem, inputs: Rows, widths: Widths, config: Config, rows: int) -> Job:
    schedule, classes = config.schedule, len(problem.classes)
    # Thirty passes; more over a few rows, so that there are steps enough, and fewer over very many.
    epochs = schedule.epochs or int(np.clip(np.clip(30, 10_000 // rows, 70_000 // rows), 8, 80))
    context = 0 if inputs.context is None else inputs.context.shape[2]
    shape = (len(inputs.counts), inputs.table.shape[1], classes)
    return Job(
        name,
        partial(TaggerNetwork, config.network, widths, *shape, context=context),
        inputs,
        np.full(len(inputs.words), ROW),
        np.zeros((ROW, classes), np.float32),
        False,
        "adam",
        schedule.batch_size,
        lambda epoch: schedule.learning_rate * min(1, 2 * (1 - epoch / epochs)),
        epochs,
    )


def _validated(problem: TaggingProblem, logits: np.ndarray) -> tuple[float, float]:
    """The factor that calibrates these logits of the validation rows, and their accuracy."""
    part, truth = problem.parts["validation"], problem.truth("validation")
    logits, usable = part.gathered(logits), truth.any(axis=1)
    prior = np.zeros(len(problem.classes))
    (factor,), _ = calibration.calibrate([logits[usable]], prior, truth[usable], np.ones(usable.sum()), False)
    right = metrics.correct(truth > 0, logits)
    return float(factor), float(right.sum() / part.treebank.annotated.sum())


def _distilled(
    problem: TaggingProblem, prepared: materials.Materials, config: Config, trainer: Trainer
) -> tuple[np.ndarray, float]:
    """The unlabelled words' probabilities, from taggers that also see the teacher's vectors in context."""
    parts, teacher = problem.parts, Teacher(config.blend.teacher[0])
    log.info("The teacher is reading %s words.", f"{sum(part.treebank.size for part in parts.values()):,}")
    vectors = [words.encode(teacher, part.treebank.words) for part in parts.values()]
    narrow = pca(np.concatenate(vectors, dtype=np.float32), min(WIDTH, teacher.width))
    by_part = np.split(narrow / (narrow.std() or 1), np.cumsum(list(map(len, vectors)))[:-1])
    context = np.concatenate([part.spread(each) for part, each in zip(parts.values(), by_part, strict=True)])
    inputs = prepared.inputs._replace(context=jax.device_put(pad_rows(context)))
    lesson = _lesson(problem, {"core": problem.truth("core")})
    job = _job("teacher", problem, inputs, prepared.widths, config, len(lesson.rows))
    watched = np.append(parts["validation"].rows, parts["unlabelled"].rows)
    members = [Member(problem.seed + number, *lesson, watched) for number in range(2)]
    logits = np.mean(trainer.train(Course(job, members, job.most_epochs)).logits, axis=0)
    if not np.isfinite(logits).all():
        raise diverged("The teacher's tagger")
    validation, unlabelled = np.split(logits, [len(parts["validation"].rows)])
    factor, accuracy = _validated(problem, validation)
    return calibration.probabilities(factor * parts["unlabelled"].gathered(unlabelled), False), accuracy
