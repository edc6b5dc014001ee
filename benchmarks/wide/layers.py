"""Training one layer of each kind, once compiled. PyTorch takes the seeds in turn, on all cores."""

from dataclasses import replace
from functools import partial

from benchmarks import stacks
from benchmarks.wide.case import in_python
from blendjax.networks.names import KINDS

EPOCHS = {1: 4, 5: 2, 50: 1}
"""By the number of seeds."""


def cases(inputs):
    short, many = inputs.examples("messages", 320), inputs.examples("messages", 5000).texts
    long = replace(short.take(range(96)), texts=[" ".join(many[row::640]) for row in range(96)])
    for name, rows in (("320 short texts", short), ("96 long texts", long)):
        lesson, problem = stacks.lesson(rows, rows.take([0]))
        for kind in KINDS:
            ours, theirs = stacks.ours(lesson, problem, kind)[0], stacks.pytorch(lesson, kind)[0]
            ours(range(1), 1), theirs(range(1), 1)
            for seeds, epochs in EPOCHS.items():
                work = range(seeds), epochs
                task = f"{kind}, {seeds} seed{'s' * (seeds > 1)}"
                yield in_python(task, name, partial(ours, *work), "PyTorch", partial(theirs, *work))
