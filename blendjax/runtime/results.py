"""Predictions as the columns that `blendjax predict` writes."""

from collections import Counter
from functools import cache
from typing import Any

import numpy as np

from blendjax.errors import InputError
from blendjax.runtime.model import Model
from blendjax.runtime.wanted import Wanted

FLAGS = ("no_evidence", "unfamiliar", "truncated")
DECIMALS = 4


class Results:
    """Labels batches, as text cells or as JSON values, and counts the flags that they get."""

    def __init__(self, model: Model, wanted: Wanted, as_text: bool) -> None:
        if model.multilabel and wanted.top_k > 1:
            raise InputError("--top-k needs a model that gives each text one label. Use --probabilities.")
        self._model, self._wanted, self._as_text = model, wanted, as_text
        self._labels = np.array(
            [*map(str, model.classes_), ""] if as_text else [*model.parts.classes, None], object
        )
        self.counts = Counter[str]()

    @property
    def names(self) -> list[str]:
        return list(self.columns([]))

    def columns(self, inputs: Any) -> dict[str, list]:
        wanted, found = self._wanted, self._model.assess(inputs)
        probabilities = found.probabilities
        columns = self._several(probabilities) if self._model.multilabel else self._ranked(probabilities)
        if wanted.probabilities:
            for label, column in zip(self._model.classes_, probabilities.T, strict=True):
                columns[f"probability_{label}"] = self._shares(column)
        marks = np.array([found.no_evidence, found.unfamiliar, found.truncated])
        self.counts.update(dict(zip(FLAGS, marks.sum(axis=1).tolist(), strict=True)))
        if wanted.flags:
            columns["flags"] = [self._list(np.compress(row, FLAGS).tolist(), " ") for row in marks.T]
        if wanted.explain:
            columns["explanation"] = [self._explanation(each) for each in inputs]
        return columns

    def _ranked(self, probabilities: np.ndarray) -> dict[str, list]:
        columns, remaining = {}, probabilities.copy()
        for rank in range(1, 1 + min(self._wanted.top_k, probabilities.shape[1])):
            best = remaining.argmax(axis=1)
            places = np.arange(len(best)), best
            confidence, remaining[places] = probabilities[places], -1
            suffix = f"_{rank}" * (rank > 1)
            if rank == 1:
                best = np.where(confidence < self._wanted.min_confidence, -1, best)
            columns[f"prediction{suffix}"] = self._labels[best].tolist()
            columns[f"confidence{suffix}"] = self._shares(confidence)
        return columns

    def _several(self, probabilities: np.ndarray) -> dict[str, list]:
        """A row's confidence is that of its least certain label, whether given or withheld."""
        chosen = probabilities >= max(0.5, self._wanted.min_confidence)
        separator = self._model.layout.label_separator or "|"
        return {
            "prediction": [self._list(self._labels[:-1][row].tolist(), separator) for row in chosen],
            "confidence": self._shares(np.maximum(probabilities, 1 - probabilities).min(axis=1)),
        }

    def _shares(self, values: np.ndarray) -> list:
        if not self._as_text:
            return values.round(DECIMALS).tolist()
        if len(values) < 100:
            return [f"{value:.{DECIMALS}f}" for value in values.round(DECIMALS).tolist()]
        return _spelled_shares()[np.rint(values * 10**DECIMALS).astype(int)].tolist()

    def _list(self, items: list, separator: str) -> Any:
        return separator.join(items) if self._as_text else items

    def _explanation(self, text: Any) -> Any:
        effects = self._model.explain(text)
        if self._as_text:
            return "; ".join(f"{word} ({effect:+.2f})" for word, effect in effects)
        return [{"word": word, "effect": round(effect, DECIMALS)} for word, effect in effects]


@cache
def _spelled_shares() -> np.ndarray:
    return np.array([f"{step / 10**DECIMALS:.{DECIMALS}f}" for step in range(10**DECIMALS + 1)], object)
