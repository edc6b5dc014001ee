"""The sentences of one tagger's fit, packed into rows."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Int

from blendjax.data import splits
from blendjax.data.treebank import Treebank
from blendjax.embedding.packing import pack
from blendjax.errors import InputError

ROW = 64
"""Places in a row. A sentence that does not fit is trained on in equal parts."""
FOLDS = 10
MOST_TARGETS = 200_000_000
"""Words times tags."""


class Part(NamedTuple):
    treebank: Treebank
    rows: Int[np.ndarray, " rows"]
    """Its rows' numbers among those of all parts."""
    ids: Int[np.ndarray, "rows time"]
    places: Int[np.ndarray, " words"]
    """Where each word lies in its flattened rows."""

    def spread(self, values: np.ndarray) -> np.ndarray:
        """From (words, ...) to (rows, time, ...), with zeros in the gaps."""
        rows = np.zeros((self.ids.size, *values.shape[1:]), values.dtype)
        rows[self.places] = values
        return rows.reshape(*self.ids.shape, *values.shape[1:])

    def gathered(self, values: np.ndarray) -> np.ndarray:
        """From (rows, time, ...) to (words, ...)."""
        return values.reshape(-1, *values.shape[2:])[self.places]


@dataclass(frozen=True)
class TaggingProblem:
    train: Treebank
    dev: Treebank | None
    unlabelled: Treebank | None
    seed: int

    @property
    def classes(self) -> tuple[str, ...]:
        return self.train.classes

    @property
    def amount(self) -> str:
        return f"{self.train.size:,} words"

    @cached_property
    def held_out(self) -> np.ndarray:
        """For each training sentence, whether it stands in for the dev sentences."""
        if self.dev:
            return np.zeros(len(self.train), bool)
        tagged = np.flatnonzero([any(tags) for tags in self.train.tags])
        folds = splits.folds(self.train.sentences.take(tagged.tolist()), FOLDS, self.seed)
        if not folds.any():
            raise InputError("All tagged sentences are the same, so none can be held out. Add others.")
        return np.isin(np.arange(len(self.train)), tagged[folds == splits.typical_fold(folds, FOLDS)])

    @cached_property
    def treebanks(self) -> dict[str, Treebank]:
        """`core` is what every member trains on."""
        core, held = (
            self.train.take(np.flatnonzero(rows).tolist()) for rows in (~self.held_out, self.held_out)
        )
        found = {"core": core, "validation": self.dev or held}
        return found | ({"unlabelled": self.unlabelled} if self.unlabelled else {})

    @property
    def known(self) -> list[str]:
        """The parts whose text may shape the saved model."""
        return [name for name in self.treebanks if name != "validation" or not self.dev]

    @property
    def known_texts(self) -> list[str]:
        return [text for name in self.known for text in self.treebanks[name].sentences.texts]

    @cached_property
    def words(self) -> dict[str, int]:
        """Each distinct word's number, from 1."""
        every = (word for part in self.treebanks.values() for words in part.words for word in words)
        return {word: number for number, word in enumerate(dict.fromkeys(every), 1)}

    @cached_property
    def parts(self) -> dict[str, Part]:
        parts, start = {}, 0
        for name, treebank in self.treebanks.items():
            ids, places = _packed([[self.words[word] for word in words] for words in treebank.words])
            parts[name] = Part(treebank, start + np.arange(len(ids)), ids, places)
            start += len(ids)
        return parts

    def truth(self, name: str) -> Float[np.ndarray, "words classes"]:
        """A word with no tag, or with one that training lacks, has only zeros."""
        column: dict[str | None, int] = {tag: index for index, tag in enumerate(self.classes)}
        columns = [column.get(tag, -1) for tags in self.treebanks[name].tags for tag in tags]
        return (np.array(columns)[:, None] == np.arange(len(column))).astype(np.float32)


def _packed(sentences: list[list[int]]) -> tuple[np.ndarray, np.ndarray]:
    spans = []
    for ids in sentences:
        count = -(-len(ids) // (ROW - 1))
        spans += [[*ids[a:b], 0] for a, b in pairwise(len(ids) * n // count for n in range(count + 1))]
    batches, starts, first = list(pack(spans, ROW, 1)), np.zeros(len(spans), int), 0
    for batch in batches:
        for index, row, span in batch.places:
            starts[index] = (first + row) * ROW + span.start
        first += len(batch.ids)
    places = np.concatenate(
        [start + np.arange(len(ids) - 1) for start, ids in zip(starts, spans, strict=True)]
    )
    return np.concatenate([batch.ids for batch in batches])[: places.max() // ROW + 1], places


def pose(
    train: Treebank, dev: Treebank | None, test: Treebank | None, unlabelled: Treebank | None, seed: int
) -> TaggingProblem:
    """Unlabelled sentences that repeat another, or a labelled one, are left out."""
    if unlabelled:
        others = [each.sentences for each in (train, dev, test) if each]
        unlabelled = unlabelled.take(splits.new_rows(unlabelled.sentences, others))
    size = train.size + (unlabelled.size if unlabelled else 0)
    if size * len(train.classes) > MOST_TARGETS:
        raise InputError(
            f"{size:,} words with {len(train.classes):,} tags pass the limit of {MOST_TARGETS:,} words times "
            "tags. Train on a part of them, with --samples."
        )
    return TaggingProblem(train, dev, unlabelled, seed)
