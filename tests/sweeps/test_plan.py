from pathlib import Path

import pytest

from blendjax.errors import InputError
from blendjax.sweeps.plan import plan


def test_cells_share_draws_whose_dev_rows_are_not_trained_on(sweep_of, fixed):
    trials = plan(sweep_of(fixed=fixed | {"test_rows": 30}, grid={"merge": ["add", "mul"]}))
    first, second, *others = (trial.draw for trial in trials)
    assert others == [first, second]
    assert first.train != second.train and first.test == second.test
    assert (len(first.train), len(first.dev), len(first.test)) == (96, 20, 30)
    assert not set(first.dev.texts) & set(first.train.texts)
    assert len({trial.key for trial in trials}) == 4


def test_keys_follow_contents_and_not_paths(sweep_of, fixed, tmp_path):
    def keys(**changes):
        return [trial.key for trial in plan(sweep_of(fixed=fixed | changes))]

    copy, vectors = tmp_path / "copy.csv", tmp_path / "vectors.txt"
    copy.write_text(Path(fixed["test"]).read_text())
    assert keys(test=str(copy)) == keys() == keys(draws=3)[:2]
    copy.write_text(copy.read_text().replace("film", "story", 1))
    assert not set(keys()) & {*keys(test=str(copy)), *keys(dropout=0.1)}
    vectors.write_text("good 0.1 0.2\nbad 0.3 0.4\n")
    before = keys(static=str(vectors))
    vectors.write_text("good 0.1 0.2\nbad 0.3 0.5\n")
    assert not set(before) & set(keys(static=str(vectors)))


def test_cells_scored_on_other_rows_are_other_data(sweep_of, fixed):
    trials = plan(sweep_of(fixed=fixed | {"draws": 1}, grid={"test_rows": [20, 30], "samples": [40, 50]}))
    assert [trial.data for trial in trials] == ["train.csv"] * 2 + ["train.csv (2)"] * 2


@pytest.mark.parametrize(
    ("grid", "message"),
    [
        ({"dim": [8, 500]}, "cell 500: --dim 500"),
        ({"samples": [96, 190]}, "cell 190: dev_rows is 20, but samples leaves"),
        ({"static": ["", "absent.txt"]}, "cell absent.txt: absent.txt is not a file"),
        ({"max_size": ["1MB", "1kB"]}, "cell 1kB: --max-size 1kB is too small"),
    ],
)
def test_the_last_cell_is_checked_against_its_files(sweep_of, fixed, grid, message):
    with pytest.raises(InputError, match=message):
        plan(sweep_of(fixed=fixed, grid=grid))
