import csv
import math
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from blendjax.analysis.quantities import quantity
from blendjax.analysis.skyline import undominated
from blendjax.cli import main

# Jacobsen, Sørensen and Derczynski, "Optimal Size-Performance Tradeoffs", tables 3 and 5.
TAGGERS = """tagger,memory,disk,xz,accuracy
Brill,1.04e5,1.99e3,1.78e2,86.45
TnT,1.99e5,6.85e2,1.32e2,82.19
SVMTool,5.77e4,4.03e3,7.37e2,94.58
Stanford,2.92e5,5.42e3,2.01e3,-
HMM,1.03e5,4.45e2,1.30e2,86.15
Plank,1.18e6,1.46e5,4.87e4,96.28
Yasunaga,5.08e6,4.10e4,3.37e4,95.55
Flair,5.50e6,7.96e5,4.68e5,96.44
Meta-BiLSTM,2.74e7,2.88e5,2.60e5,95.67
BERT-BPEmb,6.80e7,1.46e6,1.33e6,96.39
"""
LANGUAGES = (
    "language,system,size,score\nda,a,1,90\nda,$b$,2,95\nda,c,3,94\ntr,a,1,90\ntr,$b$,2,80\ntr,c,3,70\n"
)
SIZE_AND_SCORE = "--minimize size --maximize score"


@pytest.fixture
def skyline(tmp_path, capsys):
    def run(table, flags, *more):
        (tmp_path / "results.csv").write_text(table, encoding="utf-8")
        main(["skyline", str(tmp_path / "results.csv"), *flags.split(), *more])
        output = capsys.readouterr()
        return list(csv.reader(output.out.splitlines()))[1:], output.err

    return run


@given(
    arrays(
        float,
        st.tuples(st.integers(0, 12), st.integers(2, 4)),
        elements=st.sampled_from([0, 1, 2, np.inf, np.nan]),
        fill=st.nothing(),
    )
)
def test_the_skyline_equals_its_definition(costs):
    expected = [
        not np.isnan(row).any() and not any((other <= row).all() and (other < row).any() for other in costs)
        for row in costs
    ]
    assert undominated(costs).tolist() == expected


@pytest.mark.parametrize(
    ("size", "expected"),
    [
        ("memory", "SVMTool Plank Flair"),
        ("disk", "Brill SVMTool HMM Plank Yasunaga Flair"),
        ("xz", "Brill SVMTool HMM Plank Yasunaga Flair"),
    ],
)
def test_the_papers_skylines(skyline, size, expected):
    rows, notes = skyline(TAGGERS, f"--minimize {size} --maximize accuracy")
    assert [row[0] for row in rows] == expected.split()
    assert "results.csv, line 5" in notes


def test_a_flag_may_be_repeated(skyline):
    together, _ = skyline(TAGGERS, "--minimize disk memory --maximize accuracy")
    assert skyline(TAGGERS, "--minimize disk --minimize memory --maximize accuracy")[0] == together
    assert len(together) == 6


@pytest.mark.parametrize(
    ("budget", "expected"),
    [("memory=2e6", ["Plank"]), ("accuracy=94.58", ["SVMTool"]), ("disk=2,000", ["Brill"]), ("memory=1", [])],
)
def test_the_best_within_a_budget(skyline, budget, expected):
    rows, notes = skyline(TAGGERS, f"--minimize memory --maximize accuracy --budget {budget}")
    assert [row[0] for row in rows] == expected
    assert ("No row is within the budget" in notes) == (not expected)


def test_counts_and_plot_by_group(skyline, tmp_path):
    rows, _ = skyline(
        LANGUAGES, f"{SIZE_AND_SCORE} --by language --counts --plot", str(tmp_path / "results.svg")
    )
    assert rows == [["a", "2"], ["$b$", "1"], ["c", "0"]]
    assert {"da", "tr", "$b$"} <= set(ElementTree.parse(tmp_path / "results.svg").getroot().itertext())
    assert "da,$b$,2.0,95.0,True" in (tmp_path / "results.svg.csv").read_text()
    assert (tmp_path / "results.csv").read_text() == LANGUAGES


def test_groups_ignore_case_and_a_total_is_pointed_out(skyline):
    rows, notes = skyline(LANGUAGES + "DA ,d,9,1\nTotal,,21,520\n", f"{SIZE_AND_SCORE} --by language")
    assert "d" not in [row[1] for row in rows]
    assert "line 9, was taken for a system" in notes


def test_a_spreadsheets_table_reads_as_the_clean_one(skyline):
    table = "\ufeffMy results\r\n\r\nSystem;Size ;SCORE\r\n"
    table += "a;900 kB;90,5%\r\n;;\r\nb;1,2 MB;90,25%\r\nc;2 MB;91%\r\n"
    assert [row[0] for row in skyline(table, SIZE_AND_SCORE)[0]] == ["a", "c"]


@pytest.mark.parametrize(("mark", "expected"), [(".", ["b"]), (",", ["a"])])
def test_the_decimal_mark_can_be_named(skyline, mark, expected):
    rows, _ = skyline("name;size;score\na;1,200;5\nb;3;5\n", f"{SIZE_AND_SCORE} --decimal {mark}")
    assert [row[0] for row in rows] == expected


@pytest.mark.parametrize(
    ("table", "flags", "message"),
    [
        ("name;size;score\na;1,200;5\nb;3;5\n", SIZE_AND_SCORE, "line 2: the comma of '1,200'"),
        ("name,size,score\na,1,5\nb,big,5\n", SIZE_AND_SCORE, "line 3: 'big' in column 'size'"),
        ("name,size,score\na,1,5\nb,2,5\nc,1,200,5\n", SIZE_AND_SCORE, "line 4, has 4 cells"),
        ("name,size,score\na,,5\n", SIZE_AND_SCORE, "no row with all of size, score"),
        ("name,size,score\n", SIZE_AND_SCORE, "no rows of results"),
        (TAGGERS, SIZE_AND_SCORE, "no column 'size'. Choose from: tagger, memory"),
        (TAGGERS, "--minimize xz --maximize xz", "two or more different columns"),
        (LANGUAGES, f"{SIZE_AND_SCORE} --budget 3", "COLUMN=LIMIT"),
    ],
)
def test_mistakes_are_explained(skyline, capsys, table, flags, message):
    with pytest.raises(SystemExit, match="2"):
        skyline(table, flags)
    assert message in capsys.readouterr().err


@given(st.floats(allow_nan=False))
def test_numbers_read_back(value):
    assert quantity(repr(value)) == quantity(repr(value).replace(".", ","), ",") == value


@given(st.text("0123456789.,e+-% kmbinf"))
def test_what_reads_as_a_number_agrees_with_python(text):
    try:
        expected = float(text)
    except ValueError:
        quantity(text)
    else:
        assert quantity(text) in (expected, None) or math.isnan(expected)
