"""Steps that the parts of the exported graph share. Values have the shape (rows, time, ...)."""

from typing import NamedTuple

import numpy as np
from onnx import TensorProto

from blendjax.runtime.onnx_builder import Builder


class Side(NamedTuple):
    """One text of each row, with its tokens first and zeros after them."""

    ids: str
    mask: str
    """1.0 for a token."""
    lengths: str
    """(rows, 1)"""

    def first(self, graph: Builder, limit: int) -> "Side":
        ids, mask = (graph("Slice", value, [0], [limit], [1]) for value in (self.ids, self.mask))
        return Side(ids, mask, graph("Min", self.lengths, limit))


def known_tokens(graph: Builder, ids: str, attention_mask: str) -> Side:
    """Drop padding and the unknown piece, and close the gaps, as blendjax's own tokeniser does."""
    known = graph("Cast", graph("Not", graph("Equal", ids, 1)), to=TensorProto.INT64)
    kept = graph("Mul", attention_mask, known)
    # A dropped token adds 0 to the place of the token before it.
    places = graph("Sub", graph("CumSum", kept, 1), 1)
    packed = graph(
        "ScatterElements", graph("Mul", ids, 0), places, graph("Mul", ids, kept), axis=1, reduction="add"
    )
    lengths = graph("ReduceSum", kept, [1])
    return Side(packed, as_float(graph, graph("Less", positions(graph, ids), lengths)), lengths)


def positions(graph: Builder, ids: str) -> str:
    return graph("Range", 0, graph("Gather", graph("Shape", ids), 1), 1)


def as_float(graph: Builder, value: str | np.ndarray) -> str:
    return graph("Cast", value, to=TensorProto.FLOAT)


def rows_of(graph: Builder, table: np.ndarray, indices: str) -> str:
    """The table stays in its stored type, and only the rows that are taken become floats."""
    return as_float(graph, graph("Gather", table, indices))


def weighted_sum(graph: Builder, values: str, factors: str) -> str:
    """Over time: from (rows, time, width) and (rows, time) to (rows, width)."""
    return graph("Squeeze", graph("MatMul", graph("Unsqueeze", factors, [1]), values), [1])


def look_up(graph: Builder, keys: np.ndarray, table: np.ndarray, wanted: str) -> str:
    """The row of `table` for each wanted key; `table[0]` for one that `keys`, which name the others, lack.

    It is a binary search, since ONNX has no portable arithmetic that wraps, which a hash would need.
    """
    order = np.argsort(keys)
    ordered = np.append(-1, keys[order].astype(np.int64))
    found = graph("Mul", wanted, 0)
    for bit in reversed(range(len(keys).bit_length())):
        probe = graph("Min", graph("Add", found, 1 << bit), len(keys))
        found = graph("Where", graph("Less", wanted, graph("Gather", ordered, probe)), found, probe)
    found = graph("Where", graph("Equal", graph("Gather", ordered, found), wanted), found, 0)
    return rows_of(graph, table[np.append(0, order + 1)], found)
