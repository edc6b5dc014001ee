"""`runtime.alignment` as graph nodes."""

from collections.abc import Sequence

import numpy as np

from blendjax.export.operations import Side, as_float, rows_of, weighted_sum
from blendjax.runtime.alignment import CENTRES, EXACT, FLOOR, WIDTHS
from blendjax.runtime.onnx_builder import Builder


def match(graph: Builder, sides: Sequence[Side], codes: np.ndarray) -> list[tuple[str, str]]:
    """For each side, the `best` and the `run` of `Matches`."""
    a, b = (rows_of(graph, codes, side.ids) for side in sides)
    a_scales, b_scales = (
        graph("Pow", graph("Max", graph("ReduceSumSquare", each, axes=[2], keepdims=0), 1.0), -0.5)
        for each in (a, b)
    )
    scales = graph("Mul", graph("Unsqueeze", a_scales, [2]), graph("Unsqueeze", b_scales, [1]))
    cosines = graph("Mul", graph("MatMul", a, graph("Transpose", b, perm=[0, 2, 1])), scales)
    a_ids, b_ids = graph("Unsqueeze", sides[0].ids, [2]), graph("Unsqueeze", sides[1].ids, [1])
    same = graph("And", graph("Equal", a_ids, b_ids), graph("Greater", b_ids, 0))
    cosines = graph("Where", same, 1.0, cosines)
    before = graph("Slice", graph("Pad", cosines, [0, 1, 1, 0, 0, 0]), [0, 0], [-1, -1], [1, 2])
    runs = graph("Min", cosines, before)
    return [
        (
            graph("ReduceMax", cosines, axes=[axis], keepdims=0),
            graph("ReduceMax", runs, axes=[axis], keepdims=0),
        )
        for axis in (2, 1)
    ]


def statistics(graph: Builder, matches: tuple[str, str], weights: str) -> str:
    best, run = (graph("Unsqueeze", each, [2]) for each in matches)
    distances = graph("Div", graph("Sub", best, CENTRES), WIDTHS)
    bins = graph("Exp", graph("Mul", graph("Mul", distances, distances), -0.5))
    parts = graph("Concat", bins, best, run, as_float(graph, graph("Greater", run, EXACT)), axis=2)
    whole, sums = graph("ReduceSum", weights, [1]), weighted_sum(graph, parts, weights)
    amounts = graph("Log", graph("Add", graph("Concat", whole, sums, axis=1), 1.0))
    return graph("Concat", graph("Div", sums, graph("Add", whole, FLOOR)), amounts, axis=1)
