"""`evaluate`, `compare --test` and `measure` on trained models."""

import csv
import json

import numpy as np
import pytest
from sklearn.metrics import accuracy_score, confusion_matrix, f1_score


@pytest.fixture
def table(tmp_path):
    def write(**columns):
        with (tmp_path / "test.csv").open("w", newline="") as file:
            csv.writer(file).writerows([columns, *zip(*columns.values(), strict=True)])
        return tmp_path / "test.csv"

    return write


@pytest.fixture
def noisy(reviews):
    """Texts, and labels that are wrong for the last ten, which have no telling word."""
    texts, labels = reviews(60, seed=7)
    return [*texts, *("the film " + "z" * count for count in range(1, 11))], [*labels, *["bad", "good"] * 5]


def test_evaluate_equals_scikit_learn(command, saved, models, table, noisy):
    texts, labels = noisy
    path, predicted = table(remark=texts, label=labels), models("plain").predict(texts)
    found = json.loads(command("evaluate", saved("plain"), path, "--json").out)
    assert found["rows"] == 70
    assert found["accuracy"] == pytest.approx(accuracy_score(labels, predicted))
    assert found["macro_f1"] == pytest.approx(f1_score(labels, predicted, average="macro"))
    assert found["confusion"] == confusion_matrix(labels, predicted).tolist()
    assert f"{100 * found['accuracy']:.1f}" in command("evaluate", saved("plain"), path).out


def test_predict_reaches_the_precision_at_the_threshold_that_evaluate_finds(command, saved, table, noisy):
    path = table(remark=noisy[0], label=noisy[1])
    found = json.loads(command("evaluate", saved("plain"), path, "--json", "--precision", 0.99).out)
    done = command("predict", saved("plain"), path, "--min-confidence", found["threshold"]["confidence"])
    kept = [row for row in csv.DictReader(done.out.splitlines()) if row["prediction"]]
    assert 0 < len(kept) < 70
    assert len(kept) / 70 == pytest.approx(found["threshold"]["coverage"])
    assert all(row["prediction"] == row["label"] for row in kept)


def test_evaluate_takes_pairs_with_integer_labels(command, saved, models, table, reviews):
    claims, replies, labels = reviews(40, 8)[0], reviews(40, 9)[0], np.arange(40) % 2
    path = table(reply=replies, claim=claims, label=labels)
    expected = accuracy_score(labels, models("pair").predict(list(zip(claims, replies, strict=True))))
    assert json.loads(command("evaluate", saved("pair"), path, "--json").out)["accuracy"] == pytest.approx(
        expected
    )


def test_evaluate_takes_several_labels(command, saved, table):
    texts = ["the music was superb", "a dull plot", "a good cast", "the music was awful"]
    path = table(text=texts, label=["good|music", "bad", "good|music", "bad|music"])
    done = command("evaluate", saved("multilabel"), path, "--json", "--label-separator", "|")
    assert json.loads(done.out)["accuracy"] == 0.75
    done = command("evaluate", saved("plain"), path, "--label-separator", "|")
    assert done.code == 2
    assert "predicts one" in done.err


def test_evaluate_refuses_the_labels_of_another_task(command, saved, table):
    done = command("evaluate", saved("plain"), table(remark=["good", "dull"], label=["spam", "ham"]))
    assert (done.code, done.out) == (2, "")
    assert "none of which" in done.err


def test_compare_scores_each_model_as_it_predicts(command, saved, models, table, noisy):
    texts, labels = noisy
    done = command(
        "compare", saved("plain"), saved("stack"), "--test", table(text=texts, label=labels), "--json"
    )
    expected = [accuracy_score(labels, models(kind).predict(texts)) for kind in ("plain", "stack")]
    assert expected[0] != expected[1]
    assert [system["accuracy"] for system in json.loads(done.out)["systems"]] == pytest.approx(expected)


def test_measure_passes_the_reading_flags_on(command, saved, tmp_path):
    (tmp_path / "new.csv").write_text("a good film;the cast\na dull plot;the music\n")
    flags = ("--header", "no", "--separator", ";", "--text-column", 1, 2)
    found = json.loads(command("measure", saved("plain").parent, tmp_path / "new.csv", "--json", *flags).out)
    assert (found["rows"], found["disk_bytes"]) == (2, saved("plain").stat().st_size)
    assert found["memory_peak_bytes"] >= found["memory_mean_bytes"] > 0
    assert found["texts_per_second"] > found["rows_per_second"] > 0
