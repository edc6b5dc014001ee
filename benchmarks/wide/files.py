"""Reading tables and vectors, and the commands that do little else."""

import os
import tempfile
from functools import partial
from unittest import mock

import numpy as np
import pandas as pd
from gensim.models import KeyedVectors

from benchmarks import vectors
from benchmarks.common import data
from benchmarks.wide.case import as_command, in_python, script
from blendjax.data.reader import read
from blendjax.embedding.static import load_vectors

FORMATS = {
    "csv": (lambda frame, path: frame.to_csv(path, index=False), pd.read_csv),
    "jsonl": (partial(pd.DataFrame.to_json, orient="records", lines=True), partial(pd.read_json, lines=True)),
    "parquet": (pd.DataFrame.to_parquet, pd.read_parquet),
    "xlsx": (partial(pd.DataFrame.to_excel, index=False), pd.read_excel),
}


def cases(inputs):
    yield from _tables(inputs)
    yield from _vectors(inputs)
    for rows in (100, 100_000):
        path = inputs.made(f"systems-{rows}.csv", partial(_systems, rows))
        arguments = ("skyline", path, "--minimize", "bytes", "--maximize", "accuracy")
        yield as_command("skyline", f"{rows:,} rows", arguments, "pandas", script("skyline", path))


def _tables(inputs):
    for source, rows in (("messages", 500), ("mixed", 100_000)):
        table, size = inputs.table(source, rows), f"{rows:,} rows"
        for suffix, (write, theirs) in FORMATS.items():
            path = inputs.made(f"table-{rows}.{suffix}", partial(write, pd.read_csv(table)))
            yield in_python(f"read {suffix}", size, partial(read, path), "pandas", partial(theirs, path))
        yield as_command("inspect", size, ("inspect", table), "pandas", script("inspect", table))


def _vectors(inputs):
    small = data() / "vectors" / "lee_fasttext.vec"
    large = inputs.made("vectors.vec", partial(vectors.write, rows=30_000))
    for path, size in ((small, "1,762 x 10"), (large, "30,000 x 300")):
        theirs = partial(KeyedVectors.load_word2vec_format, path)
        yield in_python("read vectors", size, partial(_uncached, path), "gensim", theirs)
    for path, size, dim in ((small, "1,762 x 10", 8), (large, "30,000 x 300", 150)):
        arguments = ("embed", "--static", path, "--merge", "static", "--dim", dim, "--out", "out.vec")
        theirs = script("embed", path, dim)
        yield as_command("embed", size, arguments, "gensim, scikit-learn", theirs, BLENDJAX_CACHE="empty")


def _uncached(path):
    with tempfile.TemporaryDirectory() as folder, mock.patch.dict(os.environ, BLENDJAX_CACHE=folder):
        load_vectors(path)


def _systems(rows, path):
    size, noise = np.random.default_rng(0).random((2, rows))
    columns = {"system": [f"s{row}" for row in range(rows)], "bytes": (1e7 * size).astype(int)}
    pd.DataFrame(columns | {"accuracy": (size / 2 + noise / 2).round(4)}).to_csv(path, index=False)
