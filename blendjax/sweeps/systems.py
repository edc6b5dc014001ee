"""What a cell can train: a blendjax model, or one of the baselines that keep a transformer.

Each meters the phases "table", "training" (validation and compilation) and "seeds".
"""

import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from blendjax.analysis.cartography import trace
from blendjax.analysis.energy import Meter
from blendjax.analysis.size import model_files
from blendjax.baselines import finetune, packed, saved
from blendjax.baselines.per_occurrence import occurrences
from blendjax.config import Config
from blendjax.embedding.checkpoint import read_tokenizer
from blendjax.embedding.encoder import Encoder
from blendjax.embedding.teacher import Teacher
from blendjax.runs import timing
from blendjax.runs.scoring import Scoring
from blendjax.runtime.tokens import Tokens
from blendjax.sweeps import arithmetic
from blendjax.sweeps.result import Observed, Seed
from blendjax.training import calibration, pipeline
from blendjax.training.checkpoints import Checkpoints
from blendjax.training.chunk import Chunk, Job, Member
from blendjax.training.fit import Diverged, Lot, Trained
from blendjax.training.jobs import stack_job
from blendjax.training.packaging import package
from blendjax.training.problem import Problem
from blendjax.training.selection import School
from blendjax.training.trainer import Trainer


def blended(problem: Problem, config: Config, scored: Scoring, seeds: range, meter: Meter) -> Observed:
    fit = pipeline.fit(problem, config, Trainer(Checkpoints(), config.schedule.chunk), meter.phase)
    # Validation has compiled the programs, so this phase is training alone.
    with meter.phase("seeds"):
        (trained,) = fit.train(Lot(scored.splits, seeds, keep=True))
    found = {each.seed: _seed(each, fit.probabilities(each.logits)) for each in trained if not each.diverged}
    facts = {"network": fit.shipped, "epochs": list(fit.choices.values())[-1].epochs}
    facts |= {"stack_parameters": 0, "stack_flops_per_token": 0}
    if "stack" in fit.choices:
        facts |= _arithmetic(fit.choices["stack"].job, fit.materials.sides, config)
    if seeds[0] in found:
        model = package(fit, trained[0], config.network)
        facts["model_bytes"] = len(model.data)
        sample = scored.examples.inputs[:1000]
        facts["seconds_per_1000_texts"] = 1000 / timing.rate(lambda: len(model.predict(sample)), meter)
        if problem.test or problem.dev:  # As in a run, the first seed's score is the saved file's.
            probabilities = model.predict_proba(scored.examples.inputs)
            found[seeds[0]] = found[seeds[0]]._replace(probabilities=probabilities)
    return Observed(found, facts)


def per_occurrence(problem: Problem, config: Config, scored: Scoring, seeds: range, meter: Meter) -> Observed:
    network, layers, teacher = config.network, config.blend.layers, Teacher(config.blend.teacher[0])
    with meter.phase("table"):  # Loads and compiles the teacher.
        list(teacher.token_states([""], layers))
    with meter.phase("teacher"):
        table = occurrences(teacher, _texts(problem, config), problem.known, layers, network.max_tokens)
    with meter.phase("training"):
        job = stack_job(problem, table.sides, table.vectors, np.arange(0), network, config.schedule)
        school = School(problem, Trainer(Checkpoints(), config.schedule.chunk), problem.lesson)
        (choice,) = school.choose([job], epochs=config.schedule.epochs)
    if not np.isfinite(choice.loss):
        raise Diverged(f"The {job.name} stack diverged: its loss is not finite. Try a lower learning_rate.")
    with meter.phase("seeds"):
        outcome = school.trainer.train(
            school.course(choice, school.members(scored.splits, seeds), traced=True, keep=1)
        )
    factors, folds, found = problem.calibrate([choice.logits]).factors, len(scored.splits), {}
    for place, seed in zip(range(0, len(outcome.logits), folds), seeds, strict=True):
        logits = np.concatenate(outcome.logits[place : place + folds])
        if not (each := Trained(seed, {"stack": logits}, {"stack": outcome}, place)).diverged:
            found[seed] = _seed(each, problem.probabilities([logits], factors))

    trained, watched = scored.splits[0]
    chunk = Chunk(job, [Member(seeds[0], *problem.lesson(trained), watched)], 1)
    chunk.predict()
    with meter.phase("prediction"):
        chunk.predict()
    seconds = meter.phases["teacher"].seconds / len(job.lengths)
    seconds += meter.phases["prediction"].seconds / len(watched)
    weights = (Encoder(teacher.name), table.centre, table.scale, outcome.networks, factors, problem.prior)
    facts = {"network": f"frozen teacher + {job.name}", "epochs": choice.epochs}
    facts |= {"model_bytes": _saved_bytes(weights, teacher.name), "seconds_per_1000_texts": 1000 * seconds}
    return Observed(found, facts | _arithmetic(job, table.sides, config))


def finetuned(problem: Problem, config: Config, scored: Scoring, seeds: range, meter: Meter) -> Observed:
    """Nothing is validated, since every fold would cost as much as the run. Dev rows calibrate, if any."""
    (name,), schedule, prior = config.blend.teacher, config.schedule, problem.prior
    epochs = schedule.epochs or finetune.usual_epochs(len(problem.train))
    with meter.phase("table"):
        encoded, encoder = (
            packed.encode(name, _texts(problem, config), config.network.max_tokens),
            Encoder(name),
        )
        tuning = finetune.FineTuning(encoded, problem.known, schedule.batch_size, problem.train.multilabel)
    with meter.phase("training"):  # One step on one row compiles both programs.
        start, first = finetune.Classifier(encoder, prior, 0), np.arange(1)
        tuning.logits(next(tuning.train(start, problem.lesson(first), 0, 1, 0)), first)

    facts: dict[str, Any] = {"network": "fine-tuned teacher", "epochs": epochs}
    found = {}
    for seed in seeds:
        start, traces = finetune.Classifier(encoder, prior, seed), []
        parts: list[np.ndarray] = []
        with meter.phase("seeds"):
            for trained, watched in scored.splits:
                lesson = problem.lesson(trained)
                for network in tuning.train(start, lesson, seed, epochs, schedule.learning_rate):
                    if not parts:  # The data map follows the first fold.
                        traces.append(tuning.logits(network, trained))
                with meter.phase("prediction"):
                    parts.append(tuning.logits(network, watched))
        logits, factors = np.concatenate(parts) - prior, np.ones(1)
        if problem.dev:
            with meter.phase("training"):
                factors = problem.calibrate([tuning.logits(network, problem.validated) - prior]).factors
        if np.isfinite(logits).all():
            dynamics = _dynamics(problem, traces, scored.splits[0].trained)
            found[seed] = Seed(problem.probabilities([logits], factors), *dynamics)
        if seed == seeds[0]:
            facts["model_bytes"] = _saved_bytes((network, factors), name)
    predicted = len(seeds) * len(scored.examples)
    facts["seconds_per_1000_texts"] = 1000 * meter.phases["prediction"].seconds / predicted
    return Observed(found, facts | arithmetic.of_classifier(start, encoded.lengths))


SYSTEMS: dict[str | None, Callable[[Problem, Config, Scoring, range, Meter], Observed]] = {
    None: blended,
    "finetune": finetuned,
    "per_occurrence": per_occurrence,
}


def _seed(trained: Trained, probabilities: np.ndarray) -> Seed:
    outcome = next(iter(trained.outcomes.values()))
    return Seed(probabilities, outcome.gold[trained.place], outcome.correct[trained.place])


def _dynamics(problem: Problem, traces: Sequence[np.ndarray], rows: np.ndarray) -> tuple[np.ndarray, ...]:
    truth, multilabel = problem.truth[rows] > 0, problem.train.multilabel
    found = np.array(
        [trace(truth, calibration.probabilities(each, multilabel), multilabel) for each in traces]
    )
    return found[..., 0], found[..., 1] > 0


def _arithmetic(job: Job, sides: Sequence[Tokens], config: Config) -> dict[str, Any]:
    lengths = np.concatenate([side.lengths for side in sides]).clip(max=config.network.max_tokens)
    return arithmetic.of_stack(job.create(np.random.default_rng(0)), lengths)


def _texts(problem: Problem, config: Config) -> list[list[str]]:
    """A lone surrogate would stop the teacher's tokeniser."""
    limit = config.network.max_length
    return [[text[:limit].encode(errors="ignore").decode() for text in side] for side in problem.sides]


def _saved_bytes(weights: Any, teacher: str) -> int:
    with tempfile.TemporaryDirectory() as folder:
        saved.save(Path(folder), weights, read_tokenizer(teacher))
        return sum(file.stat().st_size for file in model_files([Path(folder)]))
