import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import blendjax
from blendjax import Classifier, InputError


@pytest.fixture
def small(teacher):
    return Classifier(teacher=teacher, stack="none")


def test_it_learns_and_the_saved_file_predicts_the_same(small, reviews, tmp_path):
    texts, labels = reviews(200, seed=1)
    small.fit(*reviews(100)).save(tmp_path / "m.bjx")
    assert small.score(texts, labels) > 0.9
    assert np.array_equal(blendjax.load(tmp_path / "m.bjx").predict_proba(texts), small.predict_proba(texts))
    assert np.array_equal(pickle.loads(pickle.dumps(small)).predict(texts), small.predict(texts))
    with pytest.raises(FileExistsError):
        small.save(tmp_path / "m.bjx")


def test_clone_keeps_settings_and_drops_the_fit(small):
    copy = clone(small.set_params(dim=6))
    assert copy.get_params() == small.get_params()
    with pytest.raises(NotFittedError):
        copy.predict(["good"])
    with pytest.raises(TypeError, match="dimm"):
        Classifier(dimm=3)


def test_cross_validation_of_a_pipeline_on_pandas_with_integer_labels(small, reviews):
    texts, labels = reviews(200)
    frame = pd.DataFrame({"body": texts, "stars": [10 if label == "good" else 2 for label in labels]})
    frame.index += 1000
    pipeline = make_pipeline(FunctionTransformer(lambda rows: rows["body"]), small)
    assert cross_val_score(pipeline, frame, frame["stars"], cv=2, scoring="roc_auc").min() > 0.95
    small.fit(frame[["body"]], frame["stars"])
    assert small.classes_.tolist() == [2, 10]
    assert small.predict(pd.Series(["superb", "dreadful"])).tolist() == [10, 2]
    assert small.model_.layout.text_columns == ("body",)


def test_pairs_are_judged_by_their_alignment(small, reviews):
    def pairs(seed):
        texts, others = reviews(100, seed)[0], reviews(100, seed + 1)[0]
        rows = [
            (a, " ".join(a.split()[::-1]) if n % 2 else b)
            for n, (a, b) in enumerate(zip(texts, others, strict=True))
        ]
        return rows, np.arange(100) % 2

    assert small.fit(*pairs(0)).score(*pairs(5)) > 0.9
    with pytest.raises(InputError, match="pairs"):
        small.predict(["one text"])


def test_several_labels_as_lists_or_as_a_matrix(small, reviews):
    texts, labels = reviews(100)
    lists = [[label] + ["music"] * ("music" in text) for text, label in zip(texts, labels, strict=True)]
    assert small.fit(texts, lists).predict(["the music was superb", "a dull plot"]) == [
        ["good", "music"],
        ["bad"],
    ]
    assert small.score(texts, lists) > 0.9
    matrix = np.array([[name in row for name in ("bad", "good", "music")] for row in lists], int)
    assert small.fit(texts, matrix).predict(["the music was superb"]).tolist() == [[0, 1, 1]]


@pytest.mark.parametrize(
    ("texts", "labels", "message"),
    [
        (["a", "b"], ["x"], "2 texts and 1 labels"),
        (["a", "b", "c"], ["x", None, "y"], "Row 1 has no label"),
        (["a", "b"], ["x", "x"], "only one class"),
        ("one string", ["x"], "in a list"),
    ],
)
def test_bad_input_is_named(small, texts, labels, message):
    with pytest.raises(InputError, match=message):
        small.fit(texts, labels)
