"""One Flax encoder for BERT, DistilBERT, RoBERTa and XLM-R weights."""

import jax
import jax.numpy as jnp
from flax import nnx
from jaxtyping import Array, Bool, Float, Int, PRNGKeyArray

from blendjax.embedding.checkpoint import Architecture, Weights, read_architecture

States = Float[Array, "rows time width"]


def _dropout(x: Array, rate: float, key: PRNGKeyArray | None, site: int) -> Array:
    if key is None or not rate:
        return x
    return jnp.where(
        jax.random.bernoulli(jax.random.fold_in(key, site), 1 - rate, x.shape), x / (1 - rate), 0
    )


class Dense(nnx.Module):
    def __init__(self, weights: Weights, name: str) -> None:
        self.kernel = nnx.Param(jax.device_put(weights[f"{name}.weight"].T))
        self.bias = nnx.Param(jax.device_put(weights[f"{name}.bias"]))

    def __call__(self, x: Float[Array, "tokens inputs"]) -> Float[Array, "tokens outputs"]:
        return x @ self.kernel[...] + self.bias[...][None]


class Norm(nnx.Module):
    def __init__(self, weights: Weights, name: str, epsilon: float) -> None:
        self.scale = nnx.Param(jax.device_put(weights[f"{name}.weight"]))
        self.bias = nnx.Param(jax.device_put(weights[f"{name}.bias"]))
        self.epsilon = epsilon

    def __call__(self, x: Float[Array, "tokens width"]) -> Float[Array, "tokens width"]:
        x = x - x.mean(axis=-1, keepdims=True)
        x = x * jax.lax.rsqrt(jnp.square(x).mean(axis=-1, keepdims=True) + self.epsilon)
        return x * self.scale[...][None] + self.bias[...][None]


class EmbeddingLayer(nnx.Module):
    """LayerNorm(word + position + token type)."""

    def __init__(self, architecture: Architecture, weights: Weights) -> None:
        self.positions = nnx.Param(jax.device_put(weights["positions"][architecture.first_position :]))
        self.types = nnx.Param(jax.device_put(weights["types"])) if architecture.has_types else None
        self.norm = Norm(weights, "norm", architecture.epsilon)
        self.dropout = architecture.dropout

    def __call__(
        self,
        words: States,
        positions: Int[Array, "#rows time"],
        types: Int[Array, "rows time"] | None = None,
        key: PRNGKeyArray | None = None,
    ) -> States:
        x = words + self.positions[...][positions]
        if self.types is not None:
            x += self.types[...][jnp.zeros_like(positions) if types is None else types]
        return _dropout(self.norm(x.reshape(-1, x.shape[-1])), self.dropout, key, 0).reshape(x.shape)


class Layer(nnx.Module):
    """Self-attention, then a feed-forward network with exact GELU; each with a residual and a norm."""

    def __init__(self, architecture: Architecture, weights: Weights, index: int) -> None:
        self.query = Dense(weights, f"{index}.query")
        self.key = Dense(weights, f"{index}.key")
        self.value = Dense(weights, f"{index}.value")
        self.mix = Dense(weights, f"{index}.mix")
        self.attention_norm = Norm(weights, f"{index}.attention_norm", architecture.epsilon)
        self.expand = Dense(weights, f"{index}.expand")
        self.contract = Dense(weights, f"{index}.contract")
        self.output_norm = Norm(weights, f"{index}.output_norm", architecture.epsilon)
        # Not the whole architecture: models that differ only in depth then share one compiled layer.
        self.heads = architecture.heads
        self.dropout = architecture.dropout
        self.attention_dropout = architecture.attention_dropout

    def __call__(
        self, states: States, segments: Int[Array, "rows time"], key: PRNGKeyArray | None = None
    ) -> States:
        """A token attends to the tokens of its row that have the same segment number."""
        x = states.reshape(-1, states.shape[-1])
        x = self.attention_norm(x + _dropout(self.mix(self._attend(x, segments, key)), self.dropout, key, 1))
        hidden = self.expand(x)
        hidden = 0.5 * hidden * (1 + jax.lax.erf(hidden * 0.5**0.5))
        x = self.output_norm(x + _dropout(self.contract(hidden), self.dropout, key, 2))
        return x.reshape(states.shape)

    def _attend(
        self, x: Float[Array, "tokens width"], segments: Int[Array, "rows time"], key: PRNGKeyArray | None
    ) -> Float[Array, "tokens width"]:
        q, k, v = (
            dense(x).reshape(*segments.shape, self.heads, -1) for dense in (self.query, self.key, self.value)
        )
        scores = jnp.einsum("rqhd,rkhd->rhqk", q, k) * q.shape[-1] ** -0.5
        visible = segments[:, None, :, None] == segments[:, None, None, :]
        shares = _dropout(jax.nn.softmax(jnp.where(visible, scores, -1e30)), self.attention_dropout, key, 0)
        return jnp.einsum("rhqk,rkhd->rqhd", shares, v).reshape(x.shape)


class Encoder(nnx.Module):
    """The pretrained model of a hub name or folder. Every weight is an `nnx.Param`."""

    def __init__(self, name: str) -> None:
        self.architecture = architecture = read_architecture(name)
        weights = Weights(name)
        self.words = nnx.Param(jax.device_put(weights["words"]))
        self.embedding = EmbeddingLayer(architecture, weights)
        self.layers = nnx.List([Layer(architecture, weights, index) for index in range(architecture.layers)])

    def __call__(
        self,
        ids: Int[Array, "rows time"],
        mask: Bool[Array, "rows time"],
        types: Int[Array, "rows time"] | None = None,
        *,
        key: PRNGKeyArray | None = None,
    ) -> States:
        """The last layer's states of rows padded on the right. A `key` turns dropout on."""
        keys = [
            None if key is None else jax.random.fold_in(key, index) for index in range(len(self.layers) + 1)
        ]
        states = self.embedding(self.words[...][ids], jnp.arange(ids.shape[1])[None], types, keys[0])
        for layer, layer_key in zip(self.layers, keys[1:], strict=True):
            states = layer(states, mask, layer_key)
        return states
