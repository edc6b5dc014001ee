"""Whether runs tell the truth on wrong labels, shuffled labels, strange texts and other languages.

Arguments pick some of `flips`, `shuffled`, `unfamiliar` and `languages`.
"""

import csv
import json
import tempfile
from pathlib import Path

import numpy as np

import blendjax
from benchmarks import peers
from benchmarks.common import data, labels, rows, show
from blendjax.data.reader import read
from blendjax.recipes import configure
from blendjax.runs.run import run as train_run


def trained(texts, given):
    """The report of a run of the pooled path, and its rows from the likeliest wrong label down."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        with (folder / "train.csv").open("w", encoding="utf-8", newline="") as file:
            one_line = (" ".join(text.split()) for text in texts)
            csv.writer(file).writerows([("text", "label"), *zip(one_line, given, strict=True)])
        train_run(configure({"file": folder / "train.csv", "stack": "none"}), folder / "run")
        with (folder / "run" / "cartography.csv").open(encoding="utf-8-sig", newline="") as file:
            order = [int(row["line"]) - 2 for row in csv.DictReader(file)]
        return json.loads((folder / "run" / "report.json").read_bytes()), order


def cleanlab_order(texts, numbers):
    from cleanlab.rank import get_label_quality_scores
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import cross_val_predict

    from blendjax.baselines.tfidf import features

    x = features([texts], len(texts), numbers.max() + 1)
    held_out = cross_val_predict(LogisticRegression(C=10), x, numbers, method="predict_proba")
    return np.argsort(get_label_quality_scores(numbers, held_out))


def flips():
    """Flip a tenth of the labels: the share of them in each ranking's top tenth, over 10 draws."""
    found = {}
    for task in ("ag_news", "sst2"):
        train, shares = rows(task, "train"), []
        for random in map(np.random.default_rng, range(10)):
            numbers, count = np.array(list(map(train.classes.index, labels(train)))), len(train) // 10
            flipped = random.choice(len(train), count, replace=False)
            numbers[flipped] = (numbers[flipped] + random.integers(1, len(train.classes), count)) % len(
                train.classes
            )
            orders = (
                trained(train.texts, np.array(train.classes)[numbers])[1],
                cleanlab_order(train.texts, numbers),
            )
            shares.append([np.isin(flipped, order[:count]).mean() for order in orders])
        found[task] = np.mean(shares, axis=0)
    return ["blendjax", "cleanlab on TF-IDF"], found


def shuffled():
    found = {}
    for task in ("sst2", "ag_news"):
        train = rows(task, "train")
        report, _ = trained(train.texts, np.random.default_rng(0).permutation(labels(train)))
        found[task] = report["accuracy"], report["baselines"]["majority"]["accuracy"]
    return ["cross-validated", "largest class"], found


def unfamiliar():
    """The share of each task's test texts that a model of each task flags."""
    tasks, found = ("sst2", "trec", "ag_news", "banking77"), {}
    for task in tasks:
        train = rows(task, "train")
        model = blendjax.Classifier(stack="none").fit(train.texts, labels(train)).model_
        found[task] = [np.mean(model.assess(rows(other, "test").texts).unfamiliar) for other in tasks]
    return list(tasks), found


def languages():
    found = {}
    for name, suffix in (("afrisenti_swa", "tsv"), ("hotels_zh", "csv")):
        train, test = (
            read(data() / "as-published" / name / f"{part}.{suffix}").examples for part in ("train", "test")
        )
        model = blendjax.Classifier().fit(train.texts, labels(train))
        predictions = (
            peer(train, test) for peer in (peers.character_tfidf, peers.tfidf, peers.largest_class)
        )
        found[name] = [
            np.mean(np.array(each) == labels(test)) for each in (model.predict(test.texts), *predictions)
        ]
        print(f"{name}: {len(model.model_.data):,} bytes")
    return ["blendjax", "character TF-IDF", "TF-IDF", "largest class"], found


def run(*names):
    figures = {}
    for check in (flips, shuffled, unfamiliar, languages):
        if not names or check.__name__ in names:
            headers, found = check()
            percent = {case: np.round(100 * np.array(shares), 1).tolist() for case, shares in found.items()}
            show(
                [[case, *shares] for case, shares in percent.items()],
                [f"{check.__name__}, %", *headers],
                ".1f",
            )
            figures[check.__name__] = {
                case: dict(zip(headers, each, strict=True)) for case, each in percent.items()
            }
    return figures
