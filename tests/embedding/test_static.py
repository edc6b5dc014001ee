import gzip
import zipfile
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_array_equal

from blendjax.embedding import static
from blendjax.embedding.static import load_vectors, vector_width, write_vec
from blendjax.errors import InputError

WORDS = st.one_of(
    st.text(st.characters(codec="utf-8", exclude_characters=" \t\r\n\v\f\ufeff"), min_size=1, max_size=6),
    st.sampled_from([". . .", "at  name@domain.com", "1\xa01/2", "\x85", "2010", "nan", '"', "10 cats"]),
)
TABLES = st.tuples(st.lists(WORDS, min_size=1, max_size=6, unique=True), st.integers(2, 5)).flatmap(
    lambda drawn: st.tuples(
        st.just(drawn[0]),
        arrays(
            "f4",
            (len(drawn[0]), drawn[1]),
            elements=st.floats(width=32, allow_nan=False, allow_infinity=False),
        ),
    )
)
TEXT = b"3 2\nthe 0.5 -1\n. . 2e-3 4\ncat 5 6.25\n"


def binary(words, matrix, end=b""):
    rows = (
        word.encode() + b" " + row.astype("<f4").tobytes() + end
        for word, row in zip(words, matrix, strict=True)
    )
    return b"%d %d\n" % matrix.shape + b"".join(rows)


@pytest.fixture(scope="module", autouse=True)
def path(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BLENDJAX_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield tmp_path_factory.mktemp("files") / "vectors.txt"


def check(path, content, words, matrix):
    path.write_bytes(content)
    found = load_vectors(path)
    assert found.words == words
    assert_array_equal(found.matrix, matrix, strict=True)
    assert vector_width(path) == matrix.shape[1]


@given(
    TABLES,
    st.none() | st.integers(0, 10**9),
    st.sampled_from([" ", "\t", "  "]),
    st.sampled_from(["\n", "\r\n", " \n", "\r", "\n\n"]),
    st.sampled_from(["utf-8", "utf-8-sig"]),
    st.sampled_from([bytes, gzip.compress]),
)
def test_text_reads_back_however_it_is_laid_out(path, table, count, gap, end, encoding, pack):
    words, matrix = table
    lines = [] if count is None else [f"{count} {matrix.shape[1]}"]
    lines += [gap.join([word, *map(str, row)]) for word, row in zip(words, matrix, strict=True)]
    check(path, pack(end.join(lines).encode(encoding)), words, matrix)


@given(TABLES, st.sampled_from([b"", b"\n"]), st.sampled_from([bytes, gzip.compress]))
def test_binary_reads_back(path, table, end, pack):
    words = [word.replace(" ", "_") for word in table[0]]
    check(path, pack(binary(words, table[1], end)), words, table[1])


@given(TABLES)
def test_written_vectors_read_back(path, table):
    write_vec(path, *table)
    check(path, path.read_bytes(), [word.replace(" ", "\xa0") for word in table[0]], table[1])


def test_gensim_reads_what_is_written(path):
    models = pytest.importorskip("gensim.models")
    matrix = np.random.default_rng(0).normal(size=(3, 4)).astype("f4")
    write_vec(path, ["new york", "\n", "é"], matrix)
    found = models.KeyedVectors.load_word2vec_format(str(path))
    assert found.index_to_key == ["new\xa0york", "\xa0", "é"]
    assert_array_equal(found.vectors, matrix)


def test_files_of_several_blocks(path):
    words, matrix = (
        [f"w{i}" for i in range(3000)],
        np.random.default_rng(0).normal(size=(3000, 100)).astype("f4"),
    )
    check(path, binary(words, matrix, b"\n"), words, matrix)
    write_vec(path, words, matrix)
    check(path, path.read_bytes(), words, matrix)
    path.write_bytes(path.read_bytes() + b"last 1 2\n")
    with pytest.raises(InputError, match="line 3002: 'last' is followed by 2 values, not 100"):
        load_vectors(path)


def test_a_repeated_word_keeps_its_first_vector_and_is_said(path, caplog, monkeypatch):
    monkeypatch.setattr(static.log, "handlers", [caplog.handler])
    check(path, b"9 2\na 1 2\nb 3 4\na 5 6\n", ["a", "b"], np.array([[1, 2], [3, 4]], "f4"))
    assert "3 rows, though its header says 9" in caplog.text
    assert "repeats words on 1 rows" in caplog.text


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"a 1 2\n\nb 3\nc 5 6\n", "line 3: 'b' is followed by 1 values, not 2"),
        (b"a 1 2 3\nb 3 4\nc 5 6\n", "line 1: 'a' is followed by 3 values, not 2"),
        (b"2 3\na 1 2\nb 3 4\n", "line 2: .* not 3"),
        (b"a 1 2\nb 3 nan\n", "line 2: 'nan' is not a finite"),
        (b"a 1 2\nb 1e39 4\n", "line 2: '1e39' is not a finite"),
        (b"a 1 2\nb 3 x\n", "line 2: expected 2 numbers.*'x'"),
        (b"1 2\na 0,1 0,2\n", "line 2: expected 2 numbers.*'0,[12]'"),
        (b"a 1 2\ncaf\xe9 3 4\n", "line 2 is not UTF-8"),
        ("a 1 2\n".encode("utf-16"), "UTF-8"),
        (b"text,label\ngood,1\n", "line 1: expected a word and"),
        (b"a 1 2\nb " + b"1" * 2**20, "line 2 is over"),
        (b" \n", "is empty"),
        (b"5 300\n", "no vectors"),
        (gzip.compress(TEXT)[:-9], "cut short"),
        (binary(["a", "b"], np.ones((2, 3)))[:-1], "entry 2: .*cut short"),
        (binary(["a", "b"], np.array([[1, 2], [3, np.inf]])), "entry 2: .*'b' is not finite"),
        (b"\xba\x16\x4f\x2f\x0c\0\0\0", r"fastText model.*\.vec"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_files_are_named_with_line_and_cause(path, content, message):
    path.write_bytes(content)
    with pytest.raises(InputError, match=f"vectors.txt.*{message}"):
        load_vectors(path)


def test_the_size_limit_counts_decompressed_bytes(path, monkeypatch):
    monkeypatch.setattr(static, "MAX_BYTES", 1000)
    path.write_bytes(gzip.compress(b"a 1 2\n" * 1000))
    with pytest.raises(InputError, match="holds over"):
        load_vectors(path)


def test_zips(tmp_path):
    path = tmp_path / "all.zip"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("in/a.txt", TEXT)
        archive.writestr("__MACOSX/in/._a.txt", "")
    assert load_vectors(path).words == ["the", ". .", "cat"]
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("b.txt", "dog 1 2 3")
    assert load_vectors(path / "b.txt").words == ["dog"]
    assert load_vectors(path / "b.txt").digest != load_vectors(path / "in/a.txt").digest
    with pytest.raises(InputError, match=r"holds in/a\.txt, b\.txt\. Choose one"):
        load_vectors(path)
    with pytest.raises(InputError, match="is not a file"):
        load_vectors(tmp_path / "absent.txt")


@settings(max_examples=150)
@given(
    st.sampled_from([TEXT, TEXT[4:], gzip.compress(TEXT, mtime=0), binary(["a", "bc"], np.ones((2, 3)))]),
    st.lists(st.tuples(st.integers(0, 50), st.integers(0, 4), st.binary(max_size=3)), max_size=3),
)
def test_mangled_files_load_sanely_or_are_refused(path, content, edits):
    for at, removed, inserted in edits:
        content = content[:at] + inserted + content[at + removed :]
    path.write_bytes(content)
    with suppress(InputError):
        words, matrix, _ = load_vectors(path)
        assert matrix.shape == (len(set(words)), vector_width(path))
        assert np.isfinite(matrix).all()


@pytest.mark.parametrize(
    ("name", "header"),
    [("glove.840B.300d.sample.txt", 0), ("lee_fasttext.vec", 1), ("wiki.en.sample.vec", 1)],
)
def test_published_text_files(data, name, header):
    rows = [line.split() for line in (data / "vectors" / name).read_bytes().splitlines()[header:]]
    words, matrix, _ = load_vectors(data / "vectors" / name)
    assert words == [row[0].decode() for row in rows]
    assert_array_equal(matrix, np.array([row[1:] for row in rows], "f4"))


def test_published_binary_file_equals_gensims(data):
    path = data / "vectors/euclidean_vectors.bin"
    expected = pytest.importorskip("gensim.models").KeyedVectors.load_word2vec_format(str(path), binary=True)
    words, matrix, _ = load_vectors(path)
    assert words == expected.index_to_key
    assert_array_equal(matrix, expected.vectors)
