"""The default tagger on whole treebanks: training time, accuracy, memory, and speed against CRFsuite.

Words in, tags out, on one core. The contenders take the dev and test sentences in turn, in batches of about
10,000 words, several times over. Neither keeps anything between calls.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

import blendjax
from benchmarks import common
from benchmarks.clock import BLENDJAX, process, timed
from benchmarks.common import ONE_THREAD, show
from blendjax.baselines.taggers import crfsuite
from blendjax.baselines.taggers.interface import Corpus
from blendjax.data.conllu import in_batches, read_sentences

TREEBANKS = ("da_ddt", "en_gum", "tr_imst", "zh_gsd", "ar_padt")


def files(name):
    return [common.data() / "ud" / name / f"{part}.conllu.gz" for part in ("train", "dev", "test")]


def race(folder, name):
    """Words a second of ours and of CRFsuite: in batches, then one sentence a call."""
    contenders = blendjax.load(folder / "run").predict, crfsuite.load(folder)
    sentences = [sentence for file in files(name)[1:] for sentence in read_sentences(file)]
    rates = []
    for size in (10_000, 1):
        batches = [[sentence.words for sentence in batch] for batch in in_batches(sentences, size)]
        seconds = [
            np.sum([[timed(tag, batch) for tag in contenders] for batch in batches], axis=0) for _ in range(5)
        ]
        rates += (sum(len(sentence.words) for sentence in sentences) / np.median(seconds, axis=0)).tolist()
    return rates


def measure(name, folder):
    train, dev, test = files(name)
    seconds, _ = process(*BLENDJAX, "train", train, "--dev", dev, "--test", test, "--out", folder / "run")
    report = json.loads((folder / "run" / "report.json").read_text())
    _, megabytes = process(*BLENDJAX, "predict", folder / "run", test)
    crfsuite.train(Corpus(read_sentences(train), []), folder, crfsuite.Settings())
    command = [sys.executable, "-m", "benchmarks.tagging", folder, name]
    ours, theirs, ours_alone, theirs_alone = json.loads(
        subprocess.check_output(command, env=os.environ | ONE_THREAD)
    )
    return {
        "treebank": name,
        "accuracy": 100 * report["first_seed"]["accuracy"],
        "mean of seeds": 100 * report["accuracy"],
        "file MB": report["model_bytes"] / 1e6,
        "peak MB": megabytes,
        "training s": seconds,
        "per 100,000 words": seconds / report["training_rows"] * 1e5,
        "words/s": ours,
        "CRFsuite": theirs,
        "ratio": ours / theirs,
        "ratio, one sentence": ours_alone / theirs_alone,
    }


def run(*names):
    lines = []
    for name in names or TREEBANKS:
        with tempfile.TemporaryDirectory() as folder:
            lines.append(measure(name, Path(folder)))
        print(lines[-1], file=sys.stderr, flush=True)
    show(lines, "keys")
    return {line["treebank"]: round(line["ratio"], 2) for line in lines}


if __name__ == "__main__":
    print(json.dumps(race(Path(sys.argv[1]), sys.argv[2])))
