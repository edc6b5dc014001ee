"""One trial, trained and measured wherever it was sent."""

import threading
from dataclasses import asdict
from typing import Any

import jax
import numpy as np

from blendjax.analysis import metrics
from blendjax.analysis.cartography import data_map
from blendjax.analysis.energy import Meter
from blendjax.analysis.record import Dynamics
from blendjax.config import Network
from blendjax.networks.stack import Stack
from blendjax.runs.observation import scoring, time_prediction
from blendjax.runs.run import prepare_jax
from blendjax.sweeps import arithmetic
from blendjax.sweeps.plan import Trial
from blendjax.sweeps.result import Result, without_figures
from blendjax.training import pipeline
from blendjax.training.checkpoints import Checkpoints
from blendjax.training.fit import Diverged, Fit, Trained
from blendjax.training.packaging import package
from blendjax.training.problem import pose
from blendjax.training.trainer import Trainer

NETWORKS_KEPT = 6
"""Each holds hundreds of memory maps, of which Linux allows 65,530. Dropped programs are still on disk."""

_compiled: set[Network] = set()
# Energy is read for the whole process, so a worker with several threads takes trials in turn.
_alone = threading.Lock()


def attempt(trial: Trial) -> Result:
    with _alone:
        if len(_compiled | {trial.config.network}) > NETWORKS_KEPT:
            jax.clear_caches()
            _compiled.clear()
        _compiled.add(trial.config.network)
        try:
            return _measure(trial)
        except Diverged as error:
            return without_figures(trial.seeds, "diverged", str(error))


def _measure(trial: Trial) -> Result:
    config, draw = trial.config, trial.draw
    meter = Meter(config.energy.watts_per_core, prepare_jax())
    problem = pose(draw.train, config.schedule, draw.unlabelled, draw.dev, draw.test, draw.classes)
    fit = pipeline.fit(problem, config, Trainer(Checkpoints(), config.schedule.chunk), meter.phase)
    scored = scoring(problem, draw.set_aside)
    # Validation has compiled the programs, so this phase is training alone.
    with meter.phase("seeds"):
        seeds = list(fit.train(scored.splits, trial.seeds, keep=True))
    energy = meter.phases["seeds"].scaled(1 / (len(seeds) * len(scored.splits)))
    shared = _architecture(fit, config.network) | {
        "training_seconds": energy.seconds,
        "training_joules": energy.joules,
        "energy_basis": energy.basis,
        "validation_seconds": meter.phases["training"].seconds,
        "table_seconds": meter.phases["table"].seconds,
        "scored_on": scored.name,
        "scored_rows": len(scored.examples),
    }
    probabilities = {each.seed: fit.probabilities(each.logits) for each in seeds if not each.diverged}
    if not seeds[0].diverged:
        model = package(fit, seeds[0], config.network)
        shared["model_bytes"] = len(model.data)
        shared["seconds_per_1000_texts"] = 1000 / time_prediction(model, scored.examples, meter)[0]
        if problem.test or problem.dev:  # As in a run, the first seed's score is the saved file's.
            probabilities[seeds[0].seed] = model.predict_proba(scored.examples.inputs)

    truth, multilabel = scored.examples.truth(problem.classes), problem.train.multilabel
    runs, correct = [], []
    for each in seeds:
        if each.diverged:
            runs.append({"seed": each.seed, "status": "diverged", "message": "Its loss is not finite."})
            continue
        scores = asdict(metrics.scores(truth, probabilities[each.seed], multilabel))
        regions = _regions(fit, each, scored.splits[0].trained)
        runs.append({"seed": each.seed, "status": "ok"} | scores | regions | shared)
        correct.append(metrics.correct(truth, probabilities[each.seed], multilabel))
    return Result(runs, np.array(correct, bool))


def _architecture(fit: Fit, network: Network) -> dict[str, Any]:
    found = {"network": fit.shipped, "epochs": list(fit.choices.values())[-1].epochs}
    if "stack" not in fit.choices:
        return found | {"stack_parameters": 0, "stack_flops_per_token": 0}
    stack: Stack = fit.choices["stack"].job.create(np.random.default_rng(0))
    lengths = np.concatenate([side.lengths for side in fit.materials.sides]).clip(max=network.max_tokens)
    return found | {
        "stack_parameters": arithmetic.parameters(stack),
        "stack_flops_per_token": arithmetic.flops_per_token(stack, lengths),
    }


def _regions(fit: Fit, trained: Trained, rows: np.ndarray) -> dict[str, float]:
    """Of the seed's first member, which trained on `rows`."""
    outcome = trained.outcomes[next(iter(fit.choices))]
    gold, correct = (each[trained.place][None] for each in (outcome.gold, outcome.correct))
    return data_map(Dynamics(gold, correct), fit.school.problem.truth[rows] > 0, None).shares
