"""A vector for each word from its spelling and its pieces, a stack of layers over those, and a head."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from flax import nnx
from jaxtyping import Array, Float, Int

from blendjax.config import Network
from blendjax.dropout import Key, dropout, keys
from blendjax.networks.layers import LAYERS, Affine, Layer, Padding
from blendjax.networks.loops import Steps
from blendjax.runtime.words import ends_and_mean

SPELLING_GAIN, PIECE_GAIN = 0.12, 0.3
"""Adam's steps are as large for a rare feature as for a common one. These slow both tables' learning."""
RARE = 4
"""In training, a value that occurs n times is hidden with the probability RARE / (RARE + n)."""
FEATURE_DROPOUT, PIECE_DROPOUT, WORD_DROPOUT = 0.3, 0.2, 0.08


class Widths(NamedTuple):
    spelling: int
    piece: int
    word: int


class Rows(NamedTuple):
    """What the members of a run share. A row holds whole sentences, with a gap after each."""

    words: Int[Array, "examples time"]
    """0 in the gaps."""
    features: Int[Array, "features words"]
    pieces: Int[Array, "slots words"]
    counts: Float[Array, " values"]
    """How often each value of a feature occurs in training."""
    table: Float[Array, "pieces dim"]
    context: Float[Array, "examples time width"] | None = None
    """A transformer's vector for each word in its sentence. Only a tagger that teaches another has them."""


class _Noise:
    """Each call draws afresh. Without a key there is no noise."""

    def __init__(self, key: Key) -> None:
        self._keys = iter(keys(key, 8))

    def dropout(self, x: Array, rate: float, shape: tuple[int, ...] | None = None) -> Array:
        return dropout(x, rate, next(self._keys), shape)

    def uniform(self, size: int) -> Array:
        return jnp.ones(size) if (key := next(self._keys)) is None else jax.random.uniform(key, (size,))


class TaggerNetwork(nnx.Module):
    def __init__(
        self,
        network: Network,
        widths: Widths,
        values: int,
        dim: int,
        classes: int,
        random: np.random.Generator,
        context: int = 0,
    ) -> None:
        self.spelling = nnx.Param(np.zeros((values, widths.spelling), np.float32))
        self.narrowing = Affine(dim, widths.piece, random).kernel
        self.mix = Affine(widths.spelling + 3 * widths.piece, widths.word, random)
        self.context = Affine(context, widths.word, random) if context else None
        self.layers: nnx.List[Layer] = nnx.List([])
        width = widths.word
        for kind in network.kinds:
            self.layers.append(LAYERS[kind](width, network.filters, network.units, random))
            width = self.layers[-1].width
        self.head = Affine(widths.word + width, classes, random)
        self.dropout = network.dropout

    def __call__(
        self, inputs: Rows, rows: Int[Array, " rows"], steps: Steps, key: Key = None
    ) -> Float[Array, "rows time classes"]:
        """A `key` turns dropout on."""
        noise, words = _Noise(key), inputs.words[rows].T
        x = self.mix(noise.dropout(self._joined(inputs, words.ravel(), noise), self.dropout))
        if self.context is not None and inputs.context is not None:
            context = inputs.context[rows].swapaxes(0, 1).reshape(words.size, -1)
            x += self.context(noise.dropout(PIECE_GAIN * context, self.dropout))
        shown = (words.ravel() > 0) & (noise.uniform(words.size) >= WORD_DROPOUT)
        x = states = noise.dropout(jnp.tanh(x) * shown[:, None], self.dropout).reshape(*words.shape, -1)
        sentences = jnp.cumsum(words == 0, axis=0)
        own = (sentences[:, None] == jnp.arange(len(words) // 2)[:, None]) & (words > 0)[:, None]
        for layer in self.layers:
            states = layer(states, Padding(own, steps))
        return self.head(jnp.concatenate([x, noise.dropout(states, self.dropout)], axis=2)).swapaxes(0, 1)

    def _joined(
        self, inputs: Rows, words: Int[Array, " words"], noise: _Noise
    ) -> Float[Array, "words joined"]:
        features, pieces = inputs.features[:, words], inputs.pieces[:, words]
        # One draw for each word: it loses its rare features together, as a new word would lack them.
        shown = (features > 0) & (noise.uniform(len(words)) >= RARE / (RARE + inputs.counts[features]))
        weights = noise.dropout(SPELLING_GAIN * shown, FEATURE_DROPOUT)
        # As a product with the words first: on a CPU, XLA takes six times as long to sum along the features.
        values = self.spelling[...].at[features.T].get(mode="promise_in_bounds")
        spelled = jnp.einsum("wf,wfd->wd", weights.T, values)
        parts = ends_and_mean(jnp, inputs.table.at[pieces].get(mode="promise_in_bounds"), pieces)
        pieced = jnp.hstack([part @ self.narrowing[...] for part in parts])
        return jnp.hstack([spelled, noise.dropout(pieced, PIECE_DROPOUT, (len(words), 1))])
