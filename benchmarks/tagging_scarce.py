"""Token accuracy against CRFsuite with little to go on: few sentences, or an unknown language.

The unknown language is Turkish in a cipher, so that the teacher's pieces mislead. Arguments pick `few`,
`cipher` or `unlabelled`.
"""

import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

import blendjax
from benchmarks.common import show
from benchmarks.tagging import files
from blendjax.baselines.taggers import crfsuite
from blendjax.baselines.taggers.interface import Corpus
from blendjax.data.conllu import read_sentences
from blendjax.study.scoring import accuracies
from blendjax.training.devices import prepare_jax

LETTERS = "abcçdefgğhjklmnoöprsştuüvyz"


def columns(sentences):
    return [each.words for each in sentences], [each.tags for each in sentences]


def few(more=0):
    train, dev, test = map(read_sentences, files("da_ddt"))
    train = [train[row] for row in np.random.default_rng(0).permutation(len(train))]
    return train[:400], dev[:100], test, [each.words for each in train[400 : 400 + more]] or None


def unlabelled():
    return few(1000)


def cipher():
    shuffled = "".join(np.random.default_rng(0).permutation(list(LETTERS)))
    table = str.maketrans(LETTERS + LETTERS.upper(), shuffled + shuffled.upper())
    parts = (
        [replace(each, words=tuple(word.translate(table) for word in each.words)) for each in part]
        for part in map(read_sentences, files("tr_imst"))
    )
    return *parts, None


def run(*names):
    prepare_jax()
    figures = {}
    for case in (case for case in (few, cipher, unlabelled) if not names or case.__name__ in names):
        train, dev, test, more = case()
        ours = blendjax.Tagger().fit(*columns(train), dev=columns(dev), unlabelled=more)
        with tempfile.TemporaryDirectory() as folder:
            crfsuite.train(Corpus(train, dev), Path(folder), crfsuite.Settings())
            tagged = [tag(columns(test)[0]) for tag in (ours.predict, crfsuite.load(Path(folder)))]
        figures[case.__name__] = [round(100 * accuracies(test, tags)["token_accuracy"], 2) for tags in tagged]
        print(case.__name__, figures[case.__name__], flush=True)
    show([[name, *pair] for name, pair in figures.items()], ["", "blendjax", "CRFsuite"])
    return {name: ours for name, (ours, _) in figures.items()}
