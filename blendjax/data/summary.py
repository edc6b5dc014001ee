"""What `blendjax inspect` shows."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from blendjax.data import treebank
from blendjax.data.checks import check_trainable, findings, label_counts
from blendjax.data.output import printable
from blendjax.data.reader import Dataset
from blendjax.data.treebank import Treebank
from blendjax.errors import InputError

_SHOWN_CLASSES = 30


def summarise(train: Dataset, test: Dataset | None, coverage: dict[str, float] | None) -> dict[str, Any]:
    summary = _facts(train) | {
        "coverage": coverage,
        "problem": _problem(lambda: check_trainable(train.examples)),
    }
    summary["notes"] = (
        train.notes + (test.notes if test else []) + findings(train.examples, test.examples if test else None)
    )
    return summary | ({"test": _facts(test)} if test else {})


def of_treebanks(train: Treebank, test: Treebank | None = None) -> dict[str, Any]:
    """The rows are the annotated words, and the texts are the sentences."""

    def facts(each: Treebank) -> dict[str, Any]:
        words = _facts(Dataset(replace(each.examples, texts=each.sentences.texts), [], []))
        columns = {"text_columns": ["FORM"], "label_column": "UPOS"}
        return words | columns | {"rows": int(each.annotated.sum()), "sentences": len(each)}

    problem = _problem(lambda: treebank.check_trainable(train))
    return (
        facts(train)
        | {"coverage": None, "problem": problem, "notes": []}
        | ({"test": facts(test)} if test else {})
    )


def _problem(check: Callable[[], None]) -> str | None:
    try:
        check()
    except InputError as error:
        return str(error)
    return None


def describe(summary: dict[str, Any]) -> str:
    lines = _describe_file(summary)
    if coverage := summary["coverage"]:
        lines += [
            "",
            f"Vocabulary coverage: the English teacher knows {coverage['known_words']:.0%} of the words, "
            f"and {coverage['foreign_texts']:.0%} of the texts do not look like English.",
        ]
    if "test" in summary:
        lines += ["", *_describe_file(summary["test"])]
    if summary["notes"]:
        lines += ["", *summary["notes"]]
    if summary["problem"]:
        lines += ["", f"Cannot be trained on: {summary['problem']}"]
    return "\n".join(map(printable, lines))


def _facts(dataset: Dataset) -> dict[str, Any]:
    examples, layout = dataset.examples, dataset.examples.layout
    texts = [*examples.texts, *(examples.pairs or ())]
    return {
        "file": examples.source,
        "rows": len(examples),
        "text_columns": [*layout.text_columns, *filter(None, [layout.pair_column])],
        "pair_column": layout.pair_column,
        "label_column": layout.label_column,
        "multilabel": examples.multilabel,
        "labels": dict(sorted(label_counts(examples).items(), key=lambda item: (-item[1], item[0]))),
        "groups": None if examples.groups is None else len(set(examples.groups)),
        "skipped": [row._asdict() for row in dataset.skipped],
        "words": _spread([len(text.split()) for text in texts]),
        "characters": _spread(list(map(len, texts))),
        "first_texts": [text[:200] for text in examples.texts[:3]],
    }


def _spread(lengths: list[int]) -> dict[str, int]:
    values = np.percentile(lengths, [0, 50, 95, 100], method="nearest").tolist()
    return dict(zip(("min", "median", "p95", "max"), values, strict=True))


def _describe_file(facts: dict[str, Any]) -> list[str]:
    columns, labels = facts["text_columns"], facts["labels"]
    pair = f", paired with {columns[-1]}" if facts["pair_column"] else ""
    fields = {
        "Rows": f"{facts['rows']:,} usable, {len(facts['skipped']):,} skipped",
        **(
            {"Sentences": f"{facts['sentences']:,}, whose words are the rows"} if "sentences" in facts else {}
        ),
        "Text": " + ".join(columns[:-1] if pair else columns) + pair,
        "First text": facts["first_texts"][0][:90],
        **{
            unit.title(): ", ".join(f"{name} {value:,}" for name, value in facts[unit].items())
            for unit in ("words", "characters")
        },
        **({"Groups": f"{facts['groups']:,}"} if facts["groups"] else {}),
        "Label": f"{facts['label_column']}, {len(labels):,} classes"
        + ", several per row" * facts["multilabel"],
    }
    lines = [facts["file"], *(f"  {name:12}{value}" for name, value in fields.items())]
    lines += [
        f"  {count:>10,}  {count / facts['rows']:6.1%}  {label[:60]}"
        for label, count in list(labels.items())[:_SHOWN_CLASSES]
    ]
    if len(labels) > _SHOWN_CLASSES:
        lines.append(
            f"  {'':12}and {len(labels) - _SHOWN_CLASSES:,} more, down to {min(labels.values()):,} each"
        )
    return lines
