"""Taggers of Russian and Spanish, each trained on its treebank's dev file."""

from functools import partial

import blendjax
from benchmarks import scripts
from benchmarks.tagging import files
from benchmarks.wide.case import as_command, in_python, script
from blendjax.baselines.taggers import crfsuite
from blendjax.data.treebank import read_treebank


def cases(inputs):
    for name, treebank in (("Russian", "ru_gsd"), ("Spanish", "es_ancora")):
        _, train, test = files(treebank)
        folder, learned, new = inputs.folder / treebank, read_treebank(train), read_treebank(test)
        run, size = folder / "run", f"{learned.size:,} words of {name}"
        folder.mkdir(exist_ok=True)
        arguments = ("train", train, "--out", run, "--overwrite")
        yield as_command("train a tagger", size, arguments, "CRFsuite", script("train_tagger", folder, train))
        if name == "Russian":
            ours = partial(blendjax.Tagger().fit, learned.words, learned.tags)
            yield in_python(
                "train a tagger", size, ours, "CRFsuite", partial(scripts.train_tagger, folder, train)
            )

        size, taggers = f"{new.size:,} words of {name}", (blendjax.load(run).predict, crfsuite.load(folder))
        yield as_command("tag", size, ("predict", run, test), "CRFsuite", script("tag", folder, test))
        ours, theirs = (partial(tag, new.words) for tag in taggers)
        yield in_python("tag", size, ours, "CRFsuite", theirs)
        ours, theirs = (
            lambda tag=tag, new=new: [tag([words]) for words in new.words[:200]] for tag in taggers
        )
        yield in_python("tag", f"1 sentence of {name}, 200 times", ours, "CRFsuite", theirs)
