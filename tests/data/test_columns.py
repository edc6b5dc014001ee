import pytest

from blendjax.data.examples import Layout
from blendjax.data.options import Reading
from blendjax.data.reader import read
from blendjax.errors import InputError


@pytest.fixture
def table(rows, as_csv, save):
    """A file whose columns are given as name=kind."""
    kinds = {
        "text": [text for text, _ in rows],
        "other": [text for text, _ in reversed(rows)],
        "label": [label for _, label in rows],
        "count": list(range(len(rows))),
        "code": [f"t-{index * 7919:x}0" for index in range(len(rows))],
        "rare": ["ask Ann about this one"] + [""] * (len(rows) - 1),
        "date": [f"2024-05-01 10:{index:02}" for index in range(len(rows))],
        "few": ["ann", "bob"] * (len(rows) // 2),
    }

    def table(header=True, **columns):
        body = zip(*(kinds[kind] for kind in columns.values()), strict=True)
        return save(as_csv([*[list(columns)] * header, *body]))

    return table


@pytest.mark.parametrize(
    ("columns", "layout"),
    [
        ({"id": "count", "annotator": "few", "words": "text", "desk": "label"}, (("words",), None, "desk")),
        ({"nr": "count", "ref": "code", "inhalt": "text", "art": "label"}, (("inhalt",), None, "art")),
        ({"body": "text", "subject": "other", "label": "label"}, (("subject", "body"), None, "label")),
        ({"v1": "label", "v2": "text", "v3": "rare"}, (("v2",), None, "v1")),
        (
            {"When": "date", "How can we help you?": "text", "Desk": "label"},
            (("How can we help you?",), None, "Desk"),
        ),
        ({"question": "text", "subject": "label"}, (("question",), None, "subject")),
        ({"text_b": "other", "text_a": "text", "y": "label"}, (("text_a",), "text_b", "y")),
        ({"premise": "text", "hypothesis": "other", "gold": "label"}, (("premise",), "hypothesis", "gold")),
        ({"text": "text", "source": "few", "topic": "label"}, (("text",), None, "topic")),
    ],
)
def test_columns_are_found(table, columns, layout):
    assert read(table(**columns)).examples.layout == Layout(*layout)


def test_columns_are_found_with_no_header(table):
    assert read(table(False, a="count", b="label", c="text")).examples.layout == Layout(("3",), None, "2")


def test_no_text_column_is_dropped_silently(table, rows):
    joined = read(table(subject="other", body="text", label="label"))
    assert joined.examples.texts[0] == f"{rows[-1][0]}\n{rows[0][0]}"
    assert "joined the columns 'subject', 'body'" in joined.notes[0]
    assert "did not use the column 'notes'" in read(table(text="text", notes="other", label="label")).notes[0]
    with pytest.raises(InputError, match=r"'before', 'after'.*--text-column.*--pair-column"):
        read(table(before="text", after="other", label="label"))


def test_two_possible_labels_are_asked_about(table):
    path = table(text="text", category="label", priority="few")
    with pytest.raises(InputError, match=r"'category', 'priority'.*--label-column"):
        read(path)
    for choice in ("Priority", "3"):
        assert read(path, Reading(label_column=choice)).examples.classes == ("ann", "bob")
    with pytest.raises(InputError, match="no column 'mood'; it has 'text', 'category'"):
        read(path, Reading(label_column="mood"))


def test_an_id_is_never_the_label(table):
    with pytest.raises(InputError, match="looks like a label"):
        read(table(text="text", nr="count"))


def test_a_models_columns_are_found_again(table, rows):
    like = Layout(("before",), "after", "desk")
    found = read(table(DESK="label", mood="few", After="other", Before="text"), like=like).examples
    assert (found.texts[0], found.pairs[0], found.labels[0]) == (rows[0][0], rows[-1][0], rows[0][1:])
    assert (
        read(table(sentence1="text", sentence2="other", label="label"), like=like).examples.inputs
        == found.inputs
    )
    with pytest.raises(InputError, match="takes pairs"):
        read(table(before="text", desk="label"), like=like)
    with pytest.raises(InputError, match="lacks the column 'body'"):
        read(table(subject="text", label="label"), like=Layout(("subject", "body"), None, "label"))


def test_a_column_number_is_not_trusted_in_another_file(table, rows):
    found = read(table(False, a="text", b="label"), like=Layout(("2",), None, "1")).examples
    assert (found.texts[0], *found.labels[0]) == rows[0]


def test_flags_for_the_training_file_do_not_break_the_others(table, save):
    options = Reading(text_column=("words",), label_column="desk", group_column="who")
    train = read(table(words="text", desk="label", who="few"), options).examples
    assert train.groups[:2] == ["ann", "bob"]
    assert read(table(words="text", desk="label"), options, like=train.layout).examples.groups is None
    more = read(
        save('One, two\n\n"Three, four\n', "more.txt"), options, like=train.layout, labelled=False
    ).examples
    assert (more.texts, more.lines, more.labels) == (["One, two", '"Three, four'], [1, 3], None)


def test_values_stay_as_typed(as_csv, save):
    values = ["NA", "null", "None", "007", "7", "1.10", "1.1"]
    examples = read(save(as_csv([("text", "label"), *zip(values, values, strict=True)]))).examples
    assert examples.texts == values == [label for (label,) in examples.labels]


def test_spellings_of_a_label_are_merged_and_said(save):
    path = save("text,label\na,Positive\nb,positive \nc,Positive\nd,1.0\ne,1\nf,-\ng,\n,1\n")
    dataset = read(path)
    assert dataset.examples.classes == ("1", "Positive")
    assert "'positive ' as 'Positive'; '1.0' as '1'" in dataset.notes[0]
    assert dataset.skipped == [(7, "has no label"), (8, "has no label"), (9, "has no text")]
    assert read(path, classes=["POSITIVE", "1.0"]).examples.classes == ("1.0", "POSITIVE")


@pytest.mark.parametrize(
    ("cells", "separator"),
    [(['["b", "a"]', '["a"]', "[]"], None), (["['b', 'a']", "['a']", "[]"], None), (["b| a", "a", "|"], "|")],
)
def test_several_labels_a_row(as_csv, save, cells, separator):
    path = save(as_csv([("text", "tags"), *zip("xyz", cells, strict=True)]))
    examples = read(path, Reading(label_separator=separator)).examples
    assert examples.multilabel
    assert examples.labels == [("a", "b"), ("a",), ()]
