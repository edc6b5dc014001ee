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
from blendjax.report.plots import MOST_POINTS
from blendjax.runs.scoring import scoring
from blendjax.sweeps.plan import Trial
from blendjax.sweeps.result import MAP_COLUMNS, Result, without_figures
from blendjax.sweeps.systems import SYSTEMS
from blendjax.training.devices import prepare_jax
from blendjax.training.fit import Diverged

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
            return without_figures(trial.config.schedule.seed_range, "diverged", str(error))


def _measure(trial: Trial) -> Result:
    config = trial.config
    meter = Meter(config.energy.watts_per_core, prepare_jax())
    problem = trial.draw.posed(config.schedule)
    scored = scoring(problem, trial.draw.set_aside)
    observed = SYSTEMS[trial.cell.baseline](problem, config, scored, trial.config.schedule.seed_range, meter)
    shared = observed.facts | _costs(meter, len(trial.config.schedule.seed_range) * len(scored.splits))
    shared |= {"scored_on": scored.name, "scored_rows": len(scored.examples)}

    truth, multilabel = scored.examples.truth(problem.classes), problem.train.multilabel
    runs, correct, maps = [], [], []
    for number in trial.config.schedule.seed_range:
        if (seed := observed.seeds.get(number)) is None:
            runs.append({"seed": number, "status": "diverged", "message": "Its loss is not finite."})
            continue
        scores = asdict(metrics.scores(truth, seed.probabilities, multilabel))
        dynamics = Dynamics(seed.gold[None], seed.correct[None])
        maps.append(data_map(dynamics, problem.truth[scored.splits[0].trained] > 0, None))
        runs.append({"seed": number, "status": "ok"} | scores | maps[-1].shares | shared)
        correct.append(metrics.correct(truth, seed.probabilities, multilabel))
    if not maps:
        return Result(runs, np.array(correct, bool))
    mapped = np.column_stack([getattr(maps[0], name) for name in MAP_COLUMNS]).astype(np.float32)
    return Result(runs, np.array(correct, bool), mapped[:: -(-len(mapped) // MOST_POINTS)])


def _costs(meter: Meter, networks: int) -> dict[str, Any]:
    phases = meter.phases
    energy = phases["seeds"].scaled(1 / networks)
    if "teacher" in phases:  # A single network would need all of that pass.
        energy += phases["teacher"]
    return {
        "training_seconds": energy.seconds,
        "training_joules": energy.joules,
        "energy_basis": energy.basis,
        "validation_seconds": phases["training"].seconds,
        "table_seconds": phases["table"].seconds,
        "setup_joules": phases["table"].joules + phases["training"].joules,
    }
