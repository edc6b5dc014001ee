"""`runtime.pooled` as graph nodes. Codes are summed over a text first, and dequantised after."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from blendjax.export import alignment
from blendjax.export.operations import Side, look_up, positions, rows_of, weighted_sum
from blendjax.runtime.onnx_builder import Builder
from blendjax.runtime.pooled import FLOOR, LEAD_DECAY, UNMATCHED_FLOOR, PooledPath
from blendjax.runtime.tokens import Tokens


def terms(
    graph: Builder, sides: Sequence[Side], path: PooledPath, arrays: Mapping[str, np.ndarray]
) -> Iterator[str]:
    """Values of shape (rows, classes) whose sum is the path's logits."""
    reader = path.reader
    channels, _ = reader.read([Tokens(np.zeros(1, np.int32), np.array([0, 1]))] * len(sides))
    names = [(channel.name, channel.side) for channel in channels]
    bases = dict(zip(names, np.split(arrays["scores.basis"], len(names), axis=1), strict=True))
    bigram_bases = np.split(arrays["bigram_scores.basis"], len(sides), axis=1)

    def codes(side: Side) -> str:
        return rows_of(graph, arrays["scores.codes"].T, side.ids)

    def squares(side: Side, factors: str) -> str:
        weights = graph("Mul", rows_of(graph, arrays["weights"], side.ids), factors)
        return graph("Mul", weights, weights)

    def normalised(side: Side, factors: str, floor: np.ndarray) -> str:
        norms = graph("Add", graph("ReduceSum", squares(side, factors), [1]), floor)
        return graph("Mul", factors, graph("Pow", norms, -0.5))

    def scores(found: str, factors: str, basis: np.ndarray) -> str:
        return graph("MatMul", weighted_sum(graph, found, factors), basis)

    for number, side in enumerate(sides):
        found, factors = codes(side), normalised(side, side.mask, FLOOR)
        yield scores(found, factors, bases["all", number])
        yield scores(_bigram_codes(graph, side, arrays), factors, bigram_bases[number])
        if reader.lead:
            steps = graph("Min", positions(graph, side.ids), len(LEAD_DECAY) - 1)
            yield scores(
                found, graph("Mul", side.mask, graph("Gather", LEAD_DECAY, steps)), bases["lead", number]
            )
    if reader.codes is not None:
        sides, statistics = [side.first(graph, reader.limit) for side in sides], []
        for number, matches in enumerate(alignment.match(graph, sides, arrays["table.codes"].T)):
            side = sides[number]
            missed = graph("Mul", side.mask, graph("Sub", 1.0, matches[0]))
            yield scores(codes(side), normalised(side, missed, UNMATCHED_FLOOR), bases["unmatched", number])
            statistics.append(alignment.statistics(graph, matches, squares(side, side.mask)))
        yield graph("MatMul", graph("Concat", *statistics, axis=1), path.head)


def _bigram_codes(graph: Builder, side: Side, arrays: Mapping[str, np.ndarray]) -> str:
    following = graph("Slice", graph("Pad", side.ids, [0, 0, 0, 1]), [1], [2**31], [1])
    keys = graph("Add", graph("Mul", following, 1 << 32), side.ids)
    return look_up(graph, arrays["bigrams"][1:], arrays["bigram_scores.codes"].T, keys)
