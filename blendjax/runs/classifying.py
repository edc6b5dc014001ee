"""A classifier's run: trained by the protocol, with all that its report tells."""

from collections.abc import Sequence

import numpy as np

from blendjax.analysis.energy import Meter
from blendjax.analysis.record import Dynamics, Record
from blendjax.config import Config
from blendjax.data import splits
from blendjax.runs import timing
from blendjax.runs.inputs import Inputs
from blendjax.runs.scoring import Scoring, baselines, scoring
from blendjax.runtime.model import Model
from blendjax.training import packaging, pipeline
from blendjax.training.fit import POOLED, Fit, Lot, Trained
from blendjax.training.pipeline import settle as settle
from blendjax.training.problem import Problem, Split, pose
from blendjax.training.trainer import Trainer


def posed(config: Config, inputs: Inputs, draw: int = 0) -> Problem:
    rows = inputs.drawn(config, draw)
    return pose(rows, config.schedule, inputs.unlabelled, inputs.dev, inputs.test, inputs.train.classes)


def observe(
    config: Config, inputs: Inputs, problem: Problem, trainer: Trainer, meter: Meter
) -> tuple[Model, Record]:
    fit, seeds = pipeline.fit(problem, config, trainer, meter.phase), config.schedule.seed_range
    scored, apart = scoring(problem, inputs.set_aside), bool(problem.test or problem.dev)
    with meter.phase("training"):
        refits, repeats, diverged = _seeds(fit, scored, seeds)
        model = packaging.package(fit, refits[0], config.network)
        probabilities = np.array([fit.probabilities(each.logits) for each in repeats])
        curve = _learning_curve(fit, scored, seeds) if config.data.learning_curve else {}
    truncated = model.truncated(problem.train.inputs).sum()
    if apart:
        assessed = model.assess(scored.examples.inputs)
        probabilities[0] = assessed.probabilities
        truncated += assessed.truncated.sum()
    draws = [probabilities, *(_draw(config, inputs, n, trainer, meter) for n in range(1, config.data.draws))]
    sample, more = scored.examples.inputs[:1000], problem.unlabelled
    speed = timing.rate(lambda: len(model.predict(sample)), meter)
    notes = [*inputs.notes, *fit.notes]
    if repeated := len(inputs.unlabelled or ()) - len(more or ()):
        notes.append(f"Unlabelled rows that repeat another row were left out: {repeated:,}.")
    return (
        model,
        Record(
            settings=config.flat(),
            classes=problem.classes,
            train=problem.train,
            scored=scored.examples,
            scored_on=scored.name,  # type: ignore[arg-type]
            probabilities=probabilities,
            seeds=[each.seed for each in repeats],
            baselines=baselines(problem, scored, config.network.max_length) | _without_stack(fit, repeats[0]),
            dynamics=Dynamics(
                *(_by_seed(refits, next(iter(fit.choices)), name) for name in ("gold", "correct"))
            ),
            out_of_fold=fit.out_of_fold,
            curves=_curves(fit, refits),
            candidates=fit.candidates,
            shipped=fit.shipped,
            tokens=fit.materials.tokenizer.pieces,
            table=fit.materials.vectors,
            model_bytes=len(model.data),
            texts_per_second=speed,
            truncated=truncated,
            energy=meter.phases,
            diverged=diverged,
            draws=np.array([draw[: min(map(len, draws))] for draw in draws]) if len(draws) > 1 else None,
            learning_curve=curve and curve | {scored.trained: probabilities},
            unlabelled=more,
            unlabelled_probabilities=model.predict_proba(more.inputs) if more else None,
            notes=notes,
        ),
    )


def _seeds(fit: Fit, scored: Scoring, seeds: range) -> tuple[list[Trained], list[Trained], list[int]]:
    """The fits on all rows, those that predict the scored rows, and the seeds that diverged in either."""
    problem = fit.school.problem
    if problem.test or problem.dev:
        refits = repeats = fit.refit(seeds)[0]
    else:
        # Further refits serve only the data map, and many rows make them costly.
        whole = seeds[:1] if len(scored.splits) == 1 else seeds
        refits, others = fit.refit(whole, Lot(scored.splits, seeds[1:]))
        # Validation has already trained the first seed on these splits.
        repeats = [refits[0]._replace(logits=fit.validated), *others]
    diverged = sorted({each.seed for each in (*refits, *repeats) if each.diverged})
    refits, repeats = ([each for each in some if each.seed not in diverged] for some in (refits, repeats))
    return refits, repeats, diverged


def _draw(config: Config, inputs: Inputs, number: int, trainer: Trainer, meter: Meter) -> np.ndarray:
    fit = pipeline.fit(posed(config, inputs, number), config, trainer, meter.phase)
    with meter.phase("training"):
        (refits,) = fit.refit(config.schedule.seed_range)
    return np.array([fit.probabilities(each.logits) for each in refits if not each.diverged])


def _without_stack(fit: Fit, trained: Trained) -> dict[str, np.ndarray]:
    """The pooled path as a baseline, if the model has more than that."""
    if len(fit.choices) < 2:
        return {}
    problem = fit.school.problem
    factors = problem.calibrate([fit.validated["pooled"]]).factors
    return {POOLED: problem.probabilities([trained.logits["pooled"]], factors)}


def _by_seed(refits: Sequence[Trained], path: str, name: str) -> np.ndarray:
    """(seeds, epochs, rows)"""
    return np.array([getattr(each.outcomes[path], name)[each.place] for each in refits])


def _curves(fit: Fit, refits: Sequence[Trained]) -> dict[str, np.ndarray]:
    curves = {}
    for path, choice in fit.choices.items():
        curves[f"{path}/loss"] = np.array([each.outcomes[path].loss[each.place] for each in refits])
        curves[f"{path}/accuracy"] = _by_seed(refits, path, "correct").mean(axis=2)
        if len(losses := choice.losses[np.isfinite(choice.losses)]):
            curves[f"{path}/validation loss"] = losses[None]
    return curves


def _learning_curve(fit: Fit, scored: Scoring, seeds: Sequence[int]) -> dict[int, np.ndarray]:
    """Each seed draws its own rows. The epochs, the calibration and the features stay those of the whole."""
    train, size, curve = fit.school.problem.train, scored.trained, {}
    for rows in (size // 8, size // 4, size // 2):
        repeats = []
        for seed in seeds[:5] if rows >= len(train.classes) else ():
            parts = [
                Split(trained[splits.draw(train.take(trained.tolist()), rows, seed)], watched)
                for trained, watched in scored.splits
            ]
            (trained,) = fit.train(Lot(parts, [seed]))
            repeats += [fit.probabilities(each.logits) for each in trained if not each.diverged]
        if repeats:
            curve[rows] = np.array(repeats)
    return curve
