"""What each part of the default model adds: the pooled path with one part taken out, or one added.

Distillation is a line of the accuracy benchmark.
"""

from functools import partial

from benchmarks.accuracy import ours, table
from benchmarks.common import TASKS
from blendjax.embedding.coverage import ENGLISH

CHANGES = {
    "pooled path": {},
    "without the contextual side": {"merge": "static", "postprocess": "pca", "dim": 384},
    "without the static side": {"merge": "contextual", "spectrum": "none", "dim": 384, "teacher": ENGLISH},
    "without the second teacher": {"teacher": ENGLISH[:1]},
    "without n-grams": {"ngrams": False},
    "without alignment": {"alignment": False},
    "with the stack, always": {"stack": "cnn+lstm"},
}


def run(*tasks):
    return table(
        {name: partial(ours, **{"stack": "none"} | each) for name, each in CHANGES.items()}, tasks or TASKS
    )
