import gzip
import json

import openpyxl
import pandas as pd
import pytest

from blendjax.data import limits
from blendjax.data.options import Reading
from blendjax.data.reader import read
from blendjax.errors import InputError

HEADER = ("text", "label")


def content(dataset):
    return [
        (text, *labels) for text, labels in zip(dataset.examples.texts, dataset.examples.labels, strict=True)
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(("separator", "ending"), [(",", "\n"), (";", "\r\n"), ("\t", "\r\n"), ("|", "\r")])
def test_a_spreadsheets_export_equals_the_clean_file(rows, as_csv, save, encoding, separator, ending):
    text = as_csv([HEADER, *rows], delimiter=separator, lineterminator=ending)
    assert content(read(save(text.encode(encoding)))) == rows


@pytest.mark.parametrize(
    "top",
    [
        "",
        " TEXT , Label \n",
        "Nachricht,Abteilung\n",
        "0,1\n",
        "sep=,\ntext,label\n",
        "Messages\ntext,label\n",
        "Messages,\n,\nNachricht,Abteilung\n",
        "Exported,2024-05-01\nBy,Ann\ntext,label\n",
        "\n\ntext,label\n,\n\n",
    ],
)
def test_whatever_stands_above_the_rows(rows, as_csv, save, top):
    dataset = read(save(top + as_csv(rows)))
    assert content(dataset) == rows
    assert dataset.examples.lines[0] == top.count("\n") + 1
    assert not dataset.skipped


def test_a_label_that_looks_like_a_column_name_is_data(rows, as_csv, save):
    table = [("question" if index % 2 == 0 else "comment", text) for index, (text, _) in enumerate(rows)]
    assert len(read(save(as_csv(table))).examples) == len(rows)


def test_a_doubtful_first_row_is_asked_about(rows, as_csv, save):
    path = save(as_csv([("What did the customer write to us?", "Desk"), *rows]))
    with pytest.raises(InputError, match="--header"):
        read(path)
    assert content(read(path, Reading(header="yes"))) == rows
    assert len(read(path, Reading(header="no")).examples) == len(rows) + 1


@pytest.mark.parametrize("before", [0, 999, 2500])
@pytest.mark.parametrize(
    "strays", [['"opens here', "plain words", 'closes here"'], ['"never closed', "more"], ['"Hi" she said']]
)
def test_stray_quotes_in_tsv_merge_no_rows(save, before, strays):
    table = [
        (text, "ab"[index % 2])
        for index, text in enumerate(["some plain text"] * before + strays + ["the end"])
    ]
    assert (
        content(read(save("".join(f"{text}\t{label}\n" for text, label in [HEADER, *table]), "a.tsv")))
        == table
    )


def test_quoted_newlines_keep_line_numbers_across_blocks(as_csv, save):
    table = [(f"row {index},\nin\nthree lines", "ab"[index % 2]) for index in range(1200)]
    dataset = read(save(as_csv([HEADER, *table])))
    assert content(dataset) == table
    assert dataset.examples.lines == list(range(2, 3602, 3))


def test_an_unclosed_quote_in_csv_is_named(save):
    path = save('text,label\nfine,a\n"broken,b\nalso fine,a\n')
    with pytest.raises(InputError, match=r"line 3.*--quoting none"):
        read(path)
    assert read(path, Reading(quoting="none")).examples.texts == ["fine", '"broken', "also fine"]


def test_ragged_rows_are_named_and_many_are_refused(rows, as_csv, save):
    dataset = read(save(as_csv([HEADER, ("well", " fine", "product"), ("alone",), HEADER, *rows])))
    assert content(dataset) == rows
    assert [line for line, _ in dataset.skipped] == [2, 3, 4]
    assert "data.csv: skipped line 2, which has 3 cells where the table has 2." in dataset.notes[0]
    with pytest.raises(InputError, match="line 2, has 3 cells"):
        read(save("text,label\n" + "well, fine,a\nplain,b\n" * 10))


@pytest.mark.parametrize("orient", ["records", "columns", "split", "values", "table"])
def test_json_as_pandas_writes_it(rows, save, orient):
    text = pd.DataFrame(rows, columns=HEADER).to_json(
        orient=orient, indent=2 if orient == "records" else None
    )
    assert content(read(save(text, "a.json"))) == rows


@pytest.mark.parametrize("name", ["a.jsonl", "a.json", "a.txt", "a.jsonl.gz"])
def test_json_lines(rows, save, name):
    data = "".join(json.dumps({"label": label, "text": text}) + "\n" for text, label in rows).encode()
    assert content(read(save(gzip.compress(data) if name.endswith("gz") else data, name))) == rows


def test_broken_json_names_its_line_and_half_an_emoji_is_harmless(save):
    good = '{"text": "cut \\ud83d", "label": 1}\n'
    assert content(read(save(good * 2, "a.jsonl"))) == [("cut ?", "1")] * 2
    with pytest.raises(InputError, match="line 4, is not valid JSON"):
        read(save(good * 2 + '\n{"text": \n', "a.jsonl"))


def test_broken_json_lines_cannot_make_up_for_each_other(save):
    good = '{"text": "fine", "label": 1}\n'
    cut, doubled = '{"text": "one\ntwo", "label": 0}\n', f"{good.strip()},{good}"
    with pytest.raises(InputError, match="line 3, is not valid JSON"):
        read(save(good * 2 + cut + doubled, "a.jsonl"))


@pytest.mark.parametrize(("between", "advised"), [("\n", True), ("", False), ("unlabelled\t\n", False)])
def test_words_and_tags_are_told_from_a_list_of_words(save, between, advised):
    sentences = ["".join(f"w{letter}{other}\t{other}\n" for other in "abcd") for letter in "abcdef"]
    notes = read(save("text\tlabel\n" + between.join(sentences), "a.tsv")).notes
    assert any("--task tag" in note for note in notes) == advised


def test_parquet(rows, tmp_path):
    frame = pd.DataFrame({"text": [text for text, _ in rows], "label": [1.0, 0.0] * 20 + [None, 1.0]})
    frame.to_parquet(tmp_path / "a.parquet")
    dataset = read(tmp_path / "a.parquet")
    assert dataset.examples.classes == ("0", "1")
    assert dataset.skipped == [(41, "has no label")]


def test_a_workbooks_table_is_found_or_asked_about(rows, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("May")
    for row in [("Messages",), (), HEADER, *rows]:
        sheet.append([None, *row])
    book.save(tmp_path / "a.xlsx")
    dataset = read(tmp_path / "a.xlsx")
    assert content(dataset) == rows
    assert dataset.examples.lines[0] == 4

    book.copy_worksheet(sheet)
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(InputError, match="--sheet"):
        read(tmp_path / "a.xlsx")
    assert content(read(tmp_path / "a.xlsx", Reading(sheet="may"))) == rows


def test_fasttext_lines(rows, save):
    text = "".join(f"__label__{label} {text}\n" for text, label in rows)
    assert content(read(save(text, "a.txt"))) == rows
    several = read(save(text + "__label__returns both at once __label__billing\n", "a.txt")).examples
    assert several.multilabel
    assert (several.texts[-1], several.labels[-1]) == ("both at once", ("billing", "returns"))


def test_a_folder_per_class(rows, tmp_path):
    for index, (text, label) in enumerate(rows):
        (tmp_path / "train" / label).mkdir(parents=True, exist_ok=True)
        (tmp_path / "train" / label / f"{index}.txt").write_text(text + "\n", encoding="utf-8")
    (tmp_path / "train" / "product" / ".DS_Store").write_bytes(b"\0\1")
    assert sorted(content(read(tmp_path / "train"))) == sorted(rows)
    with pytest.raises(InputError, match="folders inside"):
        read(tmp_path)


@pytest.mark.parametrize(
    ("data", "name", "message"),
    [
        (b"", "a.csv", "no rows"),
        (b"text,label\n", "a.csv", "no rows"),
        (gzip.compress(b"text,label\n" * 1000)[:-12], "a.csv.gz", "damaged gzip"),
        (b"text,label\n", "a.xlsx", "as a workbook"),
        (b"text,label\n", "a.parquet", "as Parquet"),
        (b"\xd0\xcf\x11\xe0", "a.xls", "as CSV or xlsx"),
        (b"[" * 100_000, "a.json", "too deeply"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_unreadable_files_get_a_message(save, data, name, message):
    with pytest.raises(InputError, match=message):
        read(save(data, name))


def test_a_wrong_encoding_names_the_line(save):
    path = save("text,label\nfine,a\ncafé,b\n".encode("cp1252"))
    assert "read as cp125" in read(path).notes[0]
    with pytest.raises(InputError, match=r"line 3.*--encoding"):
        read(path, Reading(encoding="utf-8"))
    with pytest.raises(InputError, match="not known"):
        read(path, Reading(encoding="klingon"))


def test_a_megabyte_of_text_among_short_ones(rows, as_csv, save):
    table = [*rows[:5], ("a long, long line\n" * 60_000 + "end", "product"), *rows[5:]]
    assert content(read(save(as_csv([HEADER, *table])))) == table


@pytest.mark.parametrize("zipped", [False, True])
@pytest.mark.parametrize(
    ("limit", "message"),
    [
        ("MAX_TEXT", "line 1502, has a text"),
        ("MAX_LINE", "line 1502, is longer"),
        ("MAX_BYTES", "bytes"),
        ("MAX_ROWS", "rows"),
    ],
)
def test_limits(monkeypatch, save, limit, message, zipped):
    data = b"text,label\n" + b"a few words,a\n" * 1500 + b"word " * 50_000 + b",b\n"
    monkeypatch.setattr(limits, limit, 1000)
    with pytest.raises(InputError, match=rf"{message}.*limit|limit of 1,000 {message}"):
        read(save(gzip.compress(data) if zipped else data))
