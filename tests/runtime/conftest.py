import io
import sys
from functools import cache
from types import SimpleNamespace

import pandas as pd
import pytest

from blendjax import Classifier, cli


@cache
def _trained(teacher, reviews, kind):
    """Cached here rather than by the fixture, because tests/export has a copy of that."""
    texts, labels = reviews(100)
    settings = {"teacher": teacher, "stack": "none"}
    if kind == "plain":
        texts, labels = pd.Series(texts, name="remark"), labels
    elif kind == "multilabel":
        labels = [[label] + ["music"] * ("music" in text) for text, label in zip(texts, labels, strict=True)]
    elif kind == "pair":
        others = reviews(100, seed=1)[0]
        others[1::2] = [" ".join(text.split()[::-1]) for text in texts[1::2]]
        texts, labels = pd.DataFrame({"claim": texts, "reply": others}), [0, 1] * 50
    elif kind == "stack":
        labels = [
            label if "music" not in text else "music" for text, label in zip(texts, labels, strict=True)
        ]
        settings |= {"stack": "cnn+lstm", "filters": 4, "units": 4, "epochs": 2, "embeddings": "tuned"}
    return Classifier(**settings, max_length=2000, max_tokens=16).fit(texts, labels).model_


@pytest.fixture(scope="session")
def models(teacher, reviews):
    """`models(kind)` is a trained model: plain, pair, multilabel or stack."""
    return lambda kind: _trained(teacher, reviews, kind)


@pytest.fixture(scope="session", params=["plain", "pair", "multilabel", "stack"])
def model(request, models):
    return models(request.param)


@pytest.fixture(scope="session")
def saved(models, tmp_path_factory):
    """`saved(kind)` is the path of that model's file."""

    @cache
    def save(kind):
        path = tmp_path_factory.mktemp(kind) / "model.bjx"
        models(kind).save(path)
        return path

    return save


@pytest.fixture
def command(capsys, monkeypatch):
    """Run `blendjax` in this process, and give its exit code and what it wrote."""

    def run(*words, stdin=""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
        capsys.readouterr()
        code = 0
        try:
            cli.main(list(map(str, words)))
        except SystemExit as stop:
            code = stop.code
        out, err = capsys.readouterr()
        return SimpleNamespace(code=code, out=out, err=err)

    return run
