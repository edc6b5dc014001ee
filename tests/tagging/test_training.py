import csv
import json
import pickle
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pytest
from sklearn.base import clone

import blendjax
from blendjax.cli import main
from blendjax.data.toml_files import read_toml
from blendjax.data.treebank import read_treebank
from blendjax.errors import InputError
from blendjax.recipes import configure
from blendjax.training.checkpoints import Checkpoints
from blendjax.training.tagging.fit import fit
from blendjax.training.tagging.problem import pose
from blendjax.training.trainer import Trainer

SMALL = {"units": 16, "epochs": 12, "batch_size": 4, "learning_rate": 0.01}


def columns(sentences):
    return ([[pair[side] for pair in each] for each in sentences] for side in (0, 1))


def test_it_learns_suffixes_capitals_and_context(run):
    words = ["Bamb", "saw", "the", "wugtion", "."], ["the", "saw", "wugged", "the", "zorbtion", "zorbly", "."]
    assert blendjax.load(run).predict(words) == [
        ["PROPN", "VERB", "DET", "NOUN", "PUNCT"],
        ["DET", "NOUN", "VERB", "DET", "NOUN", "ADV", "PUNCT"],
    ]


def test_the_report_is_of_the_saved_file(run, treebanks):
    report, test = json.loads((run / "report.json").read_text()), read_treebank(treebanks["test"])
    right = [np.equal(*pair) for pair in zip(blendjax.load(run).predict(test.words), test.tags, strict=True)]
    assert report["first_seed"]["accuracy"] == pytest.approx(np.concatenate(right).mean())
    assert report["first_seed"]["sentence_accuracy"] == pytest.approx(np.mean(list(map(all, right))))
    assert report["baselines"]["commonest tag"]["difference"]["verdict"] == "better than"
    assert (len(report["seeds"]), report["rows"]) == (2, test.size)
    assert "_" not in report["classes"]
    assert "Sentence accuracy" in (run / "report.html").read_text()
    assert configure(read_toml(run / "config.toml")).task == "tag"


def test_the_wrong_tag_leads_the_suspects(run):
    with (run / "cartography.csv").open() as file:
        first = next(csv.DictReader(file))
    assert (first["line"], first["text"], first["label"]) == ("5", "the Xqzsecret saw [.]", "ADV")


def test_a_word_of_one_sentence_stays_out_of_the_model(run):
    with zipfile.ZipFile(run / "model.bjx") as archive:
        everything = b"".join(map(archive.read, archive.namelist())).lower()
    assert b"tion" in everything and b"xqz" not in everything and b"cret" not in everything


def test_shuffled_tags_score_at_chance(tmp_path, sentences, train):
    random = np.random.default_rng(0)
    text = "\n".join(
        "".join(f"{word} {random.choice(['A', 'B'])}\n" for word, _ in each) for each in sentences(300, 5)
    )
    (tmp_path / "pairs.txt").write_text(text)
    report = train(tmp_path / "pairs.txt", tmp_path / "run", "--task", "tag")
    assert report["scored_on"] == "held-out" and report["accuracy"] < 0.6


@pytest.mark.parametrize("stack", ["bilstm", "cnn+attn+lstm"])
def test_the_file_predicts_what_the_packed_rows_did(treebanks, teacher, stack):
    """Rows hold several sentences, and the file gets one at a time: no state may cross between them."""
    train, dev = (read_treebank(treebanks[name]) for name in ("train", "dev"))
    config = configure(SMALL | {"task": "tag", "teacher": teacher, "stack": stack, "epochs": 2})
    found = fit(pose(train, dev, None, None, 0), config, Trainer(Checkpoints()), [0], [])
    trained = found.factor * found.problem.parts["validation"].gathered(found.outcome.logits[0])
    np.testing.assert_allclose(found.model().logits(dev.words), trained, atol=0.03 * np.abs(trained).max())


def test_the_estimator_distils_and_keeps_to_its_size(sentences, teacher, tmp_path):
    (words, tags), (more, _), (new, truth) = (columns(sentences(150, seed)) for seed in (1, 2, 3))
    words[0], tags[0] = words[0] * 80, tags[0] * 80
    tagger = clone(blendjax.Tagger(teacher=teacher, max_size="80kB", **SMALL))
    assert tagger.fit([[], *words], [[], *tags], unlabelled=more).score(new, truth) > 0.97
    assert tagger.validation_accuracy_ > 0.9
    tagger.save(tmp_path / "a.bjx")
    assert (tmp_path / "a.bjx").stat().st_size <= 80_000
    assert pickle.loads(pickle.dumps(tagger)).predict(new) == blendjax.load(tmp_path / "a.bjx").predict(new)


@pytest.mark.parametrize(
    ("words", "tags", "message"),
    [
        (["It rains"], [["A", "B"]], "list of words"),
        ([["It", "rains"]], [["A"]], "as many tags"),
        ([["It", "rains"]], [], "1 sentences and 0"),
        ([["It", "rains"]], [[1, 2]], "not a string"),
        ([["It", "rains"]], [["A", "_"]], "only the tag 'A'"),
        ([["It", "rains"]] * 9, [["A", "B"]] * 9, "none can be held out"),
    ],
)
def test_bad_sentences_are_refused(teacher, words, tags, message):
    with pytest.raises(InputError, match=message):
        blendjax.Tagger(teacher=teacher).fit(words, tags)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--max-size", "10kB"], "smallest tagger"),
        (["--learning-curve"], "for classifiers"),
        (["--samples", "999"], "has 300 sentences"),
    ],
)
def test_bad_flags_are_refused_before_a_folder_is_made(treebanks, tmp_path, teacher, capsys, flags, message):
    with pytest.raises(SystemExit, match="2"):
        main(["train", treebanks["train"], "--out", str(tmp_path / "run"), *flags, "--teacher", teacher])
    assert message in capsys.readouterr().err and not Path(tmp_path / "run").exists()


def test_a_resumed_run_gives_the_same_model(run, treebanks, train, tmp_path):
    shutil.copytree(run, tmp_path / "run")
    for name in ("report.json", "model.bjx"):
        (tmp_path / "run" / name).unlink()
    train(treebanks["train"], tmp_path / "run", "--resume")
    assert (tmp_path / "run" / "model.bjx").read_bytes() == (run / "model.bjx").read_bytes()
