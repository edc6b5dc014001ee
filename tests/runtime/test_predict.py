import csv
import io
import json
import os
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from blendjax.data.output import CsvWriter

TEXTS = ["the music was superb", "a dull plot, and a poor cast", "the story is lovely", "the cast"]
LINES = "\n".join(TEXTS)


@pytest.fixture
def predict(command, saved, tmp_path):
    """Label standard input, or a CSV file of `table`'s rows, and parse what is written."""

    def run(*flags, kind="plain", table=None, stdin=LINES):
        if table is not None:
            with (tmp_path / "new.csv").open("w", encoding="utf-8", newline="") as file:
                csv.writer(file).writerows(table)
        done = command(
            "predict", saved(kind), "-" if table is None else tmp_path / "new.csv", *flags, stdin=stdin
        )
        if "jsonl" in flags:
            done.rows = [json.loads(line) for line in done.out.splitlines()]
        else:
            done.rows = list(csv.DictReader(io.StringIO(done.out, newline="")))
        done.column = lambda name: [row[name] for row in done.rows]
        return done

    return run


def test_a_table_gets_two_more_columns_over_many_batches(predict, models, reviews):
    texts = reviews(2500, seed=4)[0]
    done = predict(table=[("id", "remark"), *enumerate(texts)])
    assert (done.code, done.err) == (0, "")
    assert list(done.rows[0]) == ["id", "remark", "prediction", "confidence"]
    assert done.column("id") == list(map(str, range(2500)))
    assert done.column("remark") == texts
    assert done.column("prediction") == models("plain").predict(texts).tolist()
    expected = models("plain").predict_proba(texts).max(axis=1)
    np.testing.assert_allclose(np.array(done.column("confidence"), float), expected, atol=5.1e-5)


def test_every_line_of_standard_input_is_a_text(predict):
    lines = ["good, fine; great", "", '"awful', "  ", "dull\tpoor"]
    done = predict(stdin="\n".join(lines) + "\n")
    assert done.column("text") == lines
    assert done.column("prediction")[::2] == ["good", "bad", "bad"]
    assert "2 of the texts were empty" in done.err


def test_no_rows_give_only_the_header(predict):
    assert predict(stdin="").out == "text,prediction,confidence\n"
    assert predict(table=[("remark", "id")]).out == "remark,id,prediction,confidence\n"
    assert predict("--format", "jsonl", stdin="").out == ""


def test_probabilities_and_runners_up(predict, models):
    model = models("stack")
    done, expected = predict("--probabilities", "--top-k", 9, kind="stack"), model.predict_proba(TEXTS)
    found = np.array([done.column(f"probability_{label}") for label in model.classes_], float).T
    np.testing.assert_allclose(found, expected, atol=5.1e-5)
    for suffix, columns in zip(("", "_2", "_3"), np.argsort(-expected).T, strict=True):
        assert done.column(f"prediction{suffix}") == model.classes_[columns].tolist()
        assert list(map(float, done.column(f"confidence{suffix}"))) == found[range(4), columns].tolist()
    assert "prediction_4" not in done.rows[0]


def test_min_confidence_abstains_and_keeps_the_confidence(predict):
    done = predict("--min-confidence", 0.9, stdin="superb\nжжж\n")
    assert (done.column("prediction"), done.column("confidence")[1]) == (["good", ""], "0.5000")
    assert predict("--min-confidence", 0.9, "--format", "jsonl", stdin="жжж\n").column("prediction") == [None]


def test_flags(predict):
    done = predict("--flags", stdin="\n".join([TEXTS[0], "жжж", "zyx wvu qjk", TEXTS[0].ljust(2000) + "."]))
    assert done.column("flags") == ["", "no_evidence", "unfamiliar", "truncated"]
    assert done.err == ""
    assert predict("--flags", "--format", "jsonl", stdin="жжж\n").column("flags") == [["no_evidence"]]
    assert "1 of the texts were longer" in predict(stdin="good " * 500).err


def test_explanations_are_those_of_the_model(predict, models):
    effects = models("plain").explain(TEXTS[0])
    assert predict("--explain").column("explanation")[0].startswith(f"superb ({effects[0][1]:+.2f}); ")
    found = predict("--explain", "--format", "jsonl").column("explanation")[0]
    assert found == [{"word": word, "effect": round(effect, 4)} for word, effect in effects]


def test_json_lines_keep_each_row_on_a_line_and_the_type_of_labels(predict):
    table = [("claim", "reply"), ("a good\u2028film\n\x85", "film good a")]
    (row,) = predict("--format", "jsonl", kind="pair", table=table).rows
    assert (row["claim"], row["prediction"]) == (table[1][0], 1)
    assert 0.5 < row["confidence"] <= 1


def test_several_labels_are_joined_or_listed(predict, models):
    stdin = "the music was superb\na dull plot\n"
    done = predict("--probabilities", kind="multilabel", stdin=stdin)
    assert done.column("prediction") == ["good|music", "bad"]
    shares = models("multilabel").predict_proba(stdin.splitlines())
    least = np.maximum(shares, 1 - shares).min(axis=1)
    np.testing.assert_allclose(np.array(done.column("confidence"), float), least, atol=5.1e-5)
    listed = predict("--format", "jsonl", kind="multilabel", stdin=stdin).column("prediction")
    assert listed == [["good", "music"], ["bad"]]


def test_top_k_is_refused_for_several_labels(predict):
    done = predict("--top-k", 2, kind="multilabel")
    assert (done.code, done.out) == (2, "")
    assert "--probabilities" in done.err


def test_the_trained_columns_are_found_in_any_order_and_a_flag_overrides_them(predict, models):
    table = [("text", "Remark"), ("the film was awful", "the film was good")]
    assert predict(table=table).column("prediction") == ["good"]
    assert predict("--text-column", "text", table=table).column("prediction") == ["bad"]
    done = predict("--probabilities", kind="pair", table=[("reply", "id", "claim"), (TEXTS[1], 1, "a plot")])
    expected = models("pair").predict_proba([("a plot", TEXTS[1])])[0, 1]
    assert done.column("probability_1") == [f"{expected:.4f}"]


def test_columns_with_our_names_or_with_one_name_are_renamed(predict):
    done = predict(table=[("remark", "prediction", "input_prediction", "x", "x"), ("superb", *"abcd")])
    assert list(done.rows[0].items())[1:6] == [
        ("input_input_prediction", "a"),
        ("input_prediction", "b"),
        ("x", "c"),
        ("input_x", "d"),
        ("prediction", "good"),
    ]
    assert "'prediction' is written as 'input_input_prediction'" in done.err


def test_formulas_are_guarded_in_csv_only_and_just_once(predict):
    table = [("remark", "=name"), ("=1+1 good", "-1"), ("@dull", "+cmd")]
    done = predict(table=table)
    assert (done.column("remark"), done.column("'=name")) == (["'=1+1 good", "'@dull"], ["-1", "'+cmd"])
    again = predict(table=list(csv.reader(done.out.splitlines())))
    assert again.column("remark") == done.column("remark")
    assert predict("--format", "jsonl", table=table).column("remark") == ["=1+1 good", "@dull"]


cells = st.text("a1.,\"'=+-@＝ \t\r\n\0\xa0\x1c\u2003", max_size=4) | st.text(max_size=4)


@given(st.lists(st.tuples(cells, cells, cells), max_size=5))
@example([])
def test_writing_columns_equals_writing_rows(rows):
    by_row, by_column = io.StringIO(), io.StringIO()
    CsvWriter(by_row).writerows(rows)
    CsvWriter(by_column).write_columns([[row[column] for row in rows] for column in range(3)])
    assert by_column.getvalue() == by_row.getvalue()


@pytest.mark.parametrize(("name", "flags"), [("out.csv", ()), ("out.jsonl", ("--format", "jsonl"))])
def test_out_holds_what_would_be_printed_and_is_replaced_only_if_asked(predict, tmp_path, name, flags):
    out = tmp_path / name
    assert predict("--out", out).out == ""
    assert out.read_text() == predict(*flags).out
    out.write_text("precious")
    done = predict("--out", out)
    assert (done.code, out.read_text()) == (2, "precious")
    assert "--overwrite" in done.err
    assert (predict("--out", out, "--overwrite").code, out.read_text()) == (0, predict(*flags).out)


def test_out_is_never_an_input(predict, saved, models, tmp_path):
    (tmp_path / "link.csv").symlink_to(tmp_path / "new.csv")
    for out in (tmp_path / "new.csv", tmp_path / "link.csv", saved("plain")):
        done = predict("--out", out, "--overwrite", table=[("remark",), ("good",)])
        assert done.code == 2
        assert "also an input" in done.err
    assert (tmp_path / "new.csv").read_text() == "remark\ngood\n"
    assert saved("plain").read_bytes() == models("plain").data


def test_out_is_not_given_the_suffix_of_a_format_that_is_not_written(predict, tmp_path):
    done = predict("--out", tmp_path / "labelled.xlsx")
    assert done.code == 2 and ".csv" in done.err and not (tmp_path / "labelled.xlsx").exists()


def test_a_late_error_leaves_out_as_it_was(predict, tmp_path):
    (tmp_path / "out.csv").write_text("precious")
    table = [("id", "remark"), *((row, "a good film") for row in range(9000)), (1, "too", "wide")]
    done = predict("--out", tmp_path / "out.csv", "--overwrite", table=table)
    assert done.code == 2
    assert "line 9002" in done.err
    assert (tmp_path / "out.csv").read_text() == "precious"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["new.csv", "out.csv"]


def test_output_is_utf8_in_the_c_locale(saved):
    ascii_only = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    text = "the café was superb 好 😀".encode()
    words = [sys.executable, "-m", "blendjax", "predict", saved("plain")]
    done = subprocess.run(words, input=text, env=ascii_only, capture_output=True, check=True)
    assert done.stdout.splitlines()[1].startswith(text + b",good,")


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (("--top-k", 0), "--top-k is 0"),
        (("--min-confidence", 80), "from 0 to 1"),
        (("--min-confidence", "nan"), "from 0 to 1"),
        (("--text-column", "body"), "no column 'body'"),
        (("--out", "no/such/folder.csv"), "does not exist"),
    ],
)
def test_mistakes_end_with_one_message(predict, flags, message):
    done = predict(*flags, table=[("remark",), ("good",)])
    assert (done.code, done.out) == (2, "")
    assert message in done.err
