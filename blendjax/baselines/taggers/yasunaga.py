"""Yasunaga, Kasai and Radev (2018): a BiLSTM-CRF on words and characters, trained adversarially."""

from dataclasses import dataclass
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jaxtyping import Array

from blendjax.baselines.taggers.neural import parts, recipe
from blendjax.baselines.taggers.neural.batches import Batch, by_word
from blendjax.baselines.taggers.neural.crf import CRF
from blendjax.baselines.taggers.neural.lexicon import Lexicon
from blendjax.dropout import Key

Nudges = tuple[Array, Array]
"""What is added to the embeddings of a batch's words and of its characters."""


@dataclass(frozen=True)
class Settings(recipe.Settings):
    updates: int = 800
    character_units: int = 48
    units: int = 80
    alpha: float = 0.05
    """The perturbation's norm is alpha times the square root of the number of inputs."""


class Network(recipe.Network):
    def __init__(
        self, lexicon: Lexicon, frozen: int, settings: Settings, random: np.random.Generator
    ) -> None:
        self.alpha, self.counts = (
            settings.alpha,
            (tuple(lexicon.word_counts), tuple(lexicon.character_counts)),
        )
        self.words = parts.table(len(lexicon.word_counts), settings.word_width, random, 0.01)
        self.characters = parts.WordSpeller(
            len(lexicon.character_counts), settings.character_width, settings.character_units, random
        )
        inputs = settings.word_width + self.characters.width + frozen
        self.context = parts.Context(inputs, settings.units, len(lexicon.tags), settings.dropout, random)
        self.crf = CRF(len(lexicon.tags))

    def loss(self, batch: Batch, key: Key, nudges: Nudges | None = None) -> Array:
        return self.crf.loss(self._scores(batch, key, nudges), batch.tags, batch.mask)

    def decode(self, batch: Batch) -> Array:
        return self.crf.decode(self._scores(batch, None, None), batch.mask)

    def gradient(self, batch: Batch, key: Key) -> Any:
        """The mean of the gradients on the clean inputs and on the worst ones nearby."""
        ids, (words, characters) = (
            batch.spellings[0].ids,
            (self.words.shape[1], self.characters.table.shape[1]),
        )
        inputs = batch.mask.sum() * words + (ids > 0).sum() * characters

        def attack(nudges: Nudges, _: None) -> tuple:
            gradient, slopes = jax.grad(Network.loss, (0, 3))(self, batch, key, nudges)
            scale = self.alpha * jnp.sqrt(inputs) / (optax.tree.norm(slopes) + 1e-12)
            return optax.tree.scale(scale, slopes), gradient

        # A scan compiles the network once for both passes.
        clean = (jnp.zeros((*batch.words.shape, words)), jnp.zeros((*ids.shape, characters)))
        return jax.tree.map(lambda both: both.mean(axis=0), jax.lax.scan(attack, clean, length=2)[1])

    def _scores(self, batch: Batch, key: Key, nudges: Nudges | None) -> Array:
        spelling, (to_words, to_characters) = batch.spellings[0], nudges or (0.0, 0.0)
        words = _normalised(self.words[...], self.counts[0], batch.words) + to_words
        characters = _normalised(self.characters.table[...], self.counts[1], spelling.ids) + to_characters
        spelled = parts.final_states(self.characters.lstm, characters, spelling)
        return self.context([words, spelled, batch.vectors], batch.mask, key)


def _normalised(table: Array, counts: tuple[int, ...], ids: Array) -> Array:
    """Rows scaled to mean 0 and variance 1 over running text, so that growing cannot outdo the attack."""
    shares = jnp.asarray(np.array(counts, np.float32) / sum(counts))
    mean = shares @ table
    return (table[ids] - mean) * jax.lax.rsqrt(shares @ jnp.square(table) - mean**2 + 1e-6)


_RECIPE = recipe.Recipe(Network, Settings, lambda lexicon, *_: ([by_word(lexicon.character_ids)], []))
train, load = _RECIPE.train, _RECIPE.load
