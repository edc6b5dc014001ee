from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from sklearn.decomposition import PCA

from blendjax import InputError
from blendjax.cli import main
from blendjax.config import Blend
from blendjax.embedding import sides, table, vocabulary
from blendjax.embedding.static import load_vectors
from blendjax.embedding.teacher import Teacher

TEXTS = ["the film was good", "the plot was bad and the cast dull", "a superb zebra story is fine music"] * 2


def built(teacher, texts=TEXTS, **settings):
    made = table.build(table.settle(Blend(teacher=(teacher,), **settings), texts)[0], texts)
    return dict(zip(made.vocabulary.pieces, made.vectors, strict=True))


@pytest.fixture(scope="module")
def glove(tmp_path_factory):
    words = [
        "The",
        "the",
        "film",
        "was",
        "good",
        "bad",
        "zebra",
        "lovely",
        "poor",
        "plot",
        "cast",
        "okapi",
        "a",
    ]
    path, random = tmp_path_factory.mktemp("glove") / "vectors.txt", np.random.default_rng(0)
    path.write_text("".join(f"{word} {' '.join(map(str, random.normal(size=6)))}\n" for word in words))
    return str(path)


def test_the_default_merge_is_the_pca_of_both_sides(teacher):
    model = Teacher(teacher)
    pieces = {piece: index for piece, index in model.tokenizer.get_vocab().items() if piece[0] != "["}
    ids = list(pieces.values())
    blocks = [
        block - block.mean(axis=0)
        for block in (model.input_embeddings(ids), model.encode_pieces(ids, "last"))
    ]
    static, contextual = (block / np.sqrt(np.mean(block**2)) for block in blocks)
    expected = PCA(5).fit_transform(np.hstack([static, 0.7 * contextual]))
    ours = np.array([built(teacher, dim=5)[piece] for piece in list(pieces)[:9]])
    np.testing.assert_allclose(np.abs(ours), np.abs(expected[:9]) / np.sqrt(np.mean(expected**2)), atol=2e-3)


def test_a_word_in_the_corpus_gets_the_mean_of_its_pieces_over_its_occurrences(teacher):
    model = Teacher(teacher)
    words = vocabulary.of_teacher(model).extended(["ox"], model)
    side = sides.in_corpus(words, model, "max", ["good ox", "OX"], 1, False)
    states = {index: each for index, _, each in model.token_states(["good ox", "OX"], "max")}
    expected = (states[0][2:4].mean(axis=0) + states[1][1:3].mean(axis=0)) / 2
    np.testing.assert_allclose(side.vectors[words.pieces.index("ox")], expected, atol=1e-5)
    assert [words.pieces[row] for row in np.flatnonzero(side.present)] == ["ox"]


def test_each_missing_word_policy_fills_a_word_that_the_corpus_lacks_in_its_own_way(teacher, glove):
    paper = {"static": glove, "merge": "concat_cs", "context": "corpus", "dim": 4, "postprocess": "none"}
    tables = {
        each: built(teacher, missing=each, **paper)
        for each in ("estimate", "zero", "random", "range", "static")
    }
    assert len({each["okapi"].tobytes() for each in tables.values()}) == 5
    np.testing.assert_array_equal(tables["zero"]["okapi"][:2], tables["zero"]["lovely"][:2])
    vectors = load_vectors(glove)
    step = vectors.matrix[vectors.words.index("okapi")] - vectors.matrix[vectors.words.index("lovely")]
    assert np.corrcoef(tables["static"]["okapi"] - tables["static"]["lovely"], step[:4])[0, 1] > 0.9999
    by_file = built(teacher, missing="sent2vec", sent2vec=glove, **paper)
    np.testing.assert_array_equal(by_file["okapi"], tables["static"]["okapi"])


def test_the_cache_follows_the_corpus_and_the_contents_of_the_vector_file(teacher, glove, tmp_path):
    path = tmp_path / "v.txt"
    path.write_text(Path(glove).read_text())
    settings = {
        "static": str(path),
        "merge": "add",
        "context": "corpus",
        "spectrum": "sentence_dft",
        "dim": 4,
    }
    first, other_corpus = (
        built(teacher, **settings),
        built(teacher, [f"the {text}" for text in TEXTS], **settings),
    )
    path.write_text(Path(glove).read_text().replace("-", ""))
    assert len({each["good"].tobytes() for each in (first, other_corpus, built(teacher, **settings))}) == 3


@pytest.mark.parametrize("family", ["bert", "roberta", "xlm-roberta"])
def test_every_family_of_tokeniser_is_respelled_so_that_words_survive(family):
    model = Teacher(str(Path(__file__).parent / "teachers" / family))
    words = vocabulary.of_teacher(model)
    tokens = words.tokenizer(100)(["The  cat"])
    assert "".join(words.pieces[row].replace("##", "") for row in tokens.ids[1:]) == "thecat"
    spelled = [model.tokenizer.decode(list(words.sources[row])) for row in tokens.ids[1:]]
    assert "".join(spelled).replace("#", "").replace(" ", "").lower() == "thecat"


def test_an_emoji_does_not_take_its_word_with_it(teacher):
    made = table.build(table.settle(Blend(teacher=(teacher,)), TEXTS)[0], TEXTS)
    assert made.vocabulary.pieces[made.vocabulary.tokenizer(99)(["great😀"]).ids[1]] == "great"


def test_a_width_that_the_source_lacks_is_refused_before_the_teacher_is_sought(glove):
    blend = Blend(teacher=("no/such-model",), static=glove, merge="add", dim=7)
    with pytest.raises(InputError, match="have 6"):
        table.settle(blend, [])
    with pytest.raises(InputError, match="have 6"):
        table.settle(replace(blend, merge="concat_sc", dim=14), [])


def test_embed_writes_the_table_that_train_uses(teacher, glove, tmp_path):
    flags = [
        "--static",
        glove,
        "--merge",
        "add",
        "--dim",
        "4",
        "--out",
        str(tmp_path / "b.vec"),
        "--teacher",
        teacher,
    ]
    main(["embed", *flags])
    written, expected = load_vectors(tmp_path / "b.vec"), built(teacher, [], static=glove, merge="add", dim=4)
    np.testing.assert_array_equal(written.matrix, [expected[word] for word in written.words])
    with pytest.raises(SystemExit, match="2"):
        main(["embed", *flags])
