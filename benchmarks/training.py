"""Twenty seeds of cnn+lstm: our trainer against PyTorch, on the same batches in float32.

Each contender is a new process with no compilation cache. It trains one epoch to warm up, then all seeds.
"""

import json
import os
import pickle
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks import stacks
from benchmarks.clock import timed
from benchmarks.common import rows, show

SEEDS, EPOCHS = 20, 6


def child(contender, folder, first, step):
    lesson, seeds = pickle.loads(Path(folder, "lesson").read_bytes()), range(int(first), SEEDS, int(step))
    if contender == "ours":
        fit, predict = stacks.ours(lesson, pickle.loads(Path(folder, "problem").read_bytes()))
    else:
        fit, predict = stacks.pytorch(lesson)
    fit(seeds[:1], 1)
    started = time.time()
    networks = fit(seeds, EPOCHS)
    ended = time.time()
    accuracy = [np.mean((lesson.prior + predict(each)).argmax(axis=1) == lesson.answers) for each in networks]
    print(json.dumps({"seconds": ended - started, "ended": ended, "accuracy": accuracy}))


def contend(contender, folder, processes=1):
    """Seconds once warm, seconds from the start of the process, and each seed's accuracy."""
    environment = os.environ | ({"OMP_NUM_THREADS": "1"} if processes > 1 else {})
    started = time.time()
    children = [
        subprocess.Popen(
            [sys.executable, "-m", "benchmarks.training", contender, folder, str(first), str(processes)],
            stdout=subprocess.PIPE,
            env=environment,
        )
        for first in range(processes)
    ]
    results = [json.loads(each.communicate()[0]) for each in children]
    accuracy = np.concatenate([each["accuracy"] for each in results])
    return (
        max(each["seconds"] for each in results),
        max(each["ended"] for each in results) - started,
        accuracy,
    )


def prepare(task, folder):
    """Write what both contenders read. Returns training's floating-point operations, padding left out."""
    lesson, problem = stacks.lesson(rows(task, "train"), rows(task, "test"))
    for name, value in (("lesson", lesson), ("problem", problem)):
        Path(folder, name).write_bytes(pickle.dumps(value))
    # The table is frozen, so the convolution has two products a token and the LSTM three.
    return 2.0 * (2 * 3 * 75 * 64 + 3 * 128 * 256) * lesson.lengths.sum() * SEEDS * EPOCHS


def run(*tasks):
    square = np.ones((2000, 2000), np.float32)
    peak = 2 * len(square) ** 3 / min(timed(np.matmul, square, square) for _ in range(5))
    cores, lines, ratios = len(os.sched_getaffinity(0)), [], {}
    for task in tasks or ("sst2", "qnli"):
        with tempfile.TemporaryDirectory() as folder:
            operations = prepare(task, folder)
            results = {
                "blendjax": contend("ours", folder),
                "PyTorch, all cores": contend("pytorch", folder),
                "PyTorch, a process per core": contend("pytorch", folder, min(cores, SEEDS)),
            }
        warm, cold, accuracy = results["blendjax"]
        for name, (seconds, whole, scores) in results.items():
            share = 100 * operations / seconds / peak
            lines.append(
                [task, name, seconds, seconds / warm, whole, whole / cold, share, 100 * scores.mean()]
            )
            error = np.hypot(scores.std(ddof=1), accuracy.std(ddof=1)) / SEEDS**0.5
            if abs(scores.mean() - accuracy.mean()) > max(0.01, 3 * error):
                sys.exit(f"On {task}, {name} reaches {scores.mean():.1%} and we {accuracy.mean():.1%}.")
        ratios[task] = round(results["PyTorch, all cores"][0] / warm, 2)
    print(f"{cores} cores; one large matrix product reaches {peak / 1e9:.0f} GFLOP/s.\n")
    show(lines, ["task", "trainer", "warm s", "x ours", "process s", "x ours", "% of peak", "accuracy"])
    return ratios


if __name__ == "__main__":
    child(*sys.argv[1:])
