"""Batches on several cores. The tokeniser, NumPy and onnxruntime let other threads run while they work."""

import os
from collections.abc import Callable, Sequence
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

MOST_THREADS = 4
"""More would mostly wait for the interpreter, each with a batch in memory."""


def in_threads(work: Callable[[T], R], batches: Sequence[T]) -> list[R]:
    if len(batches) < 2 or (threads := min(_cores(), MOST_THREADS)) < 2:
        return list(map(work, batches))
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(work, batches))


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
