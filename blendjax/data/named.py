"""The data sets that go by name: from `BLENDJAX_DATA` in GLUE's layout, or else from the hub."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from blendjax.data.options import Reading
from blendjax.errors import InputError


@dataclass(frozen=True)
class _Set:
    folder: str
    glue_columns: tuple[str, ...]
    """Text, second text if any, and label."""
    hub_columns: tuple[str, ...]
    hub_labels: Mapping[str, str] = field(default_factory=dict)
    """The hub's label numbers, as GLUE's files spell them."""
    repository: str = "nyu-mll/glue"
    subset: str | None = None


NAMED = {
    "sst2": _Set("SST-2", ("sentence", "label"), ("sentence", "label")),
    "cola": _Set("CoLA", ("4", "2"), ("sentence", "label")),
    "qnli": _Set(
        "QNLI",
        ("question", "sentence", "label"),
        ("question", "sentence", "label"),
        {"0": "entailment", "1": "not_entailment"},
    ),
    "qqp": _Set("QQP", ("question1", "question2", "is_duplicate"), ("question1", "question2", "label")),
    "snli": _Set(
        "SNLI",
        ("sentence1", "sentence2", "gold_label"),
        ("premise", "hypothesis", "label"),
        {"0": "entailment", "1": "neutral", "2": "contradiction", "-1": "-"},
        "stanfordnlp/snli",
        "plain_text",
    ),
}
# GLUE keeps its test labels secret, so its dev set serves as the test set.
_GLUE_FILES = {"train": ("train",), "test": ("dev", "heldout")}
_HUB_FILES = {"train": "train", "test": "validation"}


def locate(name: str, split: str) -> tuple[Path, Reading, Mapping[str, str]]:
    """A split's file, how to read it, and what its labels stand for."""
    if split not in _GLUE_FILES:
        raise InputError(f"{name} has no split {split!r}. Choose train or test.")
    known = NAMED[name]
    if root := os.environ.get("BLENDJAX_DATA"):
        for folder in (Path(root, known.folder), Path(root, "glue", known.folder)):
            for path in (folder / f"{stem}.tsv{end}" for stem in _GLUE_FILES[split] for end in ("", ".gz")):
                if path.is_file():
                    return path, _reading(known.glue_columns), {}
    return _download(name, split), _reading(known.hub_columns), known.hub_labels


def _reading(columns: tuple[str, ...]) -> Reading:
    text, *pair, label = columns
    return Reading(
        text_column=(text,),
        pair_column=pair[0] if pair else None,
        label_column=label,
        encoding="utf-8",
        header="no" if label.isdecimal() else "yes",
        separator="tab",
        quoting="none",
    )


def _download(name: str, split: str) -> Path:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    known = NAMED[name]
    file = f"{known.subset or name}/{_HUB_FILES[split]}-00000-of-00001.parquet"
    cached = try_to_load_from_cache(known.repository, file, repo_type="dataset")
    try:
        return Path(
            cached
            if isinstance(cached, str)
            else hf_hub_download(known.repository, file, repo_type="dataset")
        )
    except OSError as error:
        raise InputError(
            f"{name} could not be fetched from the hub ({file} in {known.repository}). Go online, "
            f"or set BLENDJAX_DATA to a folder that holds GLUE's {known.folder}/{_GLUE_FILES[split][0]}.tsv."
        ) from error
