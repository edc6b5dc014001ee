"""Batches on several cores. The tokeniser, NumPy and onnxruntime let other threads run while they work."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

MOST_THREADS = 4
"""More would mostly wait for the interpreter, each with a batch in memory."""


def in_threads(work: Callable[[T], R], batches: Sequence[T]) -> list[R]:
    if len(batches) > 1 and (threads := min(_cores(), MOST_THREADS)) > 1:
        with suppress(RuntimeError):  # Python refuses a pool once the main thread has ended.
            from concurrent.futures import ThreadPoolExecutor

            with ThreadPoolExecutor(threads) as pool:
                return list(pool.map(work, batches))
    return list(map(work, batches))


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
