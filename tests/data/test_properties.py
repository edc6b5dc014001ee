"""Write, vary, read back; and no input ends in anything but a result or a message."""

import contextlib
import csv
import gzip
import io
import json
import random

import openpyxl
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from blendjax.data.cells import split_rows
from blendjax.data.conllu import read_sentences
from blendjax.data.examples import Layout
from blendjax.data.options import Reading
from blendjax.data.output import GUARD, CsvWriter, printable
from blendjax.data.reader import read
from blendjax.data.stream import stream
from blendjax.errors import InputError


def tables(alphabet):
    text = st.text(alphabet, min_size=1, max_size=12).map(str.strip).filter(bool)
    return st.lists(st.tuples(text, st.sampled_from(["yes", "no", "007"])), min_size=1, max_size=12)


def content(path):
    examples = read(path).examples
    return [(text, label) for text, (label,) in zip(examples.texts, examples.labels, strict=True)]


@given(
    table=tables('ab ,;|"\né語\u2028\\'),
    separator=st.sampled_from(",;\t|"),
    ending=st.sampled_from(["\n", "\r\n"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    step=st.sampled_from([1, -1]),
    zipped=st.booleans(),
)
def test_csv_round_trip(as_csv, save, table, separator, ending, quoting, encoding, step, zipped):
    rows = [row[::step] for row in [("text", "label"), *table]]
    data = as_csv(rows, delimiter=separator, lineterminator=ending, quoting=quoting).encode(encoding)
    assert content(save(gzip.compress(data) if zipped else data)) == table


@given(table=tables('ab ,;"'))
def test_raw_tsv_keeps_its_rows(save, table):
    assume(all(text.strip('" ') for text, _ in table))  # `""` is also how CSV writes an empty text.
    found = content(
        save("".join(f"{text}\t{label}\n" for text, label in [("text", "label"), *table]), "a.tsv")
    )
    assert [label for _, label in found] == [label for _, label in table]


@given(table=tables(st.characters(codec="utf-8")), lines=st.booleans(), escaped=st.booleans())
def test_json_round_trip(save, table, lines, escaped):
    records = [json.dumps({"text": text, "label": label}, ensure_ascii=escaped) for text, label in table]
    assert content(save("\n".join(records) if lines else f"[{','.join(records)}]", "a.json")) == table


@given(table=tables('a1 =+-@,"\t\n'))
def test_what_we_write_is_no_formula_and_reads_back(save, table):
    file = io.StringIO()
    CsvWriter(file).writerows([("text", "label"), *table])
    for cell, _ in csv.reader(io.StringIO(file.getvalue())):
        assert cell[0] not in "=+-@" or cell[1:].isdigit()
    assert content(save(file.getvalue())) == table


def test_the_writer_leaves_numbers_and_guards_the_rest():
    file = io.StringIO()
    CsvWriter(file).writerow([-1, "-2.5e3", None, "=A1", " @x", "-1+2", "a\r=b"])
    assert file.getvalue() == "-1,-2.5e3,,'=A1,' @x,'-1+2,\"a\r=b\"\n"
    assert not GUARD.match("'tis")


def test_printable_escapes_what_a_terminal_obeys():
    assert printable("é語\x1b[2J\r\n\x9b\u202e") == r"é語\x1b[2J\r\n\x9b\u202e"


def test_the_fast_split_equals_the_csv_module():
    chance, accepted = random.Random(0), 0
    for _ in range(20_000):
        text = "".join(chance.choices('a,"\n', [2, 2, 3, 1], k=chance.randint(0, 10))) + "\n"
        width = chance.randint(1, 3)
        if (rows := split_rows(text, ",", width, quoted=True)) is not None:
            assert list(rows) == [row or [""] for row in csv.reader(io.StringIO(text), strict=True)]
            assert set(map(len, rows)) == {width}
            accepted += 1
    assert accepted > 1000


def workbook():
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in [("text", "label"), ("some words here", 1)]:
        book.active.append(row)
    book.save(file)
    return file.getvalue()


SAMPLES = {
    "a.csv": b'Title\n\nid,text,label\n1,"one, two\nthree",a\n2,four five six,"[""b""]"\n',
    "a.tsv": b'a\t"one two three\nb\tfour "five" six\na\tseven eight nine\n',
    "a.jsonl": b'{"text": "one two", "label": ["a", "b"]}\n{"text": "three", "label": 1}\n',
    "a.json": b'{"columns": ["text", "label"], "data": [["one two", "a"], ["three", "b"]]}',
    "a.txt": b"__label__a one two\n__label__b __label__a three\n",
    "a.xlsx": workbook(),
    "a.conllu": b"# c\n1-2\tab"
    + b"\t_" * 8
    + b"\n1\ta\t_\tX"
    + b"\t_" * 6
    + b"\n2\tb"
    + b"\t_" * 8
    + b"\n\n",
    "a.pos": b"#\tSYM\nword\tNOUN\n\nmore\t_\n",
}
PIECES = [bytes([byte]) for byte in b"\"',;\t\n\r\0 []{}:#_-1\xff\xe9"] + [
    b"",
    b"text",
    b"\xef\xbb\xbf",
    b"sep=;\n",
]


@pytest.mark.parametrize("name", SAMPLES)
def test_fuzzed_files_give_a_result_or_a_message(tmp_path, name):
    chance, path = random.Random(0), tmp_path / name
    for _ in range(30 if name == "a.xlsx" else 150):
        data = bytearray(SAMPLES[name])
        for _ in range(chance.randint(1, 4)):
            start = chance.randrange(len(data) + 1)
            data[start : start + chance.choice([0, 1, 1, 20])] = chance.choice(PIECES)
        path.write_bytes(data)
        options = Reading(encoding="utf-8", header=chance.choice(["auto", "auto", "yes", "no"]))
        if name in ("a.conllu", "a.pos"):
            with contextlib.suppress(InputError):
                assert (
                    "".join(found.written(found.tags) for found in read_sentences(path, "utf-8")).encode()
                    == data
                )
            continue
        with contextlib.suppress(InputError):
            examples = read(path, options).examples
            assert len(examples.labels) == len(examples.lines) == len(examples) > 0
        with (
            contextlib.suppress(InputError),
            stream(path, options, like=Layout(("text",)), pairs=False) as batches,
        ):
            assert all(len(batch.columns) == len(batches.header) for batch in batches)
