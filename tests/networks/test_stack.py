import jax
import numpy as np
import pytest

from blendjax.config import Network
from blendjax.networks import stack
from blendjax.networks.graph import to_graph
from blendjax.runtime.stack import StackPath
from blendjax.runtime.tokens import Tokens

TABLE = np.float32(np.random.default_rng(0).normal(size=(30, 6)) * (np.arange(30) > 0)[:, None])
NONE = np.arange(0)


def tokens(lengths, seed):
    random = np.random.default_rng(seed)
    ids = np.concatenate([[0, *random.integers(1, 30, length - 1)] for length in lengths])
    return Tokens(np.int32(ids), np.cumsum([0, *lengths]))


def logits(network, sides, limit=128):
    inputs = stack.sequences(sides, limit, TABLE, NONE)
    rows = np.arange(len(sides[0].lengths))
    return jax.jit(stack.Stack.__call__)(network, inputs, rows, stack.lengths(inputs)[rows].max())


def made(name, sides):
    network = stack.Stack(Network(stack=name, filters=5, units=4), 6, sides, 3, 0, np.random.default_rng(1))
    random = np.random.default_rng(2)
    return jax.tree.map(lambda w: np.float32(np.float16(w + 0.2 * random.normal(size=w.shape))), network)


@pytest.mark.parametrize(
    ("name", "sides"), [("cnn+lstm", 1), ("bilstm+attn+cnn+attn+lstm", 2), ("attn+cnn", 2)]
)
def test_the_graph_equals_the_flax_form(name, sides):
    """The graph reads each text by itself, so this also shows that nothing passes between a pair's texts."""
    network = made(name, sides)
    texts = [tokens([4, 1, 30, 9], 0), tokens([7, 3, 1, 60], 1)][:sides]
    path = StackPath(to_graph(network, 6), network.head.kernel[...], TABLE, np.float32(1), 40)
    np.testing.assert_allclose(
        path.logits(texts) + network.head.bias[...], logits(network, texts, 40), atol=2e-5
    )


def test_padding_changes_nothing():
    network, texts = made("cnn+attn+bilstm", 1), tokens([4, 1, 70], 0)
    alone = logits(network, [texts.take(np.arange(2))])
    np.testing.assert_allclose(logits(network, [texts])[:2], alone, atol=1e-6)
