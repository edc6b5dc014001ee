import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from blendjax.data.checks import check_trainable, findings
from blendjax.data.examples import Examples
from blendjax.data.splits import draw, fingerprints, folds
from blendjax.errors import InputError


def examples(labels, texts=None, **fields):
    texts = texts or [f"text {row}" for row in range(len(labels))]
    labels = [label if isinstance(label, tuple) else (label,) for label in labels]
    return Examples(texts, range(1, len(texts) + 1), labels=labels, **fields)


def test_fingerprints_ignore_case_and_spacing_only():
    first, second, third = fingerprints(examples("abc", ["Good  day", " good\nday", "good day!"]))
    assert first == second != third
    assert len(set(fingerprints(examples("ab", ["a b", "a"], pairs=["c", "b c"])))) == 2


def test_folds_are_stratified_even_and_seeded():
    labels = np.repeat(list("abcd"), [61, 30, 8, 1])
    rows = examples(labels.tolist())
    fold = folds(rows, 5, seed=0)
    for label in "abcd":
        assert np.ptp(np.bincount(fold[labels == label], minlength=5)) <= 1
    assert np.bincount(fold).tolist() == [20] * 5
    assert (fold == folds(rows, 5, seed=0)).all()
    assert (fold != folds(rows, 5, seed=1)).any()


def test_a_rare_label_among_several_reaches_every_fold():
    fold = folds(
        examples([("common", "rare")] * 5 + [("common",)] * 40 + [()] * 5, multilabel=True), 5, seed=0
    )
    assert sorted(fold[:5]) == [0, 1, 2, 3, 4]


@given(
    st.lists(
        st.tuples(st.sampled_from("abc"), st.sampled_from("tuvwxyzTU"), st.sampled_from(["", *"12345"])),
        min_size=1,
    )
)
def test_duplicates_and_groups_never_straddle(rows):
    labels, texts, groups = map(list, zip(*rows, strict=True))
    fold = folds(examples(labels, texts, groups=groups), 3, seed=0)
    for keys in ([text.lower() for text in texts], groups):
        for key in filter(None, set(keys)):
            assert len(set(fold[np.array(keys) == key])) == 1


def test_few_groups_get_a_fold_each():
    assert sorted(set(folds(examples("aabbcc", groups=list("xxyyzz")), 5, seed=0))) == [0, 1, 2]


def test_draws_keep_proportions_and_every_class_and_are_nested():
    labels = np.repeat(list("abc"), [700, 299, 1])
    rows = examples(labels.tolist())
    drawn = draw(rows, 101, seed=0)
    assert np.unique(labels[drawn], return_counts=True)[1].tolist() == [70, 30, 1]
    assert set(draw(rows, 20, seed=0)) < set(drawn) != set(draw(rows, 101, seed=1))
    assert draw(rows, 5000, seed=0).tolist() == list(range(1000))


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (examples("aaa"), "only one class"),
        (examples("abc"), "different label on every row"),
        (examples([str(row // 2) for row in range(2002)]), "1,001 classes"),
        (examples("aab", ["same"] * 3), "same text"),
        (examples("aab", groups=["g"] * 3), "only one group"),
    ],
)
def test_what_cannot_be_trained_on(rows, message):
    with pytest.raises(InputError, match=message):
        check_trainable(rows)


def test_a_class_of_one_example_can_be_trained_on():
    check_trainable(examples("aab"))


def test_findings_name_their_lines():
    train = examples("aabbb", ["one", "two", "ONE", "three", "three"], source="train.csv")
    duplicates, conflicts, leaks, unseen = findings(train, examples("az", ["new", "Two"], source="test.csv"))
    assert duplicates.startswith("train.csv: 2 rows with a duplicate of an earlier text (lines 3, 5)")
    assert "1 text with conflicting labels (lines 1, 3)" in conflicts
    assert leaks.startswith("test.csv: 1 row with a text that also occurs in training (line 2)")
    assert "never seen in training ('z')" in unseen


def test_doubtful_labels_are_pointed_out():
    punctuation, several = findings(examples(["a", "a.", "b", "a|b"] * 2))
    assert "'a', 'a.'" in punctuation
    assert "--label-separator '|'" in several
