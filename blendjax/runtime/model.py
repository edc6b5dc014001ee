"""A trained classifier. It needs NumPy and a tokeniser, and onnxruntime if it has a stack."""

import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from blendjax.errors import InputError
from blendjax.runtime import file
from blendjax.runtime.inputs import columns
from blendjax.runtime.parts import from_contents
from blendjax.runtime.softmax import softmax
from blendjax.runtime.stored import Stored
from blendjax.runtime.tagger import TaggerModel
from blendjax.runtime.threads import in_threads
from blendjax.runtime.tokens import Tokens

Inputs = Iterable[str] | Iterable[tuple[str, str]]

_BATCH = 1000
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+(?:['’]\w+)?|\S")


class Assessment(NamedTuple):
    """One entry per input."""

    probabilities: np.ndarray
    no_evidence: np.ndarray
    """A text is empty, or the model knows none of it. The probabilities are then the classes' shares."""
    unfamiliar: np.ndarray
    """The input is unlike the training texts, in its words or its length."""
    truncated: np.ndarray


class Model(Stored):
    def _open(self, contents: file.Contents) -> None:
        self.parts = parts = from_contents(contents)
        self.classes_ = np.array(parts.classes)
        self.multilabel, self.paired, self.layout = parts.multilabel, parts.paired, parts.layout
        self._bias = parts.bias[None]  # For one text, equal shapes spare NumPy its slow broadcasting.
        self._paths = [path for path in (parts.pooled, parts.stack) if path]
        # Using the last piece tries every array's shape, and leaves no lazy work for threads to race on.
        last = Tokens(np.array([0, len(parts.tokenizer.pieces) - 1], np.int32), np.array([0, 2]))
        logits, *_ = self._assess([last] * (1 + self.paired))
        if not (self._paths and logits.shape == (1, len(self.classes_)) and np.isfinite(logits).all()):
            raise ValueError("the logits do not fit the classes")
        parts.tokenizer([""])

    def predict(self, inputs: Inputs) -> Any:
        """An array of labels; for a multi-label model, a list of labels for each input."""
        logits = self._batched(inputs, self._logits)
        if self.multilabel:
            return [self.classes_[row].tolist() for row in logits >= 0]
        return self.classes_[logits.argmax(1)]

    def predict_proba(self, inputs: Inputs) -> np.ndarray:
        """(inputs, classes), in the order of `classes_`."""
        return self._probabilities(self._batched(inputs, self._logits))

    def assess(self, inputs: Inputs) -> Assessment:
        """The probabilities, with the reasons to distrust each."""
        sides = self._sides(inputs)
        found = self._batched_sides(sides, lambda tokens: np.column_stack(self._assess(tokens)))
        no_evidence, unfamiliar, cut = found[:, -3:].T > 0
        return Assessment(
            self._probabilities(found[:, :-3]), no_evidence, unfamiliar, self._long(sides) | cut
        )

    def truncated(self, inputs: Inputs) -> np.ndarray:
        """As in `assess`, without the cost of predicting."""
        sides = self._sides(inputs)
        return self._long(sides) | self._batched_sides(sides, self._cut)

    def explain(self, text: str | tuple[str, str], top: int = 5) -> list[tuple[str, float]]:
        """The words that moved the prediction most: by how much its log-odds fall when each is left out."""
        sides = [side[0][: self.parts.tokenizer.max_length] for side in self._sides([text])]
        spans: dict[tuple[int, str], list[tuple[int, int]]] = {}
        for side, whole in enumerate(sides):
            for word in _WORD.finditer(whole):
                spans.setdefault((side, word[0].lower()), []).append(word.span())
        variants = [[whole] * (len(spans) + 1) for whole in sides]
        for row, ((side, _), places) in enumerate(spans.items(), 1):
            cuts = [0, *(edge for span in places for edge in span), None]
            variants[side][row] = " ".join(
                sides[side][a:b] for a, b in zip(cuts[::2], cuts[1::2], strict=True)
            )
        logits = self._batched_sides(variants, self._logits).astype(float)
        odds = logits[:, (best := logits[0].argmax())]
        if not self.multilabel:
            odds = odds - np.logaddexp.reduce(np.delete(logits, best, axis=1), axis=1)
        words = (sides[side][slice(*places[0])] for (side, _), places in spans.items())
        effects = zip(words, (odds[0] - odds[1:]).tolist(), strict=True)
        return sorted((effect for effect in effects if effect[1]), key=lambda effect: -abs(effect[1]))[:top]

    def _batched(self, inputs: Any, work: Callable[[list[Tokens]], np.ndarray]) -> np.ndarray:
        if type(inputs) is list and 0 < len(inputs) <= _BATCH and not self.paired:
            try:
                return work([self.parts.tokenizer(inputs)])
            except (TypeError, LookupError):  # Not all are strings; the long way says what is wrong.
                pass
        return self._batched_sides(self._sides(inputs), work)

    def _batched_sides(
        self, sides: list[list[str]], work: Callable[[list[Tokens]], np.ndarray]
    ) -> np.ndarray:
        rows, tokenizer = len(sides[0]), self.parts.tokenizer

        def batch(at: int) -> np.ndarray:
            return work([tokenizer(side[at : at + _BATCH] or [""]) for side in sides])

        return np.concatenate(in_threads(batch, range(0, max(rows, 1), _BATCH)))[:rows]

    def _sides(self, inputs: Any) -> list[list[str]]:
        sides = columns(inputs)
        if not sides[0]:
            return [[]] * (1 + self.paired)
        if len(sides) != 1 + self.paired:
            wanted = (
                'pairs, such as [("first", "second")]' if self.paired else 'single texts, such as ["text"]'
            )
            raise InputError(f"This model takes {wanted}.")
        return sides

    def _logits(self, sides: Sequence[Tokens]) -> np.ndarray:
        logits = self._bias
        for path in self._paths:
            logits = logits + path.logits(sides)
        for tokens in sides:
            if len(tokens.offsets) > 2 or len(tokens.ids) == 1:
                logits[tokens.lengths == 1] = self.parts.prior
        return logits

    def _assess(self, sides: Sequence[Tokens]) -> tuple[np.ndarray, ...]:
        parts, lengths = self.parts, np.array([side.lengths for side in sides])
        sums = (
            np.add.reduceat(parts.familiarity.take(ids), offsets[:-1], dtype=int) for ids, offsets in sides
        )
        empty, (fewest, most), total = lengths.min(axis=0) == 1, parts.usual_lengths, lengths.sum(axis=0)
        unfamiliar = (sum(sums) < 0) | (total < fewest) | (total > most)
        return self._logits(sides), empty, unfamiliar & ~empty, self._cut(sides)

    def _long(self, sides: list[list[str]]) -> np.ndarray:
        limit = self.parts.tokenizer.max_length
        return np.max([np.fromiter(map(len, side), int, len(side)) for side in sides], axis=0) > limit

    def _cut(self, sides: Sequence[Tokens]) -> np.ndarray:
        parts = self.parts
        limited = parts.stack or (parts.pooled and parts.pooled.reader.codes is not None)
        return (np.max([side.lengths for side in sides], axis=0) > parts.max_tokens) & bool(limited)

    def _probabilities(self, logits: np.ndarray) -> np.ndarray:
        return np.exp(-np.logaddexp(0, -logits.astype(float))) if self.multilabel else softmax(logits)


def load(source: str | Path) -> Model | TaggerModel:
    """Open a model file, a run folder or a hub id. This runs no code from the file, and imports no JAX."""
    path = file.locate(source)
    if path.stat().st_size > file.MAX_BYTES:
        raise InputError(f"{path} has over {file.MAX_BYTES:,} bytes, so it is not a blendjax model.")
    contents = file.decode(data := path.read_bytes(), str(path))
    return (TaggerModel if contents.header["task"] == "tag" else Model)(data, str(path), contents)
