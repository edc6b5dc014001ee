"""Bohnet et al. (2018): a BiLSTM that joins a model of a sentence's characters and one of its words.

Each of the three has its own loss, and no gradient passes from the joining model to the other two.
"""

from dataclasses import dataclass

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array

from blendjax.baselines.taggers.neural import parts, recipe
from blendjax.baselines.taggers.neural.batches import Batch, by_sentence
from blendjax.baselines.taggers.neural.lexicon import Lexicon
from blendjax.dropout import Key, dropout, keys
from blendjax.networks.layers import Affine, BiLSTM


@dataclass(frozen=True)
class Settings(recipe.Settings):
    dropout: float = 0.2
    units: int = 64


class Network(recipe.Network):
    def __init__(
        self, lexicon: Lexicon, frozen: int, settings: Settings, random: np.random.Generator
    ) -> None:
        units, self.rate = settings.units, settings.dropout
        self.characters = parts.table(len(lexicon.character_counts), settings.character_width, random, 0.5)
        self.character_lstm = BiLSTM(settings.character_width, settings.character_units, random)
        self.character_output = Affine(2 * self.character_lstm.width, units, random)
        self.words = parts.table(len(lexicon.word_counts), settings.word_width, random, 0.05)
        self.word_model = parts.Context(settings.word_width + frozen, units, units, self.rate, random)
        self.meta_model = parts.Context(2 * units, units, units, self.rate, random)
        self.character_head, self.word_head, self.meta_head = (
            Affine(units, len(lexicon.tags), random) for _ in range(3)
        )

    def loss(self, batch: Batch, key: Key) -> Array:
        losses = [parts.cross_entropy(scores, batch.tags, batch.mask) for scores in self._scores(batch, key)]
        return jnp.stack(losses).sum()

    def decode(self, batch: Batch) -> Array:
        return self._scores(batch, None)[-1].argmax(axis=-1)

    def _scores(self, batch: Batch, key: Key) -> tuple[Array, Array, Array]:
        spelling, own = batch.spellings[0], keys(key, 3)
        states = self.character_lstm(self.characters[...][spelling.ids], parts.padding(spelling))
        ends = jnp.concatenate([parts.at(states, spelling.first), parts.at(states, spelling.last)], axis=-1)
        characters = jax.nn.elu(self.character_output(dropout(ends, self.rate, own[0])))
        words = jax.nn.elu(self.word_model([self.words[...][batch.words], batch.vectors], batch.mask, own[1]))
        joined = jax.nn.elu(self.meta_model(jax.lax.stop_gradient([characters, words]), batch.mask, own[2]))
        return self.character_head(characters), self.word_head(words), self.meta_head(joined)


_RECIPE = recipe.Recipe(Network, Settings, lambda lexicon, *_: ([by_sentence(lexicon)], []))
train, load = _RECIPE.train, _RECIPE.load
