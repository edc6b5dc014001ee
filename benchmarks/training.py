"""Twenty seeds of cnn+lstm: our trainer against PyTorch, on the same batches in float32.

Each contender is a new process with no compilation cache, and trains one epoch to warm up. They then take
turns of a few seeds, since a shared machine's speed drifts within seconds.
"""

import json
import os
import pickle
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from subprocess import PIPE

import numpy as np

from benchmarks import stacks
from benchmarks.clock import timed
from benchmarks.common import rows, show

SEEDS, EPOCHS = 20, 6


def child(contender, folder):
    """It trains each line of seeds that it reads. When they end, it prints all their accuracies."""
    lesson, networks = pickle.loads(Path(folder, "lesson").read_bytes()), []
    if contender == "ours":
        fit, predict = stacks.ours(lesson, pickle.loads(Path(folder, "problem").read_bytes()))
    else:
        fit, predict = stacks.pytorch(lesson)
    fit([0], 1)
    print(flush=True)
    for line in sys.stdin:
        networks += fit(json.loads(line), EPOCHS)
        print(flush=True)
    accuracy = [np.mean((lesson.prior + predict(each)).argmax(axis=1) == lesson.answers) for each in networks]
    print(json.dumps(accuracy))


class Contender:
    def __init__(self, name, folder, processes=1):
        command = [sys.executable, "-m", "benchmarks.training", name, folder]
        environment = os.environ | ({"OMP_NUM_THREADS": "1"} if processes > 1 else {})
        self._children = [
            subprocess.Popen(command, stdin=PIPE, stdout=PIPE, text=True, env=environment)
            for _ in range(processes)
        ]
        self._start, self._warm = timed(self._wait), 0.0

    def train(self, seeds):
        time.sleep(0.3)  # The last contender's threads stop spinning.
        self._warm += timed(self._deal, seeds)

    def finish(self):
        """Seconds once warm, those and the start of the process, and each seed's accuracy."""
        accuracy = np.concatenate([json.loads(each.communicate()[0]) for each in self._children])
        return self._warm, self._start + self._warm, accuracy

    def _deal(self, seeds):
        for first, each in enumerate(self._children):
            print(list(seeds[first :: len(self._children)]), file=each.stdin, flush=True)
        self._wait()

    def _wait(self):
        for each in self._children:
            each.stdout.readline()


def race(folder, cores):
    contenders = {
        "blendjax": Contender("ours", folder),
        "PyTorch, all cores": Contender("pytorch", folder),
        "PyTorch, a process per core": Contender("pytorch", folder, min(cores, SEEDS)),
    }
    for first in range(0, SEEDS, 2 * cores):
        for each in contenders.values():
            each.train(range(SEEDS)[first : first + 2 * cores])
    return {name: each.finish() for name, each in contenders.items()}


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
            results = race(folder, cores)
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
