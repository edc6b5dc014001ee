"""Training a classifier with the defaults. Both sides' tables are cached."""

from functools import partial

import blendjax
from benchmarks import scripts
from benchmarks.clock import BLENDJAX, process
from benchmarks.common import labels
from benchmarks.wide.case import as_command, in_python, script


def cases(inputs):
    small, distilled = inputs.table("messages", 500), inputs.distilled()
    process(*BLENDJAX, "train", small)  # Fills the cache of compiled programs.
    first = inputs.examples("messages", 500)
    blendjax.Classifier().fit(first.texts, labels(first))  # And this process's own.
    scripts.fit(distilled, first.texts, labels(first))  # The peer's first call imports PyTorch.
    for source, count in (("messages", 500), ("mixed", 10_000)):
        rows = inputs.examples(source, count)
        ours = partial(blendjax.Classifier().fit, rows.texts, labels(rows))
        theirs = partial(scripts.fit, distilled, rows.texts, labels(rows))
        yield in_python("train", f"{count:,} rows", ours, "Model2Vec", theirs)
    for source, count in (("messages", 500), ("mixed", 100_000)):
        table = inputs.table(source, count)
        yield as_command(
            "train", f"{count:,} rows", ("train", table), "Model2Vec", script("train", distilled, table)
        )
