"""Work on a tall matrix, a block of rows at a time and a block on each core.

Temporary arrays then stay in the processor's cache, JAX never holds a copy of the whole matrix, and one
compiled program serves any number of rows.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any, TypeVar

import numpy as np
from jaxtyping import Float
from joblib import cpu_count
from threadpoolctl import ThreadpoolController

ROWS = 2048

T = TypeVar("T")
Matrix = Float[np.ndarray, "rows _width"]

_libraries = cache(ThreadpoolController)


def each(work: Callable[[slice], T], rows: int) -> Iterator[T]:
    with _libraries().limit(limits=1, user_api="blas"), ThreadPoolExecutor(cpu_count()) as pool:
        yield from pool.map(work, (slice(start, start + ROWS) for start in range(0, rows, ROWS)))


def mean(work: Callable[[Matrix], Any], x: Matrix) -> np.ndarray:
    """The sum of `work` over the blocks of `x`, divided by its rows; in float64."""
    return np.asarray(sum(each(lambda rows: work(x[rows]), len(x)), np.float64(0)) / len(x))


def near_mean(x: Matrix) -> Float[np.ndarray, "1 width"]:
    """A point from which squares can be summed in one pass. It is exact in a constant column."""
    return x[:1] + (x[:ROWS] - x[:1]).mean(axis=0)


def mapped(work: Callable[..., Any], width: int, *matrices: Matrix, out: Matrix | None = None) -> Matrix:
    """The rows that `work` makes of each block of the `matrices`."""
    out = np.empty((len(matrices[0]), width), np.float32) if out is None else out
    list(each(lambda rows: np.copyto(out[rows], work(*(x[rows] for x in matrices))), len(out)))
    return out


def whole(kernel: Callable[..., Any], *constants: Any) -> Callable[..., np.ndarray]:
    """A jitted function from rows to rows, made to see only full blocks."""

    def work(*blocks: Matrix) -> np.ndarray:
        rows = len(blocks[0])
        full = blocks if rows == ROWS else (np.pad(x, ((0, ROWS - rows), (0, 0))) for x in blocks)
        return np.asarray(kernel(*full, *constants))[:rows]

    return work
