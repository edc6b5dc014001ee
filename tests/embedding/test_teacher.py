import json
import shutil
import subprocess
import sys
from pathlib import Path

import jax
import numpy as np
import pytest
import safetensors.numpy
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from blendjax.embedding.encoder import Encoder
from blendjax.embedding.packing import pack
from blendjax.embedding.teacher import Teacher
from blendjax.errors import InputError

TINY = Path(__file__).parent / "teachers"
RECORDED = json.loads((TINY / "recorded.json").read_text())
TEXTS = RECORDED["texts"]


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(TINY / "roberta", tmp_path / "model")


@pytest.mark.parametrize("kind", ["bert", "distilbert", "roberta", "xlm-roberta"])
def test_tiny_models_match_pytorch(kind):
    teacher, expected = Teacher(str(TINY / kind)), RECORDED[kind]
    found = {
        "pieces_last": teacher.encode_pieces(RECORDED["pieces"], "last"),
        "pieces_max": teacher.encode_pieces(np.array(RECORDED["pieces"]), "max"),
        "texts": teacher.encode_texts(TEXTS),
        "tokens_max": {index: states for index, _, states in teacher.token_states(TEXTS, "max")}[0],
    }
    for name, values in found.items():
        assert_allclose(values[:, :4], expected[name], atol=3e-5, err_msg=name)


def test_input_vectors_are_gathered_from_blocks(monkeypatch):
    monkeypatch.setattr("blendjax.embedding.checkpoint._BLOCK_ROWS", 10)
    stored = safetensors.numpy.load_file(TINY / "bert" / "model.safetensors")
    (words,) = (each for name, each in stored.items() if name.endswith("word_embeddings.weight"))
    teacher, ids = Teacher(str(TINY / "bert")), [len(words) - 1, 0, 10, 9, 31, 10]
    assert_array_equal(teacher.input_embeddings(ids), words[ids].astype(np.float32))
    assert_array_equal(
        teacher.input_embeddings(), words[: teacher.tokenizer.get_vocab_size()].astype(np.float32)
    )
    for piece, message in ((len(words), f"vectors for {len(words)}"), (-1, "no piece -1")):
        with pytest.raises(InputError, match=message):
            teacher.input_embeddings([piece])


@pytest.mark.parametrize("name", [name for name in RECORDED if "/" in name])
def test_real_models_match_pytorch(name, monkeypatch):
    monkeypatch.setattr("blendjax.embedding.packing.TOKENS_PER_DEVICE", 64)  # Less padding to compute.
    teacher = Teacher(name)
    states = {index: states[:, :4] for index, _, states in teacher.token_states(TEXTS, "max")}
    assert_allclose(states[0], RECORDED[name]["tokens_max"], atol=1e-4)
    assert_allclose(teacher.encode_texts(TEXTS)[:, :4], RECORDED[name]["texts"], atol=1e-4)
    assert_allclose(
        teacher.encode_pieces(RECORDED["pieces"], "last")[:, :4], RECORDED[name]["pieces_last"], atol=1e-4
    )


def test_packed_texts_equal_padded_ones_and_are_cut_to_the_models_positions():
    teacher, rng = Teacher(str(TINY / "roberta")), np.random.default_rng(0)
    texts = ["".join(rng.choice(list("abcdefg "), length)) for length in rng.integers(0, 120, 100)]
    ids, states = np.ones((100, 80), int), np.zeros((100, 80, 8))
    for index, encoding, found in teacher.token_states(texts, "last"):
        assert encoding.ids == [*teacher.tokenizer.encode(texts[index]).ids[:-1][:79], 2]
        ids[index, : len(found)], states[index, : len(found)] = encoding.ids, found
    padded = jax.jit(Encoder.__call__)(Encoder(teacher.name), ids, ids != 1)
    assert (ids != 1).any(axis=1).all()
    assert_allclose(states[ids != 1], np.asarray(padded)[ids != 1], atol=3e-5)
    assert teacher.encode_texts([]).shape == teacher.encode_pieces([], "max").shape == (0, 8)


@given(st.lists(st.lists(st.integers(0, 9), min_size=1, max_size=70), max_size=40), st.integers(1, 3))
def test_packing_places_every_sequence_once(sequences, devices):
    found = []
    for batch in pack(sequences, 24, devices):
        assert len(batch.ids) % devices == 0
        found += [(index, batch.ids[batch.segments == index].tolist()) for index, _, _ in batch.places]
    assert sorted(found) == list(enumerate(sequences))


def test_two_devices_match_pytorch_and_jax_is_imported_late():
    script = f"""
import json, sys
from blendjax.embedding.teacher import Teacher
teacher = Teacher({str(TINY / "roberta")!r})
teacher.width, teacher.revision, teacher.input_embeddings([5])
assert not {{"jax", "transformers"}} & set(sys.modules)
import jax
jax.config.update("jax_num_cpu_devices", 2)
print(json.dumps(teacher.encode_texts({TEXTS!r} * 100)[:, :4].tolist()))
"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert_allclose(json.loads(result.stdout), RECORDED["roberta"]["texts"] * 100, atol=3e-5)
    assert "text/s" not in result.stderr


def test_e5_gets_its_prefix(folder):
    e5 = Teacher(str(folder.rename(folder.with_name("e5-small"))))
    assert_array_equal(e5.encode_texts(["cat"]), Teacher(str(TINY / "roberta")).encode_texts(["query: cat"]))


def test_gradient_matches_pytorch():
    ids, types = np.array([[2, 7, 3, 9, 3, 0]]), np.array([[0, 0, 0, 1, 1, 0]])
    gradient = jax.jit(jax.grad(lambda encoder: encoder(ids, ids > 0, types)[0, :5, 0].sum()))
    assert_allclose(gradient(Encoder(str(TINY / "bert"))).words[9], RECORDED["bert_gradient"], atol=1e-5)


def test_dropout_follows_its_key():
    encoder, ids = Encoder(str(TINY / "distilbert")), np.array([[2, 7, 8, 9, 3]])
    run = jax.jit(lambda seed: encoder(ids, ids > 0, key=jax.random.key(seed)))
    assert_array_equal(run(0), run(0))
    assert not np.allclose(run(0), run(1), atol=1e-3)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"model_type": "mpnet"}, "model_type 'mpnet'.*bert, distilbert"),
        ({"hidden_act": "relu"}, "hidden_act 'relu'"),
        ({"position_embedding_type": "relative_key"}, "relative_key"),
        ({"num_hidden_layers": 3}, "no weights for '2.query.weight'"),
    ],
)
def test_models_that_cannot_run_are_refused(folder, change, message):
    config = folder / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | change))
    with pytest.raises(InputError, match=message):
        Teacher(str(folder)).encode_texts(["a"])


@pytest.mark.parametrize("file", ["config.json", "tokenizer.json", "model.safetensors"])
def test_cut_and_missing_files_are_named(folder, file):
    (folder / file).write_bytes((folder / file).read_bytes()[:-20])
    with pytest.raises(InputError, match=file):
        Teacher(str(folder)).encode_texts(["a"])
    (folder / file).unlink()
    with pytest.raises(InputError, match=f"has no.*{file}"):
        Teacher(str(folder)).encode_texts(["a"])
