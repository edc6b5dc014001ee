"""The files and models that several groups use. Each is made when first asked for, then kept in the folder.

No default was chosen on these rows as they are labelled here.
"""

from itertools import cycle, islice

import numpy as np

from benchmarks import peers
from benchmarks.clock import BLENDJAX, process
from benchmarks.common import data, labels, written
from blendjax.data.reader import read


class Inputs:
    def __init__(self, folder):
        self.folder = folder.resolve()

    def made(self, name, make):
        if not (path := self.folder / name).exists():
            make(draft := path.with_name(f"draft-{name}"))
            draft.rename(path)
        return path

    def table(self, source, count, start=0):
        """A CSV file of labelled rows. If `source` has too few, they repeat."""

        def make(path):
            header, lines = _SOURCES[source]()
            order = np.random.default_rng(0).permutation(len(lines)).tolist()
            written(path, header, (lines[row] for row in islice(cycle(order), start, start + count)))

        return self.made(f"{source}-{start}-{count}.csv", make)

    def examples(self, source, count, start=0):
        return read(self.table(source, count, start)).examples

    def run(self, source, stack="none"):
        """A run on the first 300 rows."""
        arguments = ("train", self.table(source, 300), "--stack", stack, "--out")
        return self.made(f"{source}-{stack}", lambda path: process(*BLENDJAX, *arguments, path))

    def distilled(self):
        return self.made("distilled", lambda path: peers.distilled().save_pretrained(path))

    def model2vec(self, source):
        return self.made(
            f"{source}-model2vec", lambda path: peers.save_model2vec(self.examples(source, 300), path)
        )


def _published(name):
    rows = read(data() / "as-published" / name).examples
    columns = {"text": rows.texts, "text_pair": rows.pairs, "label": labels(rows)}
    columns = {name: column for name, column in columns.items() if column}
    return list(columns), list(zip(*columns.values(), strict=True))


def _mixed():
    """Over 100,000 distinct texts of GLUE. The label is a text's task and its own label there."""
    lines = {}
    for task in ("sst2", "cola", "qnli", "qqp", "snli"):
        rows = read(task).examples
        for side in filter(None, (rows.texts, rows.pairs)):
            lines |= {text: f"{task} {label}" for text, label in zip(side, labels(rows), strict=True)}
    return ["text", "label"], [line for line in lines.items() if line[0].isprintable()]


_SOURCES = {
    "messages": lambda: _published("sms_spam.tsv"),
    "pairs": lambda: _published("mrpc_dev.tsv"),
    "Chinese": lambda: _published("hotels_zh/test.csv"),
    "mixed": _mixed,
}
