"""From a problem to a validated fit: the steps that the command and the estimator share."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace

from blendjax.config import Blend, Config
from blendjax.embedding import table
from blendjax.embedding.reduce import CHAINS
from blendjax.training import budget, materials
from blendjax.training.fit import Fit, validate
from blendjax.training.problem import Problem
from blendjax.training.trainer import Trainer

Phase = Callable[[str], AbstractContextManager]


def settle(problem: Problem, config: Config) -> tuple[Blend, list[str]]:
    """Refuse impossible settings. Nothing large is downloaded for this."""
    blend, notes = table.settle(config.blend, _texts(problem, config))
    budget.plan(config.network, budget.FEWEST_PIECES, blend.dim or 0, len(problem.sides), problem.classes)
    return blend, notes


def _texts(problem: Problem, config: Config) -> list[str]:
    return [
        text[: config.network.max_length].encode(errors="ignore").decode() for text in problem.known_texts
    ]


def fit(problem: Problem, config: Config, trainer: Trainer, phase: Phase = nullcontext) -> Fit:
    """`phase` encloses the "table" and the "training" work, for the energy meter."""
    texts, (blend, notes) = _texts(problem, config), settle(problem, config)
    searched = blend.postprocess == "best" and blend.merge != "pca"
    chains = (
        list(CHAINS) if searched else ["ppa_pca_ppa" if blend.postprocess == "best" else blend.postprocess]
    )
    best = None
    for chain in chains:
        settled = replace(config, blend=replace(blend, postprocess=chain))
        with phase("table"):
            made = table.build(settled.blend, texts, len(problem.sides))
        with phase("training"):
            prepared = materials.prepare(problem, made, texts, settled.blend, config.network)
            found = validate(problem, prepared, settled, trainer)
        if best is None or found.loss < best.loss:
            chosen = [f"Validation chose --postprocess {chain}."] * searched
            best = replace(found, notes=[*notes, *made.notes, *chosen, *found.notes])
    assert best is not None
    return best
