"""One Flax encoder for BERT, DistilBERT, RoBERTa and XLM-R weights."""

import jax
import jax.numpy as jnp
from flax import nnx
from jaxtyping import Array, Bool, Float, Int

from blendjax.dropout import Key, dropout, keys
from blendjax.embedding.checkpoint import Architecture, Weights, read_architecture

States = Float[Array, "rows time width"]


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
        key: Key = None,
    ) -> States:
        x = words + self.positions[...][positions]
        if self.types is not None:
            x += self.types[...][jnp.zeros_like(positions) if types is None else types]
        return dropout(self.norm(x.reshape(-1, x.shape[-1])), self.dropout, key).reshape(x.shape)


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
        self,
        states: States,
        segments: Int[Array, "rows time"],
        key: Key = None,
        only: Int[Array, " wanted"] | None = None,
    ) -> States | Float[Array, "wanted width"]:
        """A token attends to the tokens of its row that have the same segment number.

        `only` numbers tokens through all rows. The others then skip three quarters of the layer's work.
        """
        x = states.reshape(-1, states.shape[-1])
        own = keys(key, 3)
        attended = self._attend(x, segments, own[0])
        if only is not None:
            x, attended = x[only], attended[only]
        x = self.attention_norm(x + dropout(self.mix(attended), self.dropout, own[1]))
        hidden = self.expand(x)
        hidden = 0.5 * hidden * (1 + jax.lax.erf(hidden * 0.5**0.5))
        x = self.output_norm(x + dropout(self.contract(hidden), self.dropout, own[2]))
        return x.reshape(states.shape) if only is None else x

    def _attend(
        self, x: Float[Array, "tokens width"], segments: Int[Array, "rows time"], key: Key
    ) -> Float[Array, "tokens width"]:
        q, k, v = (
            dense(x).reshape(*segments.shape, self.heads, -1).swapaxes(1, 2)
            for dense in (self.query, self.key, self.value)
        )
        scores = jnp.einsum("rhqd,rhkd->rhqk", q, k) * q.shape[-1] ** -0.5
        visible = segments[:, None, :, None] == segments[:, None, None, :]
        shares = dropout(jax.nn.softmax(jnp.where(visible, scores, -1e30)), self.attention_dropout, key)
        return (shares @ v).swapaxes(1, 2).reshape(x.shape)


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
        segments: Bool[Array, "rows time"] | Int[Array, "rows time"],
        types: Int[Array, "rows time"] | None = None,
        *,
        positions: Int[Array, "rows time"] | None = None,
        only: Int[Array, " wanted"] | None = None,
        key: Key = None,
    ) -> States | Float[Array, "wanted width"]:
        """The last layer's states, of all tokens or of those in `only`. A `key` turns dropout on.

        For rows padded on the right, `segments` is the mask. Rows of several texts need `positions` too.
        """
        own = keys(key, len(self.layers) + 1)
        positions = jnp.arange(ids.shape[1])[None] if positions is None else positions
        states = self.embedding(self.words[...][ids], positions, types, own[0])
        for number, layer in enumerate(self.layers, 1):
            states = layer(states, segments, own[number], only if number == len(self.layers) else None)
        return states
