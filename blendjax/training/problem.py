"""The rows of one fit, and the splits that validate it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from jaxtyping import Float, Int

from blendjax.config import Schedule
from blendjax.data import splits
from blendjax.data.examples import Examples
from blendjax.errors import InputError
from blendjax.training import calibration

PARTS = ("train", "hints", "unlabelled", "dev", "test")
FOLDS = 5
MANY_ROWS = 10_000
"""From here on one fold validates well enough."""


class Split(NamedTuple):
    trained: Int[np.ndarray, " trained"]
    watched: Int[np.ndarray, " watched"]


class Lesson(NamedTuple):
    """What a member learns from."""

    rows: Int[np.ndarray, " rows"]
    targets: Float[np.ndarray, "rows classes"]
    weights: Float[np.ndarray, " rows"]


@dataclass(frozen=True)
class Problem:
    """Rows are numbered through the `PARTS`, in that order."""

    train: Examples
    classes: tuple[str, ...]
    unlabelled: Examples | None = None
    dev: Examples | None = None
    test: Examples | None = None
    balanced: bool = False
    seed: int = 0
    hinted: bool = False
    names: Sequence[Any] | None = None
    """What the model calls the classes, if not by those strings."""

    @cached_property
    def hints(self) -> Examples | None:
        """Each class's name as one more text of that class, if the names are words: `lost_card`, `Sport`."""
        words = [re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)) for name in self.classes]
        texts = [" ".join(each) for each in words]
        if (
            not self.hinted
            or self.train.pairs is not None
            or min(map(len, texts)) < 3
            or len(set(texts)) < len(texts)
        ):
            return None
        return Examples(texts, [0] * len(texts), labels=[(name,) for name in self.classes])

    @property
    def parts(self) -> dict[str, Examples]:
        return {name: rows for name in PARTS if (rows := getattr(self, name))}

    @property
    def amount(self) -> str:
        return f"{len(self.train):,} rows"

    def rows(self, name: str) -> Int[np.ndarray, " rows"]:
        sizes = {part: len(examples) for part, examples in self.parts.items()}
        return np.flatnonzero(np.repeat(list(sizes), list(sizes.values())) == name)

    @property
    def known(self) -> int:
        """The rows whose texts may shape the model come first. This is their number."""
        return len(self.train) + len(self.hints or ()) + len(self.unlabelled or ())

    @cached_property
    def sides(self) -> list[list[str]]:
        columns = ("texts",) if self.train.pairs is None else ("texts", "pairs")
        return [[text for part in self.parts.values() for text in getattr(part, side)] for side in columns]

    @property
    def known_texts(self) -> list[str]:
        return [text for side in self.sides for text in side[: self.known]]

    @cached_property
    def truth(self) -> Float[np.ndarray, "rows classes"]:
        """Of the rows before `test`, whose labels training never sees."""
        parts = [part.truth(self.classes) for name, part in self.parts.items() if name != "test"]
        return np.concatenate(parts, dtype=np.float32)

    @cached_property
    def weights(self) -> Float[np.ndarray, " rows"]:
        """With `balanced`, each class weighs the same; a row with several labels weighs as its rarest."""
        if not self.balanced:
            return np.ones(len(self.truth), np.float32)
        counts = self.truth[: len(self.train)].sum(axis=0)
        weights = (self.truth / np.maximum(counts, 1)).max(axis=1, initial=1 / counts.max())
        return weights / weights[: len(self.train)].mean()

    @cached_property
    def prior(self) -> Float[np.ndarray, " classes"]:
        rows = self.rows("train")
        shares = (self.weights[rows] @ self.truth[rows] + 0.5) / (len(rows) + 1)
        return np.log(shares / (1 - shares) if self.train.multilabel else shares).astype(np.float32)

    @cached_property
    def validation(self) -> list[Split]:
        if self.dev:
            return [Split(self.rows("train"), self.rows("dev"))]
        folds = splits.folds(self.train, FOLDS, self.seed)
        numbers = (
            [splits.typical_fold(folds, FOLDS)] if len(folds) >= MANY_ROWS else np.unique(folds).tolist()
        )
        return [Split(np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)) for fold in numbers]

    @cached_property
    def validated(self) -> Int[np.ndarray, " rows"]:
        """The rows that the validation splits watch, in their order."""
        return np.concatenate([split.watched for split in self.validation])

    def lesson(self, rows: Int[np.ndarray, " rows"]) -> Lesson:
        rows = np.append(rows, self.rows("hints"))
        return Lesson(rows, self.truth[rows], self.weights[rows])

    def calibrate(self, logits: Sequence[Float[np.ndarray, "validated classes"]]) -> calibration.Calibration:
        rows = self.validated
        # A dev row whose label training never saw says nothing about the networks.
        usable = np.flatnonzero(self.truth[rows].any(axis=1) | self.train.multilabel)
        usable = usable[:: 1 + len(usable) * min(len(self.classes), 100) // 150_000]
        truth, weights = self.truth[rows[usable]], self.weights[rows[usable]]
        return calibration.calibrate(
            [each[usable] for each in logits], self.prior, truth, weights, self.train.multilabel
        )

    def probabilities(self, logits: Sequence[np.ndarray], factors: np.ndarray) -> np.ndarray:
        total = self.prior + sum(
            np.float32(factor) * each for factor, each in zip(factors, logits, strict=True)
        )
        return calibration.probabilities(total, self.train.multilabel)


def pose(
    train: Examples,
    schedule: Schedule,
    unlabelled: Examples | None = None,
    dev: Examples | None = None,
    test: Examples | None = None,
    classes: tuple[str, ...] = (),
    names: Sequence[Any] | None = None,
) -> Problem:
    if unlabelled:
        if (unlabelled.pairs is None) != (train.pairs is None):
            raise InputError(
                "The unlabelled rows must be pairs of texts if, and only if, the labelled ones are."
            )
        unlabelled = unlabelled.take(splits.new_rows(unlabelled, filter(None, (train, dev, test))))
    balanced = schedule.class_weight == "balanced"
    problem = Problem(
        train,
        classes or train.classes,
        unlabelled or None,
        dev,
        test,
        balanced,
        schedule.seed,
        schedule.label_hints,
        names,
    )
    if not all(len(split.trained) for split in problem.validation):
        raise InputError(
            "Duplicates and groups tie all rows together, so none can be held out. Add other rows."
        )
    return problem
