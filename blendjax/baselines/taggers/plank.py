"""Plank, Søgaard and Goldberg (2016): a BiLSTM on words and characters that also predicts word frequency."""

from dataclasses import dataclass

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array

from blendjax.baselines.taggers.neural import parts, recipe
from blendjax.baselines.taggers.neural.batches import Batch, by_word
from blendjax.baselines.taggers.neural.lexicon import Lexicon
from blendjax.dropout import Key, keys


@dataclass(frozen=True)
class Settings(recipe.Settings):
    dropout: float = 0.2
    noise: float = 0.2
    """The standard deviation of Gaussian noise on the words' inputs."""
    frequency_weight: float = 0.2
    """Of the auxiliary loss, whose class is int(log(count in training))."""


class Network(recipe.Network):
    def __init__(
        self, lexicon: Lexicon, frozen: int, settings: Settings, random: np.random.Generator
    ) -> None:
        self.settings, self.tags = settings, len(lexicon.tags)
        self.bins = np.log(np.maximum(lexicon.word_counts, 1)).astype(np.uint8).tobytes()
        self.words = parts.table(len(self.bins), settings.word_width, random, 0.05)
        self.characters = parts.WordSpeller(
            len(lexicon.character_counts), settings.character_width, settings.character_units, random
        )
        inputs, outputs = settings.word_width + self.characters.width + frozen, self.tags + max(self.bins) + 1
        self.context = parts.Context(inputs, settings.units, outputs, settings.dropout, random)

    def loss(self, batch: Batch, key: Key) -> Array:
        scores, mask = self._scores(batch, key), batch.mask
        bins = jnp.asarray(np.frombuffer(self.bins, np.uint8), int)[batch.words]
        frequency = parts.cross_entropy(scores[..., self.tags :], bins, mask)
        tagging = parts.cross_entropy(scores[..., : self.tags], batch.tags, mask)
        return tagging + self.settings.frequency_weight * frequency

    def decode(self, batch: Batch) -> Array:
        return self._scores(batch, None)[..., : self.tags].argmax(axis=-1)

    def _scores(self, batch: Batch, key: Key) -> Array:
        """Of the tags, then of the frequency classes."""
        noise, key = keys(key, 2)
        x = jnp.concatenate([self.words[...][batch.words], self.characters(batch.spellings[0])], axis=-1)
        if noise is not None:
            x += self.settings.noise * jax.random.normal(noise, x.shape)
        return self.context([x, batch.vectors], batch.mask, key)


_RECIPE = recipe.Recipe(Network, Settings, lambda lexicon, *_: ([by_word(lexicon.character_ids)], []))
train, load = _RECIPE.train, _RECIPE.load
