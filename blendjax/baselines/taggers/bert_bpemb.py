"""Heinzerling and Strube (2019): a BiLSTM over multilingual BERT, byte-pair subwords and characters."""

from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np
from jaxtyping import Array
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, trainers

from blendjax.baselines.taggers.interface import Corpus
from blendjax.baselines.taggers.neural import parts, recipe, transformer
from blendjax.baselines.taggers.neural.batches import Batch, Speller, by_word
from blendjax.baselines.taggers.neural.lexicon import UNKNOWN, Lexicon
from blendjax.dropout import Key
from blendjax.networks.layers import Affine

_BERT, _SUBWORDS = "bert", "subwords.json"


@dataclass(frozen=True)
class Settings(recipe.Settings):
    updates: int = 700
    rate: float = 0.005
    character_units: int = 48
    """Also those of the BiLSTM over a word's subwords."""
    bert: str = "google-bert/bert-base-multilingual-cased"
    layers: int = 4
    """How many of BERT's layers are kept, from the bottom."""
    bert_width: int = 128
    """BERT's states are projected to this width."""
    subwords: int = 4000


class Network(recipe.Network):
    def __init__(
        self, lexicon: Lexicon, frozen: int, settings: Settings, random: np.random.Generator
    ) -> None:
        units = settings.character_units
        self.characters = parts.WordSpeller(
            len(lexicon.character_counts), settings.character_width, units, random
        )
        self.subwords = parts.WordSpeller(settings.subwords + 2, settings.word_width, units, random)
        self.projection = Affine(frozen, settings.bert_width, random)
        inputs = 4 * units + settings.bert_width
        self.context = parts.Context(inputs, settings.units, len(lexicon.tags), settings.dropout, random)

    def loss(self, batch: Batch, key: Key) -> Array:
        return parts.cross_entropy(self._scores(batch, key), batch.tags, batch.mask)

    def decode(self, batch: Batch) -> Array:
        return self._scores(batch, None).argmax(axis=-1)

    def _scores(self, batch: Batch, key: Key) -> Array:
        characters, subwords = batch.spellings
        # Scaled down, so that one rate suits this wide layer and the LSTMs.
        bert = self.projection(batch.vectors) / 4
        return self.context([self.characters(characters), self.subwords(subwords), bert], batch.mask, key)


def _prepare(corpus: Corpus, lexicon: Lexicon, settings: Settings, folder: Path) -> None:
    transformer.keep(settings.bert, settings.layers, folder / _BERT)
    subwords = Tokenizer(models.BPE(unk_token="<unknown>"))
    subwords.normalizer, subwords.pre_tokenizer = normalizers.Lowercase(), pre_tokenizers.Metaspace()
    trainer = trainers.BpeTrainer(
        vocab_size=settings.subwords + 2,
        limit_alphabet=settings.subwords,
        special_tokens=["<gap>", "<unknown>"],
        show_progress=False,
    )
    subwords.train_from_iterator(chain.from_iterable(corpus.text), trainer)
    subwords.save(str(folder / _SUBWORDS), pretty=False)


def _inputs(lexicon: Lexicon, settings: Settings, folder: Path) -> tuple[list[Speller], list[recipe.Frozen]]:
    subwords = Tokenizer.from_file(str(folder / _SUBWORDS))
    pieces = by_word(lambda word: subwords.encode(word).ids or [UNKNOWN], per_word=1)
    return [by_word(lexicon.character_ids), pieces], [transformer.Transformer(folder / _BERT)]


_RECIPE = recipe.Recipe(Network, Settings, _inputs, _prepare)
train, load = _RECIPE.train, _RECIPE.load
