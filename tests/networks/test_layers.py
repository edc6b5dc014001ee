"""The hand-written loops against plain Flax and JAX, values and gradients."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from flax import nnx

from blendjax.networks.layers import LAYERS, Padding
from blendjax.networks.loops import max_over_time
from blendjax.networks.names import KINDS, paper_stacks, parse_stack

LENGTHS = np.array([5, 1, 3])
TIME, WIDTH = 28, 4  # Long enough that attention takes a shorter length.
MASK = np.arange(TIME)[:, None] < LENGTHS


def plain_cnn(layer, x):
    kernel = layer.filters.kernel[...].reshape(3, WIDTH, -1)
    y = jax.lax.conv_general_dilated(x[None], kernel, (1,), "SAME", dimension_numbers=("NWC", "WIO", "NWC"))
    return jax.nn.relu(y[0] + layer.filters.bias[...])


def plain_lstm(layer, x):
    def in_flax_order(weights):
        i, o, f, g = jnp.split(weights, 4, axis=-1)
        return jnp.concatenate([i, f, g, o], axis=-1)

    cell = nnx.OptimizedLSTMCell(WIDTH, layer.width, rngs=nnx.Rngs(0))
    kernel = in_flax_order(layer.gates.kernel[...])
    cell.dense_i.kernel[...], cell.dense_h.kernel[...] = kernel[:WIDTH], kernel[WIDTH:]
    cell.dense_h.bias[...] = in_flax_order(layer.gates.bias[...])
    carry, states = (jnp.zeros(layer.width),) * 2, []
    for row in x:
        carry, state = cell(carry, row)
        states.append(state)
    return jnp.stack(states)


def plain_attention(layer, x):
    q, k, v = jnp.split(layer.projections(x)[:, None], 3, axis=-1)
    return x + jax.nn.dot_product_attention(q, k, v)[:, 0]


PLAIN = {
    "cnn": plain_cnn,
    "lstm": plain_lstm,
    "bilstm": lambda layer, x: jnp.hstack(
        [plain_lstm(layer.forward, x), plain_lstm(layer.backward, x[::-1])[::-1]]
    ),
    "attn": plain_attention,
}


@pytest.mark.parametrize("kind", KINDS)
def test_values_and_gradients_equal_those_of_each_text_alone_in_plain_flax(kind):
    random = np.random.default_rng(0)
    layer = LAYERS[kind](WIDTH, 6, 5, random)
    layer = jax.tree.map(lambda w: np.float32(w + 0.3 * random.normal(size=w.shape)), layer)
    x = np.float32(random.normal(size=(TIME, 3, WIDTH)))
    probe = np.float32(random.normal(size=(TIME, 3, layer.width)))

    def fast(layer, x):
        return layer(x * MASK[:, :, None], Padding(MASK[:, None], jnp.int32(LENGTHS.max())))

    def plain(layer, x):
        rows = [
            jnp.pad(PLAIN[kind](layer, x[:n, row]), ((0, TIME - n), (0, 0))) for row, n in enumerate(LENGTHS)
        ]
        return jnp.stack(rows, axis=1)

    def with_gradients(function):
        y, pull = jax.vjp(function, layer, x)
        return y, pull(probe)

    ours, theirs = (
        jax.tree.leaves(jax.jit(with_gradients, static_argnums=0)(each)) for each in (fast, plain)
    )
    for one, other in zip(ours, theirs, strict=True):
        np.testing.assert_allclose(one, other, atol=2e-5)


def test_max_pooling_and_its_gradient_keep_the_texts_of_a_pair_apart():
    x = np.float32(np.random.default_rng(0).normal(size=(TIME, 3, WIDTH)))
    masks = np.stack([MASK, np.broadcast_to(np.arange(TIME)[:, None] >= 6, MASK.shape)], axis=1)
    ours = jax.value_and_grad(lambda x: jnp.sin(max_over_time(x, masks, TIME)).sum())(x)
    theirs = jax.value_and_grad(lambda x: jnp.sin(jnp.where(masks[..., None], x[:, None], -9).max(0)).sum())(
        x
    )
    for one, other in zip(ours, theirs, strict=True):
        np.testing.assert_allclose(one, other, atol=1e-6)


def test_the_paper_has_105_stacks():
    stacks = set(map(parse_stack, paper_stacks()))
    assert [sum(stack.count("attn") == n for stack in stacks) for n in range(3)] == [39, 39, 27]
