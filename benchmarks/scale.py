"""Seconds and peak memory of whole `blendjax train` commands. Arguments pick `first`, `sst2` or `large`."""

import tempfile
from pathlib import Path

import numpy as np

from benchmarks.clock import BLENDJAX, process
from benchmarks.common import TASKS, data, labels, rows, show, written


def first(folder):
    command = ("train", "--merge", "log_div", "--dim", 75)
    for name in ("first command, nothing cached", "first command, repeated"):
        yield name, process(*BLENDJAX, *command, BLENDJAX_CACHE=str(folder / "cache"))


def sst2(folder):
    task = data() / "tasks" / "sst2"
    command = ("train", task / "train.csv", "--test", task / "test.csv")
    process(*BLENDJAX, *command)
    yield "sst2, table cached", process(*BLENDJAX, *command)
    yield "sst2, 100 seeds of cnn+lstm", process(*BLENDJAX, *command, "--stack", "cnn+lstm", "--seeds", 100)
    # Other texts each time, so that the teacher's vectors for them are not in the cache.
    texts = np.random.default_rng().permutation(rows("sst2", "unlabelled").texts)
    more = written(folder / "more.csv", ["text"], zip(texts, strict=True))
    yield "sst2, 5,000 unlabelled rows", process(*BLENDJAX, *command, "--unlabelled", more)


def large(folder):
    """Banking queries with a cola or a trec sentence added. 73 of the 77 intents are split by which."""
    random, queries = np.random.default_rng(0), rows("banking77", "test")
    others = [rows(task, "unlabelled").texts for task in (TASKS[1], TASKS[5])]
    intents = [queries.classes.index(label) for label in labels(queries)]
    lines = []
    for row, side, other in random.integers((len(queries), 2, 4800), size=(100_000, 3)).tolist():
        label = intents[row] + 77 * (side and intents[row] < 73)
        lines.append((f"{queries.texts[row]} {others[side][other]}", label))
    for name, some in (
        ("10,000 rows, 150 classes", lines[:10_000]),
        ("the same with one 1 MB text", [(" ".join(others[0] * 6)[:1_000_000], 0), *lines[1:10_000]]),
        ("100,000 rows, 150 classes", lines),
    ):
        yield name, process(*BLENDJAX, "train", written(folder / "large.csv", ["text", "label"], some))


def run(*names):
    figures = {}
    with tempfile.TemporaryDirectory() as folder:
        for group in (first, sst2, large):
            for case, (seconds, megabytes) in (
                group(Path(folder)) if not names or group.__name__ in names else ()
            ):
                figures[case] = {"seconds": round(seconds, 1), "megabytes": round(megabytes)}
                print(case, figures[case], flush=True)
    show([[case, *each.values()] for case, each in figures.items()], ["", "seconds", "peak MB"], ".1f")
    return figures
