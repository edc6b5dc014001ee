import csv
import json
import shutil
from pathlib import Path

import pytest

from blendjax.cli import main


def test_a_run_with_test_rows_and_seeds(train, files, capsys):
    report = train(
        "--test", files["test"], "--seeds", 4, "--stack", "cnn+lstm", "--epochs", 12, "--learning-curve"
    )
    summary, folder = capsys.readouterr().out, Path("runs/train")
    assert all(word in summary for word in ("standard deviation", "interval", "majority", "TF-IDF"))
    assert {path.name for path in folder.iterdir()} >= {
        *(
            "model.bjx",
            "config.toml",
            "report.json",
            "report.html",
            "cartography.csv",
            "tensorboard",
            "checkpoints",
        )
    }
    assert [each["seed"] for each in report["seeds"]] == [0, 1, 2, 3]
    assert len({each["log_loss"] for each in report["seeds"]}) == 4
    assert report["accuracy"] > 0.9 and report["baselines"]["TF-IDF"]["accuracy"] > 0.9
    assert list(report["learning_curve"]) == ["12", "25", "50", "100"]
    assert report["model_bytes"] == (folder / "model.bjx").stat().st_size
    with (folder / "cartography.csv").open(encoding="utf-8-sig") as file:
        assert next(csv.DictReader(file))["line"] == "12"
    main(["evaluate", str(folder), files["test"], "--json"])
    scores = json.loads(capsys.readouterr().out)
    assert scores["log_loss"] == pytest.approx(report["seeds"][0]["log_loss"], abs=1e-6)


def test_the_terminal_names_skipped_rows_and_test_rows_that_were_trained_on(train, files, capsys):
    Path("leaky.csv").write_text(Path(files["train"]).read_text() + "no label here,\n")
    assert train("--test", "leaky.csv", "--seeds", 1)["trained_on"] == 100
    said = capsys.readouterr()
    assert "flattered: 100 of its rows also occur in training" in said.out
    assert "leaky.csv: skipped line 102, which has no label." in said.err


def test_repeating_or_replaying_a_run_gives_a_new_folder_with_the_same_numbers(train):
    first = train("--seeds", 2, "--merge", "log_div", "--dim", 6)
    main(["train", "--config", "runs/train/config.toml"])
    assert first["scored_on"] == "cross-validation"
    assert json.loads(Path("runs/train-2/report.json").read_text())["seeds"] == first["seeds"]
    assert Path("runs/train-2/model.bjx").read_bytes() == Path("runs/train/model.bjx").read_bytes()


def test_draws_are_scored_on_rows_that_none_trained_on(train):
    report = train("--samples", 40, "--draws", 3, "--seeds", 2)
    assert (report["scored_on"], report["rows"], report["training_rows"]) == ("held-out", 20, 40)
    assert len(report["draws"]["accuracy"]["each"]) == 3


def test_dev_and_unlabelled_rows(train, files):
    report = train("--dev", files["dev"], "--unlabelled", files["more"], "--seeds", 1)
    assert (report["scored_on"], report["rows"]) == ("dev", 40)
    assert any("labelled 80 rows" in note for note in report["notes"])
    assert Path("runs/train/label-next.csv").exists()


def test_a_run_is_replaced_only_when_asked_and_other_files_stay(train, capsys):
    train("--out", "r", "--seeds", 1)
    Path("r/notes.txt").write_text("mine")
    Path("r/cartography.csv").write_text("corrected")
    before = Path("r/model.bjx").read_bytes()
    for flags in ([], ["--overwrite", "--max-size", "1kB"]):
        with pytest.raises(SystemExit, match="2"):
            train("--out", "r", *flags)
        assert Path("r/model.bjx").read_bytes() == before
    assert "--overwrite" in capsys.readouterr().err
    assert train("--out", "r", "--overwrite", "--seeds", 1, "--seed", 5)["seeds"][0]["seed"] == 5
    assert Path("r/model.bjx").read_bytes() != before and Path("r/notes.txt").read_text() == "mine"
    assert [path.read_text() for path in Path("r").glob("cartography-edited-*.csv")] == ["corrected"]
    settings = Path("r/config.toml").read_text()
    with pytest.raises(SystemExit, match="2"):
        main(["train", "--resume", "--out", "r", "--dim", "4"])
    shutil.rmtree("r/checkpoints")
    main(["train", "--resume", "--out", "r", "--dim", "4"])
    assert Path("r/config.toml").read_text() == settings


@pytest.mark.parametrize(
    "flags", [["--dim", "99"], ["--stack", "gru"], ["--max-size", "1kB"], ["--test", "no.csv"]]
)
def test_a_refused_run_leaves_nothing(train, flags):
    with pytest.raises(SystemExit, match="2"):
        train(*flags)
    assert not list(Path().glob("runs/*"))


def test_a_second_file_is_pointed_to_its_flag(files, capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["train", files["train"], files["dev"]])
    assert "put --test before it" in capsys.readouterr().err


def test_a_folder_of_other_files_is_not_taken_even_with_overwrite(train):
    Path("mine/plots").mkdir(parents=True)
    Path("mine/config.toml").write_text("precious = true")
    with pytest.raises(SystemExit, match="2"):
        train("--out", "mine", "--overwrite")
    assert Path("mine/config.toml").read_text() == "precious = true"
