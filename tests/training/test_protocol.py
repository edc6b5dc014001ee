"""Saved equals trained, test rows decide nothing, and the model gives away no text."""

import io
import re
import zipfile

import numpy as np
import pytest

from blendjax import InputError
from blendjax.embedding.sharing import shared
from blendjax.training.packaging import package


def saved(fit, config):
    ((trained,),) = fit.refit([0])
    return package(fit, trained, config.network), fit.probabilities(trained.logits)


@pytest.mark.parametrize(
    ("paired", "settings"),
    [
        (False, {}),
        (True, {"stack": "cnn+lstm", "epochs": 3}),
        (True, {"alignment": False, "ngrams": False}),
        (False, {"stack": "cnn", "pooled": False, "embeddings": "tuned", "merge": "log_div", "epochs": 20}),
    ],
)
def test_the_saved_file_predicts_as_the_trained_networks_do(fitted, examples, reviews, paired, settings):
    train, test = (
        examples(*reviews(100, seed), reviews(100, seed + 2)[0] if paired else None) for seed in (0, 1)
    )
    model, expected = saved(*fitted(train, test=test, **settings))
    np.testing.assert_allclose(model.predict_proba(test.inputs), expected, atol=0.05)
    assert np.abs(model.predict_proba(test.inputs) - expected).mean() < 0.01
    assert expected.std() > 0.05


def test_a_stack_alone_learns_word_order_and_auto_ships_it_only_then(fitted, examples, reviews):
    random = np.random.default_rng(0)
    filler = lambda: " ".join(random.choice(["the", "film", "was", "a", "very"], random.integers(2, 5)))  # noqa: E731
    words = [("good", "bad"), ("bad", "good")] * 100
    texts = [f"{filler()} {filler()} {filler()} {filler()} {a} {filler()} {b} {filler()}" for a, b in words]
    ordered = examples(texts, ["1", "2"] * 100)
    fit, _ = fitted(ordered, stack="auto", filters=16, units=16, learning_rate=0.02)
    assert fit.shipped == "pooled path + cnn+lstm"
    assert fit.candidates[fit.shipped] > 0.9 > 0.75 > fit.candidates["pooled path"]
    fit, _ = fitted(examples(*reviews(200)), stack="auto", filters=16, units=16, learning_rate=0.02)
    assert (fit.shipped, len(fit.candidates)) == ("pooled path", 2)


def test_the_model_is_the_same_whatever_the_test_rows(fitted, examples, reviews):
    train = examples(*reviews(100))
    files = {saved(*fitted(train, test=test))[0].data for test in (None, examples(*reviews(8, 5)))}
    assert len(files) == 1


@pytest.mark.parametrize("distilled", [False, True])
def test_shuffled_labels_score_at_chance_even_with_copies_and_unlabelled_twins(
    fitted, examples, reviews, distilled
):
    texts = reviews(150)[0]
    labels = np.random.default_rng(1).permutation(["1", "2"] * 75).tolist()
    unlabelled = examples([*texts, *reviews(60, 3)[0]]) if distilled else None
    fit, _ = fitted(examples(texts * 2, labels * 2), unlabelled)
    assert 0.38 < fit.candidates["pooled path"] < 0.62
    assert not set(fit.school.problem.known_texts[300:]) & set(texts)


def test_dev_rows_are_never_trained_on(fitted, examples, reviews):
    fit, _ = fitted(
        examples(*reviews(100)), dev=examples(["zq zq"] * 4 + ["qz qz"] * 4, ["good"] * 4 + ["bad"] * 4)
    )
    problem = fit.school.problem
    assert problem.validated.tolist() == problem.rows("dev").tolist()
    assert fit.school.syllabus(problem.rows("train")).rows.max() < problem.rows("dev").min()


def test_a_secret_in_one_text_is_not_in_the_file(fitted, examples, reviews, tmp_path):
    texts, labels = reviews(100)
    secret, shared = "hunter ωμέγα hunter ωμέγα zj", "zebra жук"
    texts[:4] = [secret, secret, f"{shared} good", f"{shared} dull"]
    words = ["hunter", "zebra", "good", "bad", *(f"w{n}" for n in range(20_001))][::-1]
    (tmp_path / "v.txt").write_text(
        "".join(f"{word} {n % 7} {n % 5} {n % 3}\n" for n, word in enumerate(words))
    )
    model, _ = saved(*fitted(examples(texts, labels), static=str(tmp_path / "v.txt")))
    with zipfile.ZipFile(io.BytesIO(model.data)) as archive:
        contents = b"".join(map(archive.read, archive.namelist()))
    assert b"zebra" in contents and "ж".encode() in contents
    assert b"hunter" not in contents and not {"ω", "##γ"} & set(model.parts.tokenizer.pieces)
    ids = model.parts.tokenizer([secret]).ids
    assert not model.parts.pooled.reader.bigrams.find(ids).any()


def test_a_secret_on_both_sides_of_one_pair_or_in_one_repeated_premise_is_not_shared():
    first, second = ["key pair", "premise", "premise", "both"], ["key", "one", "both", "Premise."]
    assert shared([text.split() for text in (*first, *second)], 2) == []
    assert shared([text.split() for text in ("key pair", "key", "key", "other")], 2) == ["key"]


def test_a_script_that_the_teacher_lacks_is_learned_from_its_characters(fitted, examples):
    random = np.random.default_rng(0)
    word = lambda: "".join(random.choice(list("ᚠᚢᚦᚨᚱᚲ"), 4))  # noqa: E731
    texts = [f"{word()} {word()}{('ᚠᛟ', 'ᛟᚢ')[row % 2]}{word()}" for row in range(100)]
    assert fitted(examples(texts, ["1", "2"] * 50))[0].candidates["pooled path"] > 0.8


def test_a_class_with_one_example_and_four_rows_in_all(fitted, examples):
    model, _ = saved(
        *fitted(examples(["good film", "great film", "fine plot", "awful"], ["1", "1", "1", "2"]))
    )
    assert np.isfinite(model.predict_proba(["awful", "good"])).all()


def test_balanced_weights_raise_the_recall_of_a_rare_class(fitted, examples):
    """`dull` is rare-class text one time in four, so only a weighted model calls it so."""
    texts = [
        f"{word} {'a ' * (n % 9)}{'is ' * (n // 9)}"
        for word, count in (("dull", 32), ("fine", 68))
        for n in range(count)
    ]
    train = examples(texts, ["2" if n < 32 and n % 4 == 0 else "1" for n in range(100)])
    found = [
        saved(*fitted(train, class_weight=each))[0].predict(["dull a a is"])[0]
        for each in ("none", "balanced")
    ]
    assert found == ["1", "2"]


def test_the_smallest_size_that_a_refusal_names_can_be_had(fitted, examples, reviews):
    train = examples(*reviews(100), reviews(100, 1)[0])
    with pytest.raises(InputError, match=r"Pass --max-size \d+kB") as refusal:
        fitted(train, max_size="3kB")
    least = re.search(r"(\d+)kB or more", str(refusal.value))[1]
    assert len(saved(*fitted(train, max_size=f"{least}kB"))[0].data) <= 1000 * int(least)


def test_a_stack_that_diverges_is_left_out_or_refused(fitted, examples, reviews):
    train, wild = examples(*reviews(100)), {"learning_rate": 1e38, "epochs": 2}
    fit, _ = fitted(train, stack="auto", **wild)
    assert fit.shipped == "pooled path" and "diverged" in fit.notes[-1]
    with pytest.raises(InputError, match="diverged"):
        fitted(train, stack="cnn+lstm", **wild)
