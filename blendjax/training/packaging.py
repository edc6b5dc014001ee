"""A trained seed as a model file within the size budget."""

import numpy as np

from blendjax.config import Network
from blendjax.errors import InputError
from blendjax.runtime import file
from blendjax.runtime.model import Model
from blendjax.runtime.parts import Parts, to_contents
from blendjax.runtime.quantise import quantise
from blendjax.runtime.stack import StackPath
from blendjax.runtime.tokens import first_rows
from blendjax.training.familiarity import familiarity, usual_lengths
from blendjax.training.fit import Fit, Trained


def package(fit: Fit, trained: Trained, network: Network) -> Model:
    problem, materials = fit.school.problem, fit.materials
    factors = dict(zip(fit.choices, fit.factors.tolist(), strict=True))
    bias, pooled, stack, changes = problem.prior, None, None, None
    if materials.pooling:
        variant = materials.pooling.variants()[fit.choices["pooled"].number]
        pooled, shift = materials.pooling.fold(
            trained.outcomes["pooled"].networks[0], variant, factors["pooled"]
        )
        bias = bias + shift
    if "stack" in factors:
        from blendjax.networks.graph import to_graph

        (layers,) = trained.outcomes["stack"].networks
        head = factors["stack"] * layers.head.kernel[...]
        stack = StackPath(to_graph(layers, materials.plan.width), head, np.empty(0), network.max_tokens)
        bias = bias + factors["stack"] * layers.head.bias[...]
        if layers.changes is not None:
            changes = np.asarray(layers.changes[...])[1 : len(fit.tuned) + 1]
    parts = Parts(
        list(problem.names or problem.classes),
        problem.train.multilabel,
        len(problem.sides) == 2,
        problem.train.layout,
        materials.tokenizer,
        network.max_tokens,
        bias,
        pooled,
        stack,
        problem.prior,
        familiarity(first_rows(materials.sides, problem.known), len(materials.vectors)),
        usual_lengths(materials.sides, problem.known),
    )
    table = dict(materials.stored) if stack or (pooled and pooled.reader.codes is not None) else {}
    coarseness = 0.0
    while coarseness < 10:
        if changes is not None:
            table["tuned.rows"] = fit.tuned.astype(np.int32)
            table["tuned.codes"], table["tuned.basis"] = quantise(changes, coarseness)
        data = file.encode(to_contents(parts, table, coarseness))
        if len(data) <= network.budget:
            return Model(data)
        coarseness = max(0.1, 1.4 * coarseness)
    raise InputError(
        f"The model needs {len(data):,} bytes, more than --max-size {network.max_size}. Raise it."
    )
