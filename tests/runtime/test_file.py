import io
import json
import pickle
import struct
import tracemalloc
import zipfile

import numpy as np
import onnx
import pytest
from huggingface_hub import constants

import blendjax
from blendjax import InputError, Model
from blendjax.runtime import file


def probe(model):
    texts = ["a good film", "the music was very dull 😀", "", "zebra"]
    return model.predict_proba(list(zip(texts, texts[::-1], strict=True)) if model.paired else texts)


def changed(model, **changes):
    return file.encode(file.decode(model.data, "")._replace(**changes))


def zipped(members, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def test_a_file_or_its_run_folder_loads_as_the_same_model(models, saved):
    for source in (saved("stack"), str(saved("stack")), saved("stack").parent):
        np.testing.assert_array_equal(probe(blendjax.load(source)), probe(models("stack")))


def test_decoding_and_encoding_give_the_same_bytes(model):
    assert changed(model) == model.data


def test_a_file_cut_anywhere_is_refused(models):
    data = models("stack").data
    for length in [*range(0, len(data), 97), *range(len(data) - 30, len(data))]:
        with pytest.raises(InputError, match=r"cut short|not a blendjax model"):
            Model(data[:length])


def test_a_flipped_bit_is_refused_or_changes_nothing(models):
    model = models("plain")
    size, expected, refused = len(model.data), probe(model), 0
    places = [*range(45), *range(45, size - 260, 61), *range(size - 260, size)]
    for place in places:
        data = bytearray(model.data)
        data[place] ^= 1 << place % 8
        try:
            np.testing.assert_array_equal(probe(Model(bytes(data))), expected)
        except InputError:
            refused += 1
    assert refused > len(places) / 2


@pytest.mark.parametrize(
    "data",
    [
        b"",
        b"text,label\n",
        pickle.dumps({"format": "blendjax"}),
        zipped({"word/document.xml": "<w/>"}),
        zipped({"model.json": '{"format": "layers-model"}'}),
        zipped({"model.json": "[]"}),
    ],
    ids=["empty", "csv", "pickle", "docx", "other model", "list"],
)
def test_a_foreign_file_is_named_as_such(tmp_path, data):
    (tmp_path / "other.bjx").write_bytes(data)
    with pytest.raises(InputError, match=r"other\.bjx .*not a blendjax model"):
        blendjax.load(tmp_path / "other.bjx")


def test_a_newer_format_asks_for_an_upgrade():
    with pytest.raises(InputError, match=rf"version {file.VERSION + 1}.*Upgrade"):
        Model(zipped({"model.json": json.dumps({"format": file.FORMAT, "version": file.VERSION + 1})}))


def stating(size, data):
    """A zip of one member, whose directory gives it another size."""
    data = bytearray(data)
    struct.pack_into("<I", data, data.rindex(b"PK\1\2") + 24, size)
    return bytes(data)


@pytest.mark.parametrize("method", [zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2])
@pytest.mark.parametrize("stated", [100, file.MAX_BYTES + 1])
def test_a_zip_bomb_is_refused_without_being_unpacked(stated, method):
    bomb = stating(stated, zipped({"model.json": bytes(10_000_000)}, method))
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match=r"damaged|not a blendjax model"):
            Model(bomb)
        assert tracemalloc.get_traced_memory()[1] < 1_000_000
    finally:
        tracemalloc.stop()


def test_an_array_that_is_missing_or_of_another_shape_is_refused(model):
    arrays, loaded = file.decode(model.data, "").arrays, []
    for name, array in arrays.items():
        others = {key: value for key, value in arrays.items() if key != name}
        cases = {"missing": others, "nested": others | {name: array[None]}}
        for axis in np.flatnonzero(np.array(array.shape) > 1):
            cases[f"short on axis {axis}"] = others | {name: np.delete(array, -1, axis)}
        for case, damaged in cases.items():
            try:
                Model(changed(model, arrays=damaged))
                loaded.append((name, case))
            except InputError:
                pass
    # These leave a sound model: one aligned by a narrower table, or one with no tuned rows.
    sound = {("table.codes", "short on axis 0"), ("table.step", "missing")} if model.paired else set()
    assert set(loaded) <= sound | {("tuned.rows", "missing")}


@pytest.mark.parametrize("name", ["bias", "prior", "weights", "scores.basis", "bigram_scores.basis"])
def test_a_number_that_is_not_finite_is_refused(models, name):
    arrays = file.decode(models("plain").data, "").arrays
    arrays[name].flat[arrays[name].size // 2] = np.nan
    with pytest.raises(InputError, match="damaged"):
        Model(changed(models("plain"), arrays=arrays))


@pytest.mark.parametrize(
    "change",
    [
        {"classes": ["one"]},
        {"classes": "ab"},
        {"classes": [["a"], ["b"]]},
        {"paired": True},
        {"paired": 10**12},
        {"layout": None},
        {"max_length": "long"},
        {"max_length": -1},
        {"max_tokens": 0},
        {"pooled": None},
    ],
    ids=str,
)
def test_a_header_that_does_not_fit_is_refused(models, change):
    header = file.decode(models("plain").data, "").header
    with pytest.raises(InputError, match="damaged"):
        Model(changed(models("plain"), header=header | change))


def test_pieces_that_do_not_fit_are_refused(models):
    pieces = file.decode(models("plain").data, "").pieces
    for damaged in (
        pieces[:-1],
        [*pieces, "more"],
        ["other", *pieces[1:]],
        [pieces[0], "other", *pieces[2:]],
    ):
        with pytest.raises(InputError, match="damaged"):
            Model(changed(models("plain"), pieces=damaged))


def test_a_stack_that_is_no_graph_or_does_not_fit_the_table_is_refused(models):
    arrays = file.decode(models("stack").data, "").arrays
    narrow = {"table.codes": arrays["table.codes"][1:], "tuned.basis": arrays["tuned.basis"][:, 1:]}
    with pytest.raises(InputError, match="damaged"):
        Model(changed(models("stack"), arrays=arrays | narrow))
    with pytest.raises(InputError, match="damaged"):
        Model(changed(models("stack"), graph=b"not a graph"))


@pytest.mark.parametrize("absolute", [False, True])
def test_a_stack_cannot_read_weights_from_another_file(models, tmp_path, monkeypatch, absolute):
    monkeypatch.chdir(tmp_path)
    graph = onnx.load_from_string(models("stack").parts.stack.graph)
    tensor = max(graph.graph.initializer, key=lambda each: len(each.raw_data))
    (tmp_path / "weights").write_bytes(tensor.raw_data)
    tensor.ClearField("raw_data")
    tensor.data_location = onnx.TensorProto.EXTERNAL
    tensor.external_data.add(key="location", value=str(tmp_path / "weights") if absolute else "weights")
    (tmp_path / "model.bjx").write_bytes(changed(models("stack"), graph=graph.SerializeToString()))
    with pytest.raises(InputError, match="damaged"):
        blendjax.load("model.bjx")


@pytest.fixture
def hub(models, tmp_path, monkeypatch):
    """An offline hub cache that holds owner/reviews."""
    repository, commit = tmp_path / "hub" / "models--owner--reviews", "a" * 40
    (repository / "snapshots" / commit).mkdir(parents=True)
    (repository / "refs").mkdir()
    (repository / "refs" / "main").write_text(commit)
    models("plain").save(repository / "snapshots" / commit / "model.bjx")
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    monkeypatch.chdir(tmp_path)


def test_a_hub_id_is_read_from_the_cache(hub, models, command, tmp_path):
    assert blendjax.load("owner/reviews").data == models("plain").data
    assert "superb,good," in command("predict", "owner/reviews", stdin="superb\n").out
    (tmp_path / "test.csv").write_text("remark,label\nsuperb,good\nawful,bad\n")
    assert json.loads(command("evaluate", "owner/reviews", "test.csv", "--json").out)["accuracy"] == 1
    assert json.loads(command("measure", "owner/reviews", "test.csv", "--json").out)["rows"] == 2
    with pytest.raises(InputError, match="not in the cache"):
        blendjax.load("owner/other")


@pytest.mark.parametrize("source", ["missing", "runs/missing", "hub/missing", "owner/reviews.bjx"])
def test_a_mistyped_path_is_not_taken_for_a_hub_id(hub, source):
    with pytest.raises(InputError, match="does not exist"):
        blendjax.load(source)


def test_a_folder_without_a_model_is_named(tmp_path):
    with pytest.raises(InputError, match=r"has no model\.bjx"):
        blendjax.load(tmp_path)
