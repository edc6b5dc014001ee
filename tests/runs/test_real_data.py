"""The real teacher on real rows. Floors lie well under the measured figures of docs/benchmarks.md."""

import json

import pytest

from blendjax.cli import main
from blendjax.data.reader import read
from blendjax.embedding.coverage import FOREIGN_SHARE, coverage


def test_the_main_job_beats_tfidf_on_pairs(data, tmp_path, capsys):
    task = data / "tasks" / "snli"
    flags = ["--merge", "static", "--postprocess", "pca", "--stack", "none", "--max-size", "1MB"]
    main(["train", str(task / "train.csv"), "--test", str(task / "test.csv"), "--out", str(tmp_path), *flags])
    report = json.loads((tmp_path / "report.json").read_text())
    assert report["accuracy"] > 0.62 > report["baselines"]["TF-IDF"]["accuracy"] > 0.5
    assert report["ece"] < 0.06 and report["model_bytes"] <= 1_000_000


@pytest.mark.parametrize("file", ["afrisenti_swa/train.tsv", "hotels_zh/train.csv"])
def test_a_fifth_of_foreign_rows_is_noticed_and_slang_is_not_foreign(data, file):
    english, foreign = (read(data / "as-published" / name).examples.texts for name in ("sms_spam.tsv", file))
    assert (
        coverage(english)["foreign_texts"]
        < FOREIGN_SHARE
        < coverage([*english[:400], *foreign[:100]])["foreign_texts"]
    )
