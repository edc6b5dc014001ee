"""Flair's method (Akbik, Blythe and Vollgraf 2018): a BiLSTM-CRF over frozen character language models.

Of its published variants, this is the one that adds word embeddings and a character BiLSTM.
"""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from jaxtyping import Array

from blendjax.baselines.taggers.interface import Corpus
from blendjax.baselines.taggers.neural import language_model, optimising, parts, recipe
from blendjax.baselines.taggers.neural.batches import Batch, by_word
from blendjax.baselines.taggers.neural.crf import CRF
from blendjax.baselines.taggers.neural.lexicon import Lexicon
from blendjax.dropout import Key

_LANGUAGE_MODEL = "language-model"


@dataclass(frozen=True)
class Settings(recipe.Settings):
    updates: int = 900
    dropout: float = 0.2
    character_units: int = 48
    units: int = 80
    language_model_units: int = 128
    pretraining_updates: int = 1000
    """Of 2,048 characters each."""
    pretraining_rate: float = 0.015


class Network(recipe.Network):
    def __init__(
        self, lexicon: Lexicon, frozen: int, settings: Settings, random: np.random.Generator
    ) -> None:
        self.words = parts.table(len(lexicon.word_counts), settings.word_width, random, 0.05)
        self.characters = parts.WordSpeller(
            len(lexicon.character_counts), settings.character_width, settings.character_units, random
        )
        inputs = settings.word_width + self.characters.width + frozen
        self.context = parts.Context(inputs, settings.units, len(lexicon.tags), settings.dropout, random)
        self.crf = CRF(len(lexicon.tags))

    def loss(self, batch: Batch, key: Key) -> Array:
        return self.crf.loss(self._scores(batch, key), batch.tags, batch.mask)

    def decode(self, batch: Batch) -> Array:
        return self.crf.decode(self._scores(batch, None), batch.mask)

    def _scores(self, batch: Batch, key: Key) -> Array:
        inputs = [self.words[...][batch.words], self.characters(batch.spellings[0]), batch.vectors]
        return self.context(inputs, batch.mask, key)


def _untrained(lexicon: Lexicon, settings: Settings, seed: int = 0) -> language_model.LanguageModel:
    random = np.random.default_rng(seed)
    return language_model.LanguageModel(
        lexicon, settings.character_width, settings.language_model_units, random
    )


def _pretrain(corpus: Corpus, lexicon: Lexicon, settings: Settings, folder: Path) -> None:
    model = _untrained(lexicon, settings, corpus.seed)
    updates, rate = settings.pretraining_updates, settings.pretraining_rate
    model = language_model.pretrain(model, corpus.text, lexicon, updates, rate, corpus.seed)
    optimising.save(model, folder / _LANGUAGE_MODEL)


def _inputs(lexicon: Lexicon, settings: Settings, folder: Path) -> tuple[list, list[recipe.Frozen]]:
    model = optimising.restore(_untrained(lexicon, settings), folder / _LANGUAGE_MODEL)
    return [by_word(lexicon.character_ids)], [partial(language_model.embed, model, lexicon)]


_RECIPE = recipe.Recipe(Network, Settings, _inputs, _pretrain)
train, load = _RECIPE.train, _RECIPE.load
