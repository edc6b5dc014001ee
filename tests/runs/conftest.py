import csv
import json

import pytest

from blendjax.cli import main


@pytest.fixture(scope="session")
def files(tmp_path_factory, reviews):
    folder = tmp_path_factory.mktemp("files")
    for seed, (name, count) in enumerate({"train": 100, "test": 60, "dev": 40, "more": 80}.items()):
        texts, labels = reviews(count, seed)
        if name == "train":
            labels[10] = "good"  # Wrong, on line 12.
        with (folder / f"{name}.csv").open("w", newline="") as file:
            csv.writer(file).writerows([("text", "label"), *zip(texts, labels, strict=True)])
    return {name: str(folder / f"{name}.csv") for name in ("train", "test", "dev", "more")}


@pytest.fixture
def train(files, teacher, tmp_path, monkeypatch):
    """Runs the command in an empty folder, and returns the report of the newest run there."""
    monkeypatch.chdir(tmp_path)

    def run(*flags):
        main(["train", files["train"], "--stack", "none", *map(str, flags), "--teacher", teacher])
        return json.loads(
            max(tmp_path.rglob("report.json"), key=lambda path: path.stat().st_mtime).read_text()
        )

    return run
