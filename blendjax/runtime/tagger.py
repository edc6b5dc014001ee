"""A trained tagger. It needs NumPy, a tokeniser and onnxruntime."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, count, pairwise
from typing import Any

import numpy as np

from blendjax.runtime import file
from blendjax.runtime.inputs import sentences_of
from blendjax.runtime.softmax import softmax
from blendjax.runtime.spelling import LONGEST_WORD, Speller
from blendjax.runtime.stack import open_session
from blendjax.runtime.stored import Stored
from blendjax.runtime.tokens import Tokenizer
from blendjax.runtime.words import WordEncoder

Sentences = Iterable[Sequence[str]]

LONGEST_SENTENCE = 1000
"""A longer one is tagged in parts."""
_BATCH = 16_384
"""Words among which each distinct one is encoded once."""
_RUN = 512
"""Words in one run of the graph, padding included."""


class TaggerModel(Stored):
    def _open(self, contents: file.Contents) -> None:
        header, pieces, arrays, self.graph = contents
        self.classes_ = np.array(header["classes"], object)
        speller = Speller(header["features"], Tokenizer(pieces, header["strip_accents"], LONGEST_WORD))
        self.encoder, self._session = WordEncoder(speller, arrays), open_session(self.graph)
        # One prediction tries every array's shape, and leaves no lazy work for threads to race on.
        logits = self.logits([["a"]])
        if logits.shape != (1, len(self.classes_)) or not np.isfinite(logits).all():
            raise ValueError("the logits do not fit the tags")

    def predict(self, sentences: Sentences) -> list[list[Any]]:
        """One list of tags for each list of words."""
        sentences = sentences_of(sentences)
        best = [logits.argmax(axis=1) for logits in self._batches(sentences)]
        return _by_sentence(self.classes_[np.concatenate(best)].tolist(), sentences)

    def predict_proba(self, sentences: Sentences) -> list[np.ndarray]:
        """For each sentence (words, tags), in the order of `classes_`."""
        sentences = sentences_of(sentences)
        return _by_sentence(self.probabilities(sentences), sentences)

    def probabilities(self, sentences: Sequence[Sequence[str]]) -> np.ndarray:
        """Of all words, end to end."""
        return softmax(self.logits(sentences))

    def logits(self, sentences: Sequence[Sequence[str]]) -> np.ndarray:
        return np.concatenate(list(self._batches(sentences)))

    def _batches(self, sentences: Sequence[Sequence[str]]) -> Iterator[np.ndarray]:
        words: list[str] = []
        lengths = []
        for sentence in sentences:
            for start in range(0, len(sentence), LONGEST_SENTENCE):
                words.extend(part := sentence[start : start + LONGEST_SENTENCE])
                lengths.append(len(part))
                if len(words) >= _BATCH:
                    yield self._batch(words, np.array(lengths, np.int32))
                    words, lengths = [], []
        yield self._batch(words, np.array(lengths, np.int32))

    def _batch(self, words: list[str], lengths: np.ndarray) -> np.ndarray:
        numbers = dict(zip(dict.fromkeys(words), count()))
        ids = np.fromiter(map(numbers.__getitem__, words), np.intp, len(words))
        vectors, starts = self.encoder(list(numbers)), lengths.cumsum() - lengths
        logits, waiting = np.empty((len(words), len(self.classes_)), np.float32), (-lengths).argsort()
        while len(waiting):
            steps = np.arange(lengths[waiting[0]])[:, None]
            size = max(_RUN // len(steps), 1)
            rows, waiting = waiting[:size], waiting[size:]
            places, real = starts[rows] + steps, steps < lengths[rows]
            inputs = {
                "vectors": vectors.take(ids.take(places, mode="clip"), axis=0),
                "lengths": lengths[rows],
            }
            logits[places[real]] = self._session.run(None, inputs)[0][real]
        return logits


def _by_sentence(flat: Any, sentences: Sequence[Sequence[str]]) -> list[Any]:
    return [flat[start:end] for start, end in pairwise(accumulate(map(len, sentences), initial=0))]
