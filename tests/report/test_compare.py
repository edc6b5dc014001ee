import json
from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from blendjax.analysis.evaluation import answers
from blendjax.analysis.scorecard import score
from blendjax.cli import main
from blendjax.data.splits import fingerprints


@pytest.fixture
def compare(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(old, new, *flags):
        for name, record in {"old": old, "new": new}.items():
            (tmp_path / name).mkdir(exist_ok=True)
            right = answers(record.scored, record.classes, record.scored.multilabel)
            score(record.scored, right, record.probabilities, fingerprints(record.train)).save(
                tmp_path / name
            )
        main(["compare", "old", "new", *flags])
        return capsys.readouterr().out

    return run


@pytest.mark.parametrize("multilabel", [False, True])
def test_the_better_run_wins(compare, make_record, multilabel):
    old, new = (make_record(skill=skill, multilabel=multilabel) for skill in (0.2, 2))
    assert "new is better than old" in compare(old, new)
    assert "new is worse than old" in compare(new, old)


def test_rows_are_matched_whatever_their_order(compare, make_record):
    old, order = make_record(), np.random.default_rng(0).permutation(200)
    new = replace(old, scored=old.scored.take(order), probabilities=old.probabilities[:, order])
    first, second = json.loads(compare(old, new, "--json"))["systems"]
    assert first["accuracy"] == approx((old.probabilities.argmax(axis=2) == np.arange(200) % 2).mean())
    assert first["f1"] == second["f1"]
    assert compare(old, new) == compare(old, old)


def test_rows_that_a_model_was_trained_on_are_named_and_set_aside(compare, make_record):
    old = make_record()
    memorised = old.probabilities.copy()
    memorised[:, :150] = old.scored.truth(old.classes)[:150]
    text = compare(old, replace(old, train=old.scored.take(range(150)), probabilities=memorised))
    assert "new is better than old" in text
    assert "new was trained on 150 of these rows, which flatters it: lines 2, 3," in text
    assert "50 rows that none is known to be trained on:\nnew is no better than old" in text


def test_runs_on_other_rows_or_labels_are_refused(compare, make_record, capsys):
    old = make_record()
    relabelled = replace(old, scored=replace(old.scored, labels=old.scored.labels[::-1]))
    for new in (make_record(scored=100), relabelled):
        with pytest.raises(SystemExit, match="2"):
            compare(old, new)
        assert "--test FILE" in capsys.readouterr().err


def test_a_damaged_or_missing_record_is_explained(compare, make_record, tmp_path, capsys):
    compare(make_record(), make_record())
    scores = tmp_path / "new/scores.npz"
    scores.write_bytes(scores.read_bytes()[:500])
    for other, message in {"new": "is damaged", "model.bjx": "not the folder of a finished run"}.items():
        with pytest.raises(SystemExit, match="2"):
            main(["compare", "old", other])
        assert message in capsys.readouterr().err
