import base64
import csv
import json
import re
import subprocess
import sys
from dataclasses import replace
from html.parser import HTMLParser
from xml.etree import ElementTree

import numpy as np
import pytest
from pytest import approx
from sklearn.metrics import f1_score

from blendjax.cli import main
from blendjax.report.run import write

AWKWARD_CLASSES = ("$\\oops$", "<script>x</script>", "正面\x1b[2J", "=1+1")
AWKWARD_TEXT = '=HYPERLINK("x") <img src=x onerror=1>\n\x1b[31m{{ 7 * 7 }}'


def sheet(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture(scope="module")
def full(make_record, tmp_path_factory):
    """A run with every optional part, and with texts that mean something to browsers and terminals."""
    record = make_record(AWKWARD_CLASSES, diverged=[9], truncated=4, notes=["<i>note</i>"])
    worse = make_record(AWKWARD_CLASSES, skill=0.3).probabilities
    record = replace(
        record,
        train=replace(record.train, texts=[f"{AWKWARD_TEXT} {row}" for row in range(60)]),
        draws=np.stack([record.probabilities, worse]),
        learning_curve={30: worse, 60: record.probabilities},
        unlabelled=record.scored,
        unlabelled_probabilities=record.probabilities[0],
    )
    folder = tmp_path_factory.mktemp("run")
    return record, folder, write(record, folder, plots="svg")


def test_the_numbers_are_those_of_the_predictions(full):
    record, folder, summary = full
    report = json.loads((folder / "report.json").read_text(), parse_constant=pytest.fail)
    labels, predicted = np.arange(200) % 4, record.probabilities.argmax(axis=2)
    each = (predicted == labels).mean(axis=1)
    assert [seed["accuracy"] for seed in report["seeds"]] == approx(each)
    assert (report["accuracy"], report["variance"]["std"]) == approx((each.mean(), each.std(ddof=1)))
    assert report["macro_f1"] == approx(
        np.mean([f1_score(labels, seed, average="macro") for seed in predicted])
    )
    assert report["baselines"]["majority"]["accuracy"] == 0.25
    assert report["energy"]["training"]["kg_co2e"] == approx(72 * 1.5 * 0.4 / 3.6e6)
    assert summary.startswith(f"Accuracy {each.mean():.1%} (mean of 3 seeds, standard deviation")
    for phrase in ("1 seed diverged (9)", "4 rows cut", "(estimated)", "likely to help", "label-next.csv"):
        assert phrase in summary
    assert max(map(len, summary.replace(str(folder), "").splitlines())) <= 100


def test_the_sheets_lead_with_the_rows_that_need_attention(full):
    record, folder, _ = full
    rows = sheet(folder / "cartography.csv")
    assert sorted(int(row["line"]) for row in rows) == list(record.train.lines)
    assert rows == sorted(rows, key=lambda row: -float(row["doubt"]))
    assert all(row["text"] == f"'{AWKWARD_TEXT} {int(row['line']) - 2}" for row in rows)
    second, first = np.sort(record.unlabelled_probabilities)[:, -2:].T
    assert int(sheet(folder / "label-next.csv")[0]["line"]) == (first - second).argmin() + 2


def test_the_page_is_self_contained_and_texts_stay_text(full):
    _, folder, summary = full
    page, tags, texts = (folder / "report.html").read_text(encoding="utf-8"), [], []
    parser = HTMLParser()
    parser.handle_starttag, parser.handle_data = lambda *tag: tags.append(tag), texts.append
    parser.feed(page)
    assert not {"script", "link", "i"} & {tag for tag, _ in tags}
    assert {"<script>x</script>", "<i>note</i>"} <= set(texts)
    assert "{{ 7 * 7 }}" in page
    assert "\x1b" not in page + summary
    sources = [value for _, attributes in tags for name, value in attributes if name in ("src", "href")]
    images = [ElementTree.fromstring(base64.b64decode(source.split("base64,")[1])) for source in sources]
    assert any(text.startswith("$\\oops$") for image in images for text in image.itertext())


def test_each_plot_is_saved_with_its_numbers(full):
    _, folder, _ = full
    names = ("accuracy", "calibration", "confusion", "data-map", "learning-curve", "training")
    assert {path.name for path in (folder / "plots").iterdir()} == {
        f"{name}.{kind}" for name in names for kind in ("svg", "csv")
    }
    assert sum(int(row["count"]) for row in sheet(folder / "plots/calibration.csv")) == 200


def test_only_the_files_named_as_private_hold_texts(full):
    _, folder, summary = full
    files = [path for path in folder.rglob("*") if path.is_file()]
    holding = {path.name for path in files if re.search(b"HYPERLINK|test text number", path.read_bytes())}
    assert holding == set(summary.split("your texts are in ")[1].split(", "))


def test_skyline_takes_run_folders(full, capsys):
    main(["skyline", str(full[1]), "--minimize", "model_bytes", "training_joules", "--maximize", "accuracy"])
    (row,) = csv.DictReader(capsys.readouterr().out.splitlines())
    assert (row["run"], row["dim"], row["training_basis"]) == (str(full[1]), "8", "estimated")


def test_a_skewed_label_leads_with_f1_and_says_when_guessing_does_as_well(make_record, tmp_path):
    record = make_record(seeds=1, scored_on="cross-validation")
    train = replace(record.train, labels=[("neg",)] * 45 + [("pos",)] * 15)
    guess = np.tile([0.75, 0.25], (60, 1))
    record = replace(
        record, train=train, scored=train, probabilities=guess[None], baselines={"majority": guess}
    )
    summary = write(record, tmp_path)
    assert summary.startswith("Macro-F1 0.429 and MCC 0.000; accuracy 75.0% (95% interval")
    assert "no better than always guessing the largest class" in summary
    assert "Cross-validated on 60 rows" in summary


def test_a_multi_label_report_replaces_what_an_interrupted_run_left(make_record, tmp_path):
    (tmp_path / "tensorboard/stale").mkdir(parents=True)
    record = make_record(("a", "b", "c"), multilabel=True, out_of_fold=None, scored_on="dev")
    assert "exact-match accuracy" in write(record, tmp_path, plots="pdf")
    assert (tmp_path / "plots/data-map.pdf").read_bytes().startswith(b"%PDF")
    assert not [*tmp_path.rglob("stale"), *tmp_path.rglob(".*")]


def test_the_report_imports_nothing_heavy():
    heavy = {"jax", "zeus", "torch", "sklearn", "scipy.stats", "tensorflow"}
    code = f"import sys, blendjax.report.run; assert not {heavy} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
