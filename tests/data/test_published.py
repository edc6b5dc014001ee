import huggingface_hub.constants
import pandas as pd
import pytest

from blendjax.data.checks import findings, label_counts
from blendjax.data.options import Reading
from blendjax.data.reader import EXAMPLE, read
from blendjax.errors import InputError


@pytest.mark.parametrize(
    ("name", "rows", "some_labels", "pair"),
    [
        ("banking77_test.csv", 3080, {"card_arrival": 40}, None),
        ("mrpc_dev.tsv", 408, {"1": 279, "0": 129}, "#2 String"),
        ("qnli_dev_600.tsv", 600, {"entailment": 279}, "sentence"),
        ("qqp_32.tsv", 32, {"0": 16}, "question2"),
        ("quora_600.csv", 600, {"0": 369, "1": 231}, "sentence2"),
        ("sms_spam.tsv", 5574, {"ham": 4827, "spam": 747}, None),
        ("snli_dev_600.jsonl", 589, {"contradiction": 200, "neutral": 190}, "sentence2"),
        ("afrisenti_swa/train.tsv", 1810, {"neutral": 1072}, None),
        ("hotels_zh/train.csv", 500, {"1": 325}, None),
    ],
)
def test_published_files_need_no_flags(data, name, rows, some_labels, pair):
    examples = read(data / "as-published" / name).examples
    assert (len(examples), examples.layout.pair_column) == (rows, pair)
    assert some_labels.items() <= label_counts(examples).items()


def test_cola_needs_its_label_column_unless_it_goes_by_name(data):
    path = data / "as-published/cola_dev.tsv"
    with pytest.raises(InputError, match="--label-column"):
        read(path)
    examples = read(path, Reading(label_column="2")).examples
    assert label_counts(examples) == {"1": 721, "0": 322}
    assert read("cola", split="test").examples.texts == examples.texts


@pytest.mark.parametrize(
    ("name", "classes", "pairs"), [("sst2", 2, False), ("qnli", 2, True), ("qqp", 2, True), ("snli", 3, True)]
)
def test_named_sets(data, name, classes, pairs):
    examples = read(name, split="test").examples
    assert (len(examples.classes), examples.pairs is not None) == (classes, pairs)


def test_a_named_set_from_the_hubs_cache(monkeypatch, tmp_path):
    monkeypatch.delenv("BLENDJAX_DATA", raising=False)
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(InputError, match="BLENDJAX_DATA"):
        read("snli")

    repository = tmp_path / "datasets--stanfordnlp--snli"
    folder = repository / "snapshots" / ("0" * 40) / "plain_text"
    folder.mkdir(parents=True)
    (repository / "refs").mkdir(exist_ok=True)
    (repository / "refs/main").write_text("0" * 40)
    frame = pd.DataFrame({"premise": list("abc"), "hypothesis": list("def"), "label": [2, -1, 0]})
    frame.to_parquet(folder / "train-00000-of-00001.parquet")
    examples = read("snli").examples
    assert examples.inputs == [("a", "d"), ("c", "f")]
    assert examples.labels == [("contradiction",), ("entailment",)]


def test_the_bundled_example_is_clean():
    dataset = read(EXAMPLE)
    assert list(label_counts(dataset.examples).values()) == [100] * 5
    assert dataset.notes + findings(dataset.examples) == []
