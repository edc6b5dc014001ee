"""One epoch of one member, as a pure function. A member is a seed, a fold or a draw."""

import os
from collections.abc import Callable
from functools import cache, partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jaxtyping import Array, ArrayLike, Float, Int

from blendjax.networks.losses import losses

MOMENTUM = 0.9
OPTIMIZERS = {"adam": optax.scale_by_adam(), "momentum": optax.trace(MOMENTUM)}
_STARTS = {name: jax.jit(jax.vmap(each.init)) for name, each in OPTIMIZERS.items()}


class State(NamedTuple):
    network: Any
    average: Any
    """A moving average of the network's weights. This is what predicts."""
    optimizer: optax.OptState


class Batches(NamedTuple):
    rows: Int[np.ndarray, "batches size"]
    targets: Float[np.ndarray, "batches size *time classes"]
    """A tagger has them for each word of a row. All are 0 where there is nothing to learn."""
    weights: Float[np.ndarray, "batches size"]
    """0 where a row only fills its batch."""


class Shared(NamedTuple):
    """What is equal for members that train together."""

    inputs: Any
    prior: Float[np.ndarray, "*time classes"]
    """Logits that the network adds to. They have the shape of a row's."""
    steps: Int[np.ndarray, " batches"]
    """Each batch's longest row."""
    used: Int[ArrayLike, ""]
    """Batches in use. The arrays have room for more, so that folds and refits share a program."""


def _epoch(
    state: State,
    batches: Batches,
    seed: Array,
    pace: Array,
    shared: Shared,
    optimizer: str,
    multilabel: bool,
    alone: bool,
) -> tuple[State, Array]:
    rate, forgetting, number = pace
    key = jax.random.fold_in(jax.random.key(seed), number.astype(int))

    def step(index: Array, carry: tuple[State, Array]) -> tuple[State, Array]:
        state, total = carry
        rows, targets, weights = (array[index] for array in batches)

        def objective(network: Any) -> Array:
            logits = network(shared.inputs, rows, shared.steps[index], jax.random.fold_in(key, index))
            return jnp.mean(weights * losses(shared.prior + logits, targets, multilabel))

        loss, gradients = jax.value_and_grad(objective)(state.network)
        updates, moments = OPTIMIZERS[optimizer].update(gradients, state.optimizer)
        network = optax.tree.add_scale(state.network, -rate, updates)
        stepped = State(network, optax.incremental_update(network, state.average, forgetting), moments)
        # A member with fewer rows than the others of its chunk sits out the last batches.
        state = stepped if alone else optax.tree.where(weights.any(), stepped, state)
        return state, total + loss * len(rows)

    state, total = jax.lax.fori_loop(0, shared.used, step, (state, jnp.float32(0)))
    return state, total / batches.weights.sum()


def _logits(network: Any, rows: Int[Array, "batches size"], shared: Shared) -> Array:
    def step(index: Array, logits: Array) -> Array:
        return logits.at[index].set(network(shared.inputs, rows[index], shared.steps[index]))

    return jax.lax.fori_loop(0, shared.used, step, jnp.zeros((*rows.shape, *shared.prior.shape)))


def _over_members(function: Callable, *arguments: Any) -> Any:
    """`jax.vmap`. A lone member does without: mapped slices become gathers, slow to compile and to run."""
    if len(jax.tree.leaves(arguments)[0]) > 1:
        return jax.vmap(function)(*arguments)
    return jax.tree.map(lambda x: x[None], function(*jax.tree.map(lambda x: x[0], arguments)))


@cache
def compiled(function: Callable, *static: str) -> Callable:
    """On a CPU, level 1 of optimisation compiles a third sooner, and these loops run faster for it."""
    level = "xla_backend_optimization_level"
    ours = jax.default_backend() == "cpu" and level not in os.environ.get("XLA_FLAGS", "")
    return jax.jit(function, static_argnames=static, compiler_options={level: 1} if ours else None)


def start(networks: Any, optimizer: str) -> State:
    """Both optimisers start from zeros, which need no compiling."""
    shapes = _STARTS[optimizer].eval_shape(networks)
    return jax.device_put(
        State(networks, networks, jax.tree.map(lambda x: np.zeros(x.shape, x.dtype), shapes))
    )


def epoch(
    states: State,
    batches: Batches,
    seeds: Array,
    pace: Array,
    shared: Shared,
    optimizer: str,
    multilabel: bool,
) -> tuple[State, Array]:
    """Train a chunk of members. `pace` is the step size, the average's forgetting and the epoch's number."""
    one = partial(_epoch, shared=shared, optimizer=optimizer, multilabel=multilabel, alone=len(seeds) == 1)
    return _over_members(one, states, batches, seeds, pace)


def logits(networks: Any, rows: Array, shared: Shared) -> Float[Array, "members batches size classes"]:
    """Without the prior."""
    return _over_members(partial(_logits, shared=shared), networks, rows)
