"""Data and tables, for all benchmarks."""

import csv
import os
import sys
from pathlib import Path

from blendjax.data.reader import read

TASKS = ("sst2", "cola", "qnli", "qqp", "snli", "trec", "ag_news", "banking77")
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "RAYON_NUM_THREADS"), "1")


def data():
    if not os.environ.get("BLENDJAX_DATA"):
        sys.exit("Set BLENDJAX_DATA to the data folder that docs/benchmarks.md describes.")
    return Path(os.environ["BLENDJAX_DATA"]).resolve()


def rows(task, part):
    return read(data() / "tasks" / task / f"{part}.csv", labelled=part != "unlabelled").examples


def labels(examples):
    return [label for (label,) in examples.labels]


def joined(examples):
    """For peers that take one string."""
    return [row if isinstance(row, str) else " ".join(row) for row in examples.inputs]


def written(path, header, lines):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *lines])
    return path


def show(lines, headers, floatfmt=".2f"):
    from tabulate import tabulate

    print(tabulate(lines, headers, "github", floatfmt=floatfmt), end="\n\n", flush=True)
