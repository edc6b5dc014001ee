"""Everything that a run's report says, as numbers. `report.json` is a `Findings`."""

from dataclasses import asdict, astuple, dataclass, fields
from typing import Any

import numpy as np

from blendjax.analysis import metrics
from blendjax.analysis.cartography import DataMap
from blendjax.analysis.evaluation import Answers, Evaluation, evaluate
from blendjax.analysis.intervals import interval
from blendjax.analysis.paired import Difference, difference
from blendjax.analysis.record import Record
from blendjax.analysis.settings import EnergySettings
from blendjax.analysis.variance import Draws, Spread, disagreement, over_draws, spread

SKEW = 1.5
"""Labels count as skewed once the largest class is this many times the smallest."""


@dataclass(frozen=True)
class Seed(metrics.Scores):
    seed: int


@dataclass(frozen=True)
class Baseline(metrics.Scores):
    interval: tuple[float, float]
    difference: Difference
    """The model against this baseline."""


@dataclass(frozen=True)
class Findings(metrics.Scores):
    """The inherited scores are means over the seeds."""

    sentence_accuracy: float | None
    """Of a tagger, whose rows are words."""
    scored_on: str
    source: str
    rows: int
    trained_on: int
    """Scored rows whose text is also that of a training row."""
    training_source: str
    training_rows: int
    classes: tuple[str, ...]
    multilabel: bool
    skewed: bool

    variance: Spread
    seeds: list[Seed]
    disagreement: float | None
    diverged: list[int]
    draws: Draws | None
    learning_curve: dict[int, Spread]
    last_step: Difference | None
    """The learning curve's last point against the one before."""
    baselines: dict[str, Baseline]
    first_seed: Evaluation
    """On test and dev rows, this is the saved file."""
    cartography: dict[str, float]

    network: str
    candidates: dict[str, float]
    model_bytes: int
    texts_per_second: float
    truncated: int
    energy: dict[str, dict[str, Any]]
    energy_settings: EnergySettings
    notes: list[str]
    settings: dict[str, Any]

    @property
    def unit(self) -> str:
        return self.first_seed.unit


def assess(record: Record, right: Answers, data_map: DataMap, trained_on: int) -> Findings:
    """`right` holds the answers for `record.scored`."""
    correct = right.correct(record.probabilities)
    each = [right.scores(seed) for seed in record.probabilities]
    decisions = (metrics.decide(seed, right.multilabel) for seed in record.probabilities)
    curve = {int(rows): right.correct(repeats) for rows, repeats in sorted(record.learning_curve.items())}
    steps = list(curve.values())
    draws = None if record.draws is None else np.array([right.correct(draw) for draw in record.draws])
    class_sizes = record.train.truth(record.classes).sum(axis=0)
    billing = EnergySettings(**{field.name: record.settings[field.name] for field in fields(EnergySettings)})
    return Findings(
        **asdict(metrics.Scores(*np.mean(list(map(astuple, each)), axis=0).tolist())),
        sentence_accuracy=right.sentence_accuracy(record.probabilities),
        scored_on=record.scored_on,
        source=record.scored.source,
        rows=len(record.scored),
        trained_on=trained_on,
        training_source=record.train.source,
        training_rows=len(record.train),
        classes=record.classes,
        multilabel=right.multilabel,
        skewed=right.sentences is None and bool(class_sizes.max() >= SKEW * class_sizes.min()),
        variance=spread(correct),
        seeds=[
            Seed(**asdict(scores), seed=int(seed)) for seed, scores in zip(record.seeds, each, strict=True)
        ],
        disagreement=disagreement(decisions),
        diverged=[int(seed) for seed in record.diverged],
        draws=None if draws is None else over_draws(draws),
        learning_curve={rows: spread(outcomes) for rows, outcomes in curve.items()},
        last_step=difference(steps[-1], steps[-2]) if len(steps) > 1 else None,
        baselines={name: _baseline(right, theirs, correct) for name, theirs in record.baselines.items()},
        first_seed=evaluate(right, record.probabilities[0]),
        cartography=data_map.shares,
        network=record.shipped,
        candidates={name: float(accuracy) for name, accuracy in record.candidates.items()},
        model_bytes=int(record.model_bytes),
        texts_per_second=float(record.texts_per_second),
        truncated=int(record.truncated),
        energy={phase: energy.bill(billing) for phase, energy in record.energy.items()},
        energy_settings=billing,
        notes=list(record.notes),
        settings=dict(record.settings),
    )


def _baseline(right: Answers, probabilities: metrics.Probabilities, ours: np.ndarray) -> Baseline:
    theirs = right.correct([probabilities])
    return Baseline(
        **asdict(right.scores(probabilities)), interval=interval(theirs), difference=difference(ours, theirs)
    )
