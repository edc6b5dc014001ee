import multiprocessing
import pickle
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pytest

from blendjax import Model


def test_threads_that_share_a_fresh_model_get_the_results_of_one(model, reviews):
    batches = [reviews(50, seed)[0] for seed in range(16)]
    batches = [list(zip(texts, texts[::-1], strict=True)) if model.paired else texts for texts in batches]
    with ThreadPoolExecutor(8) as pool:
        found = list(pool.map(Model(model.data).predict_proba, batches))
    np.testing.assert_array_equal(found, [model.predict_proba(batch) for batch in batches])


def test_batches_in_threads_come_back_in_order(model, reviews, monkeypatch):
    monkeypatch.setattr("blendjax.runtime.threads._cores", lambda: 3)
    texts = reviews(70)[0]
    inputs = list(zip(texts, texts[::-1], strict=True)) if model.paired else texts
    np.testing.assert_array_equal(
        model.predict_proba(inputs * 50), np.tile(model.predict_proba(inputs), (50, 1))
    )


def test_a_thread_that_outlives_the_main_one_can_predict(saved):
    script = f"""
import threading, blendjax
def serve():
    threading.main_thread().join()
    print(len(model.predict(["good"] * 2500)))
model = blendjax.load({str(saved("plain"))!r})
threading.Thread(target=serve).start()
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "2500"


def test_a_pickle_predicts_the_same_in_a_spawned_process(models, reviews):
    model, texts = models("stack"), reviews(20, seed=2)[0]
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        np.testing.assert_array_equal(
            pool.submit(model.predict_proba, texts).result(), model.predict_proba(texts)
        )
    assert len(pickle.dumps(model)) < len(model.data) + 200


@pytest.mark.parametrize("kind", ["plain", "stack"])
def test_prediction_imports_only_the_smallest_install(saved, kind):
    script = (
        "import sys, blendjax, blendjax.cli\n"
        "blendjax.load(sys.argv[1]).explain('good film')\n"
        "blendjax.cli.main(['predict', sys.argv[1], '--flags'])\n"
        "print(*sys.modules)"
    )
    done = subprocess.run(
        [sys.executable, "-c", script, saved(kind)],
        input="superb\n",
        capture_output=True,
        text=True,
        check=True,
    )
    _, row, modules = done.stdout.splitlines()
    heavy = {"jax", "jaxlib", "jaxtyping", "flax", "transformers", "tokenizers", "sklearn", "scipy", "pandas"}
    heavy |= {"onnx", "huggingface_hub", "pyarrow"}
    assert row.startswith("superb,")
    assert not heavy & set(modules.split())
    assert ("onnxruntime" in modules.split()) == (kind == "stack")


def test_an_effect_is_the_fall_in_log_odds_without_the_word(models):
    model, text = models("plain"), "The film was Superb and a lovely cast was dull and superb"
    effects = model.explain(text, top=20)
    bad, good = model.predict_proba([text, "the film was and a lovely cast was dull and"]).T
    with_word, without = np.log(good / bad)
    assert with_word > 0
    assert dict(effects)["Superb"] == pytest.approx(with_word - without, abs=1e-4)
    assert dict(effects)["dull"] < 0
    assert effects == sorted(effects, key=lambda effect: -abs(effect[1]))
    assert model.explain(text, top=2) == effects[:2]


def test_words_that_the_model_cannot_read_explain_nothing(models):
    assert models("plain").explain("") == models("plain").explain("жжж 好") == []
    assert [word for word, _ in models("plain").explain("жжж awful")] == ["awful"]


def test_pairs_and_several_labels_are_explained(models):
    assert {word for word, _ in models("pair").explain(("good film", "dull plot"))} == {
        *("good", "film", "dull", "plot")
    }
    assert models("multilabel").explain("the plot was dreadful")[0][0] == "dreadful"
