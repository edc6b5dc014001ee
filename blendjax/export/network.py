"""A whole model as one ONNX graph, from token ids to probabilities."""

from typing import Any

import numpy as np
import onnx

from blendjax.export import pooled, stack
from blendjax.export.operations import known_tokens
from blendjax.runtime import file
from blendjax.runtime.model import Model
from blendjax.runtime.onnx_builder import Builder

INPUTS = (("input_ids", "attention_mask"), ("pair_input_ids", "pair_attention_mask"))


class _Sharing(Builder):
    """Stores equal constants once, since both sides and both paths read the same tables."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._names: dict[tuple, str] = {}

    def constant(self, value: Any) -> str:
        array = np.asarray(value)
        key = (type(value), array.dtype, array.shape, array.tobytes())
        if key not in self._names:
            self._names[key] = super().constant(value)
        return self._names[key]


def to_onnx(model: Model) -> onnx.ModelProto:
    parts, arrays, graph = model.parts, file.decode(model.data, "The model").arrays, _Sharing("blendjax")
    inputs = INPUTS[: 1 + parts.paired]
    sides = [known_tokens(graph, *names) for names in inputs]
    terms = list(pooled.terms(graph, sides, parts.pooled, arrays)) if parts.pooled else []
    if parts.stack:
        terms.append(stack.logits(graph, sides, parts.stack, arrays))
    no_evidence = graph("Less", graph("Min", *(side.lengths for side in sides)), 2)
    logits = graph("Where", no_evidence, parts.prior, graph("Sum", parts.bias, *terms))
    probabilities = graph("Sigmoid" if parts.multilabel else "Softmax", logits)
    network = graph.model(
        {name: (onnx.TensorProto.INT64, ["rows", f"{names[0]}_time"]) for names in inputs for name in names},
        {"probabilities": (probabilities, ["rows", len(parts.classes)])},
    )
    facts = {"max_length": str(parts.tokenizer.max_length), "multilabel": str(parts.multilabel).lower()}
    onnx.helper.set_model_props(network, facts)
    return network
