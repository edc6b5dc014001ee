"""Several runs or models on the same rows, each against the first."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from blendjax.analysis import metrics
from blendjax.analysis.paired import Difference, difference
from blendjax.analysis.scorecard import Scorecard
from blendjax.analysis.variance import spread
from blendjax.data.labels import label_key
from blendjax.errors import InputError

Cards = Sequence[tuple[str, Scorecard]]


@dataclass(frozen=True)
class System:
    name: str
    accuracy: float
    std: float | None
    interval: tuple[float, float]
    seeds: int
    macro_f1: float
    f1: dict[str, float]
    """By class. Like `macro_f1`, of the first seed."""
    difference: Difference | None
    """Against the first system."""
    trained_on_lines: list[int] | None
    """Scored rows that it was trained on. None if its training rows are not known."""


@dataclass(frozen=True)
class Comparison:
    rows: int
    support: dict[str, int]
    systems: list[System]
    without_trained_rows: "Comparison | None" = None
    """The same on the rows that no system was trained on, if some rows are such and some are not."""


def compare(cards: Cards) -> Comparison:
    aligned = _aligned(cards)
    fresh = ~np.any([card.trained_on for _, card in aligned], axis=0)
    if fresh.all() or not fresh.any():
        return _compare(aligned)
    fair = _compare([(name, _take(card, np.flatnonzero(fresh))) for name, card in aligned])
    return replace(_compare(aligned), without_trained_rows=fair)


def _compare(cards: Cards) -> Comparison:
    _, first = cards[0]
    systems = []
    for name, card in cards:
        accuracy, decisions = spread(card.correct), card.predicted.astype(np.float32)
        f1 = metrics.per_class(card.truth, decisions, card.multilabel).f1
        system = System(
            name,
            accuracy.mean,
            accuracy.std,
            accuracy.interval,
            seeds=len(card.correct),
            macro_f1=metrics.macro_f1(card.truth, decisions, card.multilabel),
            f1=dict(zip(card.labels.tolist(), f1.tolist(), strict=True)),
            difference=None if card is first else difference(card.correct, first.correct),
            trained_on_lines=np.sort(card.lines[card.trained_on]).tolist()
            if card.training_rows.size
            else None,
        )
        systems.append(system)
    support = zip(first.labels.tolist(), first.truth.sum(axis=0).tolist(), strict=True)
    return Comparison(len(first.rows), {label: rows for label, rows in support if rows}, systems)


def _aligned(cards: Cards) -> Cards:
    """The cards with their rows in one order. They must have the same texts with the same labels."""
    keys = [_keys(card) for _, card in cards]
    wanted, aligned = sorted(keys[0]), []
    for (name, card), own in zip(cards, keys, strict=True):
        order = sorted(range(len(own)), key=own.__getitem__)
        if [own[row] for row in order] != wanted:
            raise InputError(
                f"{cards[0][0]} and {name} were not scored on the same labelled rows: they have "
                f"{len(wanted):,} and {len(own):,}, and share {len(set(own) & set(wanted)):,}. "
                "Score both on one file with --test FILE."
            )
        aligned.append((name, _take(card, np.array(order))))
    return aligned


def _keys(card: Scorecard) -> list[tuple[int, tuple[str, ...]]]:
    """Each row's text and labels. The reader spells a label as each model does, so spelling is ignored."""
    labels = np.array([label_key(label) for label in card.labels.tolist()], object)
    named = cache(lambda marks: tuple(sorted(labels[np.frombuffer(marks, bool)])))
    return list(zip(card.rows.tolist(), map(named, map(np.ndarray.tobytes, card.truth)), strict=True))


def _take(card: Scorecard, rows: np.ndarray) -> Scorecard:
    by_row = {
        name: getattr(card, name)[rows] for name in ("truth", "predicted", "rows", "lines", "trained_on")
    }
    return replace(card, correct=card.correct[:, rows], **by_row)
