"""A stack's weights and operations, which do not depend on the machine."""

import jax
import numpy as np
from jaxtyping import Int

from blendjax.networks.layers import Attention
from blendjax.networks.stack import Stack


def parameters(stack: Stack) -> int:
    """Of the layers and the head; not of the table, tuned or not."""
    return sum(leaf.size for leaf in jax.tree.leaves([stack.layers, stack.head]))


def flops_per_token(stack: Stack, lengths: Int[np.ndarray, " texts"]) -> int:
    """Of the layers' matrix products in prediction, with a multiplication and an addition counted as two.

    A token meets each kernel once. In attention it also meets every token of its text, twice.
    """
    kernels = sum(leaf.size for leaf in jax.tree.leaves(stack.layers) if leaf.ndim == 2)
    attended = sum(layer.width for layer in stack.layers if isinstance(layer, Attention))
    return round(2 * kernels + 4 * attended * float(np.average(lengths, weights=lengths)))
