"""The pooled path's head: one linear map from dense and sparse features."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from flax import nnx
from jaxtyping import Array, Float, Int, PRNGKeyArray

BIAS_FEATURE = 0.1
"""The bias is the weight of this constant, which keeps its steps in proportion to the others'."""


class Features(NamedTuple):
    dense: Float[Array, "examples dense"]
    scales: Float[Array, " dense"]
    """Of the dense columns. Gradient descent learns a column faster the larger it is."""
    starts: Int[Array, " examples+1"]
    columns: Int[Array, " entries"]
    values: Float[Array, " entries"]
    """The sparse features, in compressed rows."""
    places: Int[Array, " capacity"]
    """0, 1, 2, ... up to the most entries that a batch can have."""


class Linear(nnx.Module):
    def __init__(self, dense: int, sparse: int, classes: int) -> None:
        self.dense = nnx.Param(np.zeros((dense, classes), np.float32))
        self.sparse = nnx.Param(np.zeros((sparse, classes), np.float32))
        self.bias = nnx.Param(np.zeros(classes, np.float32))

    def __call__(
        self, inputs: Features, rows: Int[Array, " rows"], steps: Array, key: PRNGKeyArray | None = None
    ) -> Float[Array, "rows classes"]:
        starts, counts = inputs.starts[rows], inputs.starts[rows + 1] - inputs.starts[rows]
        ends = jnp.cumsum(counts)
        owners = jnp.cumsum(jnp.zeros_like(inputs.places).at[ends].add(1, mode="drop"))
        # Places past the batch's last entry have an owner out of range, which the sum drops.
        entries = inputs.places + (starts + counts - ends)[owners]
        terms = self.sparse[...][inputs.columns[entries]] * inputs.values[entries][:, None]
        sparse = jax.ops.segment_sum(terms, owners, len(rows), indices_are_sorted=True)
        return (inputs.dense[rows] * inputs.scales) @ self.dense[...] + sparse + BIAS_FEATURE * self.bias[...]
