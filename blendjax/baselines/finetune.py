"""A pretrained transformer with a linear head on its first token, and all its weights trained."""

from collections.abc import Iterator
from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
import optax
from flax import nnx
from jaxtyping import Array, ArrayLike, Float, Int

from blendjax.baselines.packed import Encoded, Packed, batches, shape_for
from blendjax.dropout import Key, dropout, keys
from blendjax.embedding.encoder import Encoder
from blendjax.networks.layers import Affine
from blendjax.networks.losses import losses
from blendjax.networks.shapes import pad_rows

WARM_UP = 0.1
"""The share of the steps over which the step size rises. It then falls to zero."""
HEAD_SCALE = 0.02
PREDICTED_AT_ONCE = 32

_OPTIMIZER = optax.chain(optax.clip_by_global_norm(1.0), optax.scale_by_adam())


class Classifier(nnx.Module):
    def __init__(self, encoder: Encoder, prior: Float[np.ndarray, " classes"], seed: int) -> None:
        random, shape = np.random.default_rng(seed), (encoder.architecture.width, len(prior))
        self.encoder, self.head = encoder, Affine(*shape, random)
        self.head.kernel = nnx.Param(random.normal(0, HEAD_SCALE, shape).astype(np.float32))
        self.head.bias = nnx.Param(prior)

    def __call__(self, batch: Packed, key: Key = None) -> Float[Array, "room classes"]:
        """A `key` turns dropout on."""
        ids, types, positions, segments, firsts, _ = map(jnp.asarray, batch)
        body, head = keys(key, 2)
        x = self.encoder(ids, segments, types, positions=positions, only=firsts, key=body)
        return self.head(dropout(x, self.encoder.architecture.dropout, head))


def usual_epochs(rows: int) -> int:
    """Three, or more if there are so few rows that three would take less than about 90 steps."""
    return int(np.clip(-(-1500 // rows), 3, 20))


def rates(steps: int, peak: float) -> Float[np.ndarray, " steps"]:
    corners = (0, np.ceil(WARM_UP * steps), steps + 1)
    return np.interp(np.arange(1, steps + 1), corners, (0, peak, 0)).astype(np.float32)


class FineTuning:
    """Trains on some of the first `known` examples, with one compiled program, and predicts with another."""

    def __init__(self, encoded: Encoded, known: int, batch_size: int, multilabel: bool) -> None:
        self._encoded, self._batch_size, self._multilabel = encoded, batch_size, multilabel
        self._shape = shape_for(encoded.lengths[:known], batch_size)
        # Adam leaves a vector that has no gradient as it is, so only those of these pieces take part.
        self._pieces, slots = np.unique(encoded.ids[:known], return_inverse=True)
        self._renumbered = encoded._replace(ids=slots.reshape(known, -1).astype(np.int32))

    def dealt(self, examples: Int[np.ndarray, " rows"], seed: int, epoch: int) -> list[Packed]:
        return batches(self._renumbered, examples, self._shape, np.random.default_rng([seed, epoch]))

    def train(
        self,
        start: Classifier,
        lesson: tuple[Int[np.ndarray, " rows"], Float[np.ndarray, "rows classes"], np.ndarray],
        seed: int,
        epochs: int,
        learning_rate: float,
    ) -> Iterator[Classifier]:
        """The network after each epoch; the next epoch takes over its memory. `start` is left as it is.

        `lesson` is the examples, their targets and their weights.
        """
        examples, targets, weights = lesson
        words, pieces = np.asarray(start.encoder.words[...]), self._pieces
        network = jax.tree.map(jnp.array, _with_words(start, pad_rows(words[pieces])))
        moments = _OPTIMIZER.init(network)
        for epoch in range(epochs):
            dealt = self.dealt(examples, seed, epoch)
            steps = epochs * len(dealt)
            for step, batch in enumerate(dealt, epoch * len(dealt)):
                shares = weights[batch.places] * (batch.places >= 0) / np.float32(self._batch_size)
                pace = rates(steps, learning_rate)[step], np.array([seed, step], np.uint32)
                network, moments = _step(
                    network, moments, batch, targets[batch.places], shares, *pace, self._multilabel
                )
            table = words.copy()
            table[pieces] = np.asarray(network.encoder.words[...])[: len(pieces)]
            yield _with_words(network, jax.device_put(table))

    def logits(
        self, network: Classifier, examples: Int[np.ndarray, " rows"]
    ) -> Float[np.ndarray, "rows classes"]:
        shape = shape_for(self._encoded.lengths, PREDICTED_AT_ONCE)
        dealt = batches(self._encoded, examples, shape, np.random.default_rng(0))
        places = np.concatenate([batch.places for batch in dealt])
        logits = np.concatenate([_logits(network, batch) for batch in dealt])
        return logits[places >= 0][np.argsort(places[places >= 0])]


def _with_words(network: Classifier, words: ArrayLike) -> Classifier:
    copy = jax.tree.map(lambda leaf: leaf, network)
    copy.encoder.words = nnx.Param(words)
    return copy


_logits = jax.jit(Classifier.__call__)


@partial(jax.jit, static_argnames="multilabel", donate_argnames=("network", "moments"))
def _step(
    network: Classifier,
    moments: optax.OptState,
    batch: Packed,
    targets: Float[Array, "room classes"],
    shares: Float[Array, " room"],
    rate: Float[Array, ""],
    seed_and_step: Int[Array, "2"],
    multilabel: bool,
) -> tuple[Classifier, optax.OptState]:
    def objective(network: Classifier) -> Array:
        logits = network(batch, jax.random.fold_in(jax.random.key(seed_and_step[0]), seed_and_step[1]))
        return shares @ losses(logits, targets, multilabel)

    updates, moments = _OPTIMIZER.update(jax.grad(objective)(network), moments)
    return optax.tree.add_scale(network, -rate, updates), moments
