"""The seconds and the memory of a command or of a call. It needs Linux."""

import ctypes
import gc
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import NamedTuple

BLENDJAX = (sys.executable, "-m", "blendjax")
LONG = 5
"""Seconds from which one measurement is enough."""

# A process starts with its parent's peak, so the command is the child of a small one.
_PROBE = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1000)
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def timed(work, *arguments):
    started = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - started


def process(*command, **environment):
    """One run in an empty folder, with the peak resident size of its largest process."""
    with tempfile.TemporaryDirectory() as folder:
        done = subprocess.run(
            [sys.executable, "-c", _PROBE, *map(str, command)],
            capture_output=True,
            text=True,
            cwd=folder,
            env=os.environ | {"PYTHONPATH": str(Path(__file__).parents[1])} | environment,
        )
    if done.returncode:
        sys.exit(done.stderr)
    return Cost(*map(float, done.stdout.split()))


def call(work):
    """One call, with what it adds to the resident size at its peak."""
    gc.collect()
    time.sleep(0.1)  # The last call's threads stop spinning, and release its buffers.
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")  # The peak starts again from the present size.
    before = _peak()
    return Cost(timed(work), _peak() - before)


def side_by_side(*contenders):
    """Each contender's median `Cost`, taken in turns.

    The first round compiles and fills caches, and counts only for a contender that is too slow to repeat.
    """
    rounds = [[measure()] for measure in contenders]
    quick = [(measure, own) for measure, own in zip(contenders, rounds, strict=True) if own[0].seconds < LONG]
    for _, own in quick:
        own.clear()
    started = time.perf_counter()
    for _ in range(5):
        for measure, own in quick:
            own.append(measure())
        if time.perf_counter() - started > 2 * LONG:
            break
    return [Cost(*map(median, zip(*own, strict=True))) for own in rounds]


def _peak():
    return int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1000
