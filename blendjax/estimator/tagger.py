"""The tagger as an estimator."""

import logging
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from blendjax.data.treebank import Treebank, check_tagged, check_trainable
from blendjax.errors import InputError
from blendjax.estimator.base import Estimator
from blendjax.recipes import configure
from blendjax.runtime.inputs import sentences_of
from blendjax.runtime.tagger import Sentences

Tags = Iterable[Sequence[str | None]]

log = logging.getLogger(__name__)


class Tagger(Estimator):
    """Takes the flags of `blendjax train` that shape a model, as keywords. None leaves the default.

    >>> tagger = Tagger(max_size="1MB").fit(sentences, tags)
    >>> tagger.predict([["It", "rains", "."]])

    After `fit`, `model_` is the `blendjax.TaggerModel`, and `validation_accuracy_` is the token accuracy on
    `dev`, or of a second fit on the tenth of the sentences that it left out.
    """

    def fit(
        self,
        X: Sentences,
        y: Tags,
        dev: tuple[Sentences, Tags] | None = None,
        unlabelled: Sentences | None = None,
    ) -> Self:
        """`X` holds a list of words for each sentence, and `y` a list of tags. None and `_` are no tag."""
        config, train = configure(self._given() | {"task": "tag"}), _treebank(X, y)
        check_trainable(train)
        validation = _treebank(*dev) if dev else None
        if validation is not None:
            check_tagged(validation, train.classes)
        more = None if unlabelled is None else _treebank(unlabelled)

        from blendjax.training.checkpoints import Checkpoints
        from blendjax.training.tagging.fit import fit
        from blendjax.training.tagging.problem import pose
        from blendjax.training.trainer import Trainer

        seed, trainer = config.schedule.seed, Trainer(Checkpoints(), config.schedule.chunk)
        found = fit(pose(train, validation, None, more, seed), config, trainer, [seed], [] if dev else [seed])
        for note in found.notes:
            log.info(note)
        self.model_, self.validation_accuracy_ = found.model(), found.validation_accuracy
        self.classes_ = self.model_.classes_
        return self

    def predict(self, X: Sentences) -> list[list[str]]:
        check_is_fitted(self)
        return self.model_.predict(X)

    def predict_proba(self, X: Sentences) -> list[np.ndarray]:
        check_is_fitted(self)
        return self.model_.predict_proba(X)

    def score(self, X: Sentences, y: Tags) -> float:
        """Token accuracy, over the words that have a tag."""
        scored = _treebank(X, y)
        pairs = zip(chain(*self.predict(scored.words)), chain(*scored.tags), strict=True)
        return float(np.mean([ours == theirs for ours, theirs in pairs if theirs]))


def _treebank(X: Any, y: Any = None) -> Treebank:
    """Sentences with no words are left out."""
    words = sentences_of(X)
    tags = [[None] * len(each) for each in words] if y is None else list(y)
    if len(words) != len(tags):
        raise InputError(
            f"There are {len(words):,} sentences and {len(tags):,} lists of tags. Give one each."
        )
    for number, (sentence, own) in enumerate(zip(words, tags, strict=True)):
        if isinstance(own, str) or not hasattr(own, "__len__") or len(own) != len(sentence):
            raise InputError(
                f"Sentence {number} has {len(sentence):,} words. Give it a list of as many tags."
            )
        if not all(tag is None or isinstance(tag, str) for tag in own):
            raise InputError(f"Sentence {number} has a tag that is not a string. Convert it, or give None.")
    kept = [number for number, sentence in enumerate(words) if len(sentence)]
    return Treebank(
        [list(map(str, words[number])) for number in kept],
        [[None if tag in (None, "", "_") else str(tag) for tag in tags[number]] for number in kept],
        [[number + 1] * len(words[number]) for number in kept],
    )
