"""The encoder as a teacher runs it: no gradients, packed rows, every device."""

from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import jax
import jax.numpy as jnp
import numpy as np
from jax.sharding import Mesh, NamedSharding, PartitionSpec
from jaxtyping import Float

from blendjax.embedding.checkpoint import Architecture, Weights
from blendjax.embedding.encoder import EmbeddingLayer, Layer
from blendjax.embedding.names import Layers
from blendjax.embedding.packing import Batch, pack

# Compiling one layer, not the whole model, takes the same short time at any depth.
_embed = jax.jit(EmbeddingLayer.__call__)
_layer = jax.jit(Layer.__call__)


class FrozenEncoder:
    """The input vectors stay in main memory: they can be most of a model, and a batch needs few of them."""

    def __init__(self, architecture: Architecture, weights: Weights) -> None:
        mesh = Mesh(jax.local_devices(), "rows")
        self._words = weights["words"]
        self._by_rows = NamedSharding(mesh, PartitionSpec("rows"))
        layers = [Layer(architecture, weights, index) for index in range(architecture.layers)]
        # From NumPy views, CPU devices share one copy of the weights instead of taking one each.
        modules = jax.tree.map(np.asarray, (EmbeddingLayer(architecture, weights), layers))
        self._embedding, self._layers = jax.device_put(modules, NamedSharding(mesh, PartitionSpec()))

    def states(
        self, sequences: Sequence[Sequence[int]], layers: Layers, shortest_row: int
    ) -> Iterator[tuple[int, Float[np.ndarray, "tokens width"]]]:
        """Each sequence's index and states, in no set order."""
        batches = pack(sequences, shortest_row, self._by_rows.num_devices)
        # Two batches at a time: each fills the gaps of the other, and of the caller.
        with ThreadPoolExecutor(2) as pool:
            started = ((batch, pool.submit(self._run, batch, layers)) for batch in batches)
            running = deque(islice(started, 2))
            while running:
                running.extend(islice(started, 1))
                batch, result = running.popleft()
                states = result.result()
                yield from ((index, states[row, span]) for index, row, span in batch.places)

    def _run(self, batch: Batch, layers: Layers) -> Float[np.ndarray, "rows time width"]:
        inputs = (self._words[batch.ids], batch.positions, batch.segments)
        words, positions, segments = jax.device_put(inputs, self._by_rows)
        states = result = _embed(self._embedding, words, positions)
        for layer in self._layers:
            states = _layer(layer, states, segments)
            result = jnp.maximum(result, states) if layers == "max" else states
        return np.asarray(result)
