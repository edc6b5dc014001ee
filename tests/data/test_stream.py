import io
import subprocess
import sys
import tracemalloc

import pytest

from blendjax.data.examples import Layout
from blendjax.data.options import Reading
from blendjax.data.stream import stream
from blendjax.errors import InputError

LIKE = Layout(("text",), None, "label")


def streamed(source, like=LIKE, **options):
    with stream(source, Reading(**options), like=like, pairs=like.pair_column is not None, size=2) as batches:
        found = list(batches)
    assert all(len(batch.columns[0]) == len(batch.texts) <= 2 for batch in found)
    inputs = [
        list(zip(batch.texts, batch.pairs, strict=True)) if batch.pairs else batch.texts for batch in found
    ]
    return (
        batches.header,
        [list(row) for batch in found for row in zip(*batch.columns, strict=True)],
        [text for some in inputs for text in some],
    )


def test_every_row_comes_out_as_typed(save):
    header, rows, texts = streamed(save('id,Text\n007, padded \n2,\n,\n\n4,"two\nlines"\n'))
    assert header == ["id", "Text"]
    assert rows == [["007", " padded "], ["2", ""], ["", ""], ["4", "two\nlines"]]
    assert texts == ["padded", "", "", "two\nlines"]


@pytest.mark.parametrize(
    ("content", "texts"),
    [
        ('text\nwell, fine\n\n"so, so"\n', ["well, fine", "", "so, so"]),
        ("text\nwell, fine\n", ["well, fine"]),
        ("text\nfine\nHi, question\nbad\nworse\n", ["fine", "Hi, question", "bad", "worse"]),
        ("no header, one column\n", ["no header, one column"]),
        ("id,review\n1,good\n", ["good"]),
        ("text\n", []),
        ("", []),
    ],
)
def test_small_files(save, content, texts):
    assert streamed(save(content))[2] == texts


@pytest.mark.parametrize(
    ("content", "like", "inputs"),
    [
        ('a,b\n\n"c\td\n', LIKE, ["a,b", "", '"c\td']),
        ("Text, or call me if you can\n", LIKE, ["Text, or call me if you can"]),
        ("label\n", LIKE, ["label"]),
        ("id,text\n1,hello\n", LIKE, ["hello"]),
        ("id,review\n1,hello\n", LIKE, ["hello"]),
        ('{"text": "hello"}\n', LIKE, ["hello"]),
        ("ham\tsee you at noon\n", Layout(("2",), None, "1"), ["see you at noon"]),
        ("see you, at noon\n", Layout(("2",), None, "1"), ["see you, at noon"]),
        ("A dog runs.\tIt moves.\n", Layout(("text",), "text_pair"), [("A dog runs.", "It moves.")]),
    ],
)
def test_standard_input(monkeypatch, content, like, inputs):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content.encode())))
    assert streamed("-", like)[2] == inputs


def test_a_ragged_row_is_named(save):
    with pytest.raises(InputError, match="line 3, has 3 cells"):
        streamed(save("text,id\nfine,1\nwell, fine,2\nfine,3\n"))


def test_memory_does_not_grow_with_the_file(save):
    def peak(count):
        path = save("text\n" + ("a text of some length " * 40 + "\n") * count)
        tracemalloc.start()
        with stream(path, Reading(encoding="utf-8"), like=LIKE, pairs=False) as batches:
            assert sum(len(batch.texts) for batch in batches) == count
        used = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return used

    assert peak(24_000) < 1.1 * peak(6_000)


def test_csv_needs_no_heavy_library(save):
    program = """
import sys
from blendjax.data.stream import Layout, Reading, stream
with stream(sys.argv[1], Reading(), like=Layout(), pairs=False) as batches:
    assert next(iter(batches)).texts == ["hello"]
assert not {"jax", "pyarrow", "openpyxl", "sklearn", "scipy", "huggingface_hub"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", program, save("text\nhello\n")], check=True)
