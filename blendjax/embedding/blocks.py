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

ROWS = 1024

T = TypeVar("T")
Matrix = Float[np.ndarray, "rows _width"]

_libraries = cache(ThreadpoolController)
_cores = cache(cpu_count)


def each(work: Callable[[slice], T], rows: int, start: int = 0) -> Iterator[T]:
    with _libraries().limit(limits=1, user_api="blas"), ThreadPoolExecutor(_cores()) as pool:
        yield from pool.map(work, (slice(at, at + ROWS) for at in range(start, rows, ROWS)))


def mean(work: Callable[[Matrix], Any], x: Matrix) -> np.ndarray:
    """The sum of `work` over the blocks of `x`, divided by its rows; in float64."""
    return np.asarray(sum(each(lambda rows: work(x[rows]), len(x)), np.float64(0)) / len(x))


def near_mean(x: Matrix) -> Float[np.ndarray, "1 width"]:
    """A point from which squares can be summed in one pass. It is exact in a constant column."""
    return x[:1] + (x[:ROWS] - x[:1]).mean(axis=0)


def mapped(work: Callable[..., Matrix], *matrices: Matrix, out: Matrix | None = None) -> Matrix:
    """The rows that `work` makes of each block of the `matrices`."""

    def done(rows: slice) -> Matrix:
        return work(*(x[rows] for x in matrices))

    # The first block gives the width, and compiles what the threads then share.
    (first,) = each(done, 1)
    out = np.empty((len(matrices[0]), first.shape[1]), np.float32) if out is None else out
    out[:ROWS] = first
    list(each(lambda rows: np.copyto(out[rows], done(rows)), len(out), ROWS))
    return out


def whole(kernel: Callable[..., Any], *constants: Any) -> Callable[..., np.ndarray]:
    """A jitted function from rows to rows, made to see only full blocks."""

    def work(*blocks: Matrix) -> np.ndarray:
        rows = len(blocks[0])
        full = blocks if rows == ROWS else (np.pad(x, ((0, ROWS - rows), (0, 0))) for x in blocks)
        return np.asarray(kernel(*full, *constants))[:rows]

    return work
