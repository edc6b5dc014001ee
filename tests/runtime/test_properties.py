from unicodedata import normalize

import numpy as np
import pandas as pd
import pytest
import tokenizers
from hypothesis import example, given
from hypothesis import strategies as st

from blendjax import InputError
from blendjax.runtime.inputs import columns
from blendjax.runtime.tokens import START, UNKNOWN, Tokenizer, _nfkc

WORDS = ["good", "Awful", "music", "the", "plot", "films", "café", "ＧＯＯＤ", "ﬁne", "好", "ж", "😀"]
GAPS = [" ", " ", " ", "", "\n", "\t", ", ", "\0", "\u0301", "\u200b", "\xa0", f" {START} ", UNKNOWN]
worded = st.lists(st.tuples(st.sampled_from(WORDS), st.sampled_from(GAPS)).map("".join), max_size=25).map(
    "".join
)
any_text = worded | st.text(st.characters(codec=None)) | st.text(st.characters(categories=["Cs", "Zs", "Ll"]))
# The two libraries' Unicode tables differ on characters that Python's do not have yet.
assigned = st.text(st.characters(exclude_categories=["Cs", "Cn"]))


def rows(model, texts):
    return list(zip(texts, texts[1:] + texts[:1], strict=True)) if model.paired else texts


@pytest.mark.parametrize("strip_accents", [True, False])
@given(st.lists(worded | assigned, min_size=1, max_size=6), st.integers(1, 500))
@example(["a" * 400, "a" * 401, "İ ΟΔΟΣ ẞ"], 500)
def test_tokens_are_those_of_the_tokenizers_library_less_the_unknown(strip_accents, texts, limit):
    letters = sorted(set(normalize("NFKD", "".join(texts)).lower() + "aeé好") - {"ж"})
    pieces = [START, UNKNOWN, "good", "film", "cafe", "café", *letters, *(f"##{each}" for each in letters)]
    ours = Tokenizer(pieces, strip_accents, limit)
    theirs = tokenizers.Tokenizer.from_str(ours.to_json())
    ids, offsets = ours(texts)
    for text, found in zip(texts, np.split(ids, offsets[1:-1]), strict=True):
        expected = theirs.encode(normalize("NFKC", text[:limit])).ids
        assert found.tolist() == [0, *(number for number in expected if number != 1)]


@given(st.lists(any_text, min_size=1, max_size=6), st.randoms(use_true_random=False))
def test_results_depend_on_neither_batch_nor_order(model, texts, random):
    inputs = rows(model, texts)
    together = model.predict_proba(inputs)
    order = random.sample(range(len(inputs)), len(inputs))
    np.testing.assert_array_equal(model.predict_proba([inputs[row] for row in order]), together[order])
    np.testing.assert_array_equal(np.vstack([model.predict_proba([each]) for each in inputs]), together)


def test_a_list_of_several_batches_equals_its_parts(model, reviews):
    inputs = rows(model, reviews(2100, seed=3)[0])
    parts = [model.predict_proba(inputs[start : start + 300]) for start in range(0, 2100, 300)]
    np.testing.assert_array_equal(model.predict_proba(inputs), np.vstack(parts))


@given(st.lists(any_text | st.sampled_from([None, float("nan"), pd.NA, 7]), max_size=6))
@example(["\ud83d", "good \udc00", "", " ", "good " * 5000, "x" * 5000])
def test_every_input_gets_one_finite_output(model, texts):
    inputs = rows(model, texts)
    probabilities, assessment = model.predict_proba(inputs), model.assess(inputs)
    assert probabilities.shape == (len(texts), len(model.classes_))
    assert ((probabilities >= 0) & (probabilities <= 1)).all()
    assert model.multilabel or np.allclose(probabilities.sum(axis=1), 1)
    assert len(model.predict(inputs)) == len(texts)
    assert all(len(part) == len(texts) and np.isfinite(part).all() for part in assessment)
    np.testing.assert_array_equal(assessment.probabilities, probabilities)


@given(
    st.lists(st.sampled_from(WORDS), min_size=2, max_size=6), st.sampled_from(["\n", "\r\n", "\r", "\u2028"])
)
def test_a_newline_is_white_space(model, words, newline):
    spaced, broken = (model.predict_proba(rows(model, [gap.join(words)])) for gap in (" ", newline))
    np.testing.assert_array_equal(spaced, broken)


def test_empty_unknown_and_missing_texts_have_no_evidence_and_get_the_shares_of_the_classes(models):
    found = models("plain").assess(["", " \n", "жжж 好", None, float("nan"), "\ud800", "good"])
    assert found.no_evidence.tolist() == [True] * 6 + [False]
    np.testing.assert_allclose(found.probabilities[:6], 0.5, atol=1e-6)
    found = models("pair").assess([("good", ""), (None, "good"), ("good", "good")])
    assert found.no_evidence.tolist() == [True, True, False]
    np.testing.assert_allclose(found.probabilities[:2], 0.5, atol=1e-6)


def test_what_lies_past_the_limit_is_not_read_and_is_flagged(models):
    start = "the film was good".ljust(2000)
    found = models("plain").assess([start, start + " awful" * 50])
    np.testing.assert_array_equal(*found.probabilities)
    assert found.truncated.tolist() == [False, True]
    assert models("stack").assess(["good " * 15, "good " * 16]).truncated.tolist() == [False, True]
    assert not models("plain").assess(["good " * 16]).truncated[0]


@pytest.mark.parametrize("wrap", [tuple, iter, np.array, pd.Series, pd.DataFrame, lambda x: [[t] for t in x]])
def test_any_container_of_texts_equals_a_list(models, wrap):
    texts = ["a good film", "dull", ""]
    np.testing.assert_array_equal(
        models("plain").predict_proba(wrap(texts)), models("plain").predict_proba(texts)
    )


@pytest.mark.parametrize("missing", [None, np.nan, np.float32("nan"), pd.NA, pd.NaT])
def test_a_missing_value_is_an_empty_text(models, missing):
    assert models("plain").assess([missing]).no_evidence.tolist() == [True]


def test_a_number_is_its_digits_whatever_its_type():
    assert columns([7, np.int64(7), 1.5, np.float32(1.5)]) == [["7", "7", "1.5", "1.5"]]


def test_the_rows_of_an_array_of_pairs_are_pairs(models):
    pairs = [("a good film", "film good a"), ("dull", "the cast")]
    found = models("pair").predict_proba(list(np.array(pairs)))
    np.testing.assert_array_equal(found, models("pair").predict_proba(pairs))


@pytest.mark.parametrize(
    ("kind", "inputs", "message"),
    [
        ("plain", "one text", "in a list"),
        ("plain", [b"bytes"], "must be a string"),
        ("plain", [b"nan"], "must be a string"),
        ("plain", [{"text": "good"}], "must be a string"),
        ("plain", [("good", "bad")], "single texts"),
        ("plain", ["good", ("good", "bad")], "Every row"),
        ("pair", ["good", "bad"], "pairs"),
        ("pair", [("a", "b", "c")], "Every row"),
    ],
)
def test_inputs_of_the_wrong_form_are_refused(models, kind, inputs, message):
    with pytest.raises(InputError, match=message):
        models(kind).predict(inputs)


@given(st.text(st.one_of(st.characters(), st.sampled_from("e\u0301\u0323，ﬁ각\u1100\u1161\u09c7\u09be"))))
def test_normalising_in_two_steps_is_nfkc(text):
    assert _nfkc(text) == normalize("NFKC", text)
