import csv

import pytest
import tomli_w

from blendjax.sweeps.grid import read_sweep


@pytest.fixture(scope="session")
def fixed(tmp_path_factory, teacher, reviews):
    """The settings of a very small sweep."""
    folder = tmp_path_factory.mktemp("rows")
    for name, count, seed in (("train", 200, 0), ("test", 60, 1)):
        with (folder / f"{name}.csv").open("w", newline="") as file:
            csv.writer(file).writerows([("text", "label"), *zip(*reviews(count, seed), strict=True)])
    files = {"file": str(folder / "train.csv"), "test": str(folder / "test.csv"), "teacher": teacher}
    network = {"stack": "cnn", "pooled": False, "filters": 16, "dim": 8, "learning_rate": 0.03}
    return files | network | {"samples": 96, "dev_rows": 20, "draws": 2, "seeds": 2, "epochs": 20}


@pytest.fixture
def sweep_of(tmp_path):
    def make(reduce=False, **document):
        (tmp_path / "sweep.toml").write_text(tomli_w.dumps(document))
        return read_sweep(tmp_path / "sweep.toml", reduce)

    return make
