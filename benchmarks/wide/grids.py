"""A sweep against one `train` command for each of its cells, and a study against the bare tagger."""

import shlex
from functools import partial

import tomli_w

from benchmarks.clock import BLENDJAX
from benchmarks.tagging import files
from benchmarks.wide.case import as_command, script


def cases(inputs):
    table, test = inputs.table("messages", 300), inputs.table("messages", 1000, 300)
    fixed = {"file": str(table), "test": str(test), "stack": "cnn", "epochs": 5}
    flags = [word for name, value in list(fixed.items())[1:] for word in (f"--{name}", str(value))]
    for rates in ([0.001, 0.003], [0.0005, 0.001, 0.002, 0.003, 0.005, 0.01]):
        grid = {"fixed": fixed, "grid": {"learning_rate": rates}}
        file = inputs.made(f"sweep-{len(rates)}.toml", partial(_write, grid))
        each = (
            shlex.join([*BLENDJAX, "train", str(table), *flags, f"--learning-rate={rate}"]) for rate in rates
        )
        theirs = "sh", "-c", " && ".join(each)
        yield as_command("sweep", f"{len(rates)} cells", ("sweep", file), "a train for each", theirs)

    for name, treebank in (("Russian", "ru_gsd"), ("Spanish", "es_ancora")):
        _, train, test = map(str, files(treebank))
        design = {"treebanks": {name: {"train": train, "test": test}}, "taggers": {"crfsuite": {}}}
        file = inputs.made(f"study-{name}.toml", partial(_write, design))
        theirs = script("train_tagger", ".", train)
        yield as_command("study", f"CRFsuite on {name}", ("study", file), "training it*", theirs)


def _write(document, path):
    path.write_text(tomli_w.dumps(document), encoding="utf-8")
