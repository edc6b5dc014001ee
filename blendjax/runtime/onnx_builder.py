"""ONNX graphs written as nested calls."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from onnx import ModelProto, NodeProto, TensorProto, helper, numpy_helper

OPSET, IR_VERSION = 17, 10

Shape = Sequence[int | str]


class Builder:
    """`graph("Add", x, 1.0)` adds a node and returns its output's name. Other values become constants."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []

    def __call__(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        names = [value if isinstance(value, str) else self.constant(value) for value in inputs]
        output = f"{self.name}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def constant(self, value: Any) -> str:
        array = np.asarray(value, np.float32 if isinstance(value, float) else None)
        self.constants.append(numpy_helper.from_array(array, f"{self.name}_constant_{len(self.constants)}"))
        return self.constants[-1].name

    def model(
        self, inputs: Mapping[str, tuple[int, Shape]], outputs: Mapping[str, tuple[str, Shape]]
    ) -> ModelProto:
        """`inputs` give each name's type and shape; `outputs` each float output's source and shape."""
        named = [helper.make_node("Identity", [source], [name]) for name, (source, _) in outputs.items()]
        graph = helper.make_graph(
            [*self.nodes, *named],
            self.name,
            [helper.make_tensor_value_info(name, *spec) for name, spec in inputs.items()],
            [
                helper.make_tensor_value_info(name, TensorProto.FLOAT, spec[1])
                for name, spec in outputs.items()
            ],
            self.constants,
        )
        return helper.make_model(graph, opset_imports=[helper.make_opsetid("", OPSET)], ir_version=IR_VERSION)
