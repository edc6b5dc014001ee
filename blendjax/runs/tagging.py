"""A tagger's run, with all that its report tells. The report's rows are words."""

import numpy as np

from blendjax.analysis.energy import Meter
from blendjax.analysis.record import Dynamics, Record
from blendjax.baselines import commonest, tfidf
from blendjax.config import Config
from blendjax.runs import timing
from blendjax.runs.treebanks import Treebanks
from blendjax.runtime.tagger import TaggerModel
from blendjax.training.tagging.fit import Fit, fit
from blendjax.training.tagging.fit import settle as settle
from blendjax.training.tagging.problem import TaggingProblem, pose
from blendjax.training.trainer import Trainer


def posed(config: Config, inputs: Treebanks) -> TaggingProblem:
    return pose(inputs.train, inputs.dev, inputs.test, inputs.unlabelled, config.schedule.seed)


def observe(
    config: Config, inputs: Treebanks, problem: TaggingProblem, trainer: Trainer, meter: Meter
) -> tuple[TaggerModel, Record]:
    seeds, apart = config.schedule.seed_range, bool(inputs.test or inputs.dev)
    whole, partial = (seeds, seeds[: not inputs.dev]) if apart else (seeds[:1], seeds)
    found = fit(problem, config, trainer, whole, partial, True, meter.phase)
    model, scored = found.model(), inputs.test or problem.treebanks["validation"]
    places = [place for place, (_, everything) in enumerate(found.members) if everything == apart]
    sound = list(filter(found.sound, places))
    probabilities = np.array(
        [
            (found.model(place) if place else model).probabilities(scored.words)[scored.annotated]
            for place in sound
        ]
    )
    seen = inputs.train if apart else problem.treebanks["core"]
    sample = scored.words[:1000]
    speed = timing.rate(lambda: sum(map(len, model.predict(sample))), meter)
    name, traced = "+".join(config.network.kinds) or "no stack", _traced(found)
    return model, Record(
        settings=config.flat(),
        classes=problem.classes,
        train=inputs.train.examples,
        scored=scored.examples,
        scored_on="test" if inputs.test else "dev" if inputs.dev else "held-out",
        probabilities=probabilities,
        seeds=[found.members[place][0] for place in sound],
        baselines={
            "majority": tfidf.majority(seen.examples.truth(problem.classes), len(scored.examples)),
            "commonest tag": commonest.predict(seen, scored, problem.classes),
        },
        dynamics=traced,
        out_of_fold=None,
        curves={"tagger/loss": found.outcome.loss[sound]},
        candidates={name: found.validation_accuracy},
        shipped=name,
        tokens=found.materials.speller.tokenizer.pieces,
        table=found.materials.vectors,
        model_bytes=len(model.data),
        texts_per_second=speed,
        truncated=0,
        energy=meter.phases,
        diverged=[found.members[place][0] for place in places if place not in sound],
        guesses=model.probabilities(inputs.train.words)[inputs.train.annotated],
        notes=[*inputs.notes, *found.notes],
    )


def _traced(found: Fit) -> Dynamics:
    """Of the annotated training words, in the order of their file."""
    problem, train = found.problem, found.problem.train
    core, held = problem.parts["core"], problem.parts["validation"]
    places = np.zeros(train.size, int)
    held_out = problem.held_out.repeat(list(map(len, train.words)))
    places[~held_out] = core.places
    places[held_out] = core.ids.size + held.places[: held_out.sum()]
    members = [place for place, (_, whole) in enumerate(found.members) if whole and found.sound(place)]
    gold, correct = (
        np.array([traces[place][:, places[train.annotated]] for place in members])
        for traces in (found.outcome.gold, found.outcome.correct)
    )
    return Dynamics(gold, correct)
