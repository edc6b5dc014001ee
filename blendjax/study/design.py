"""A study's file: its treebanks, its taggers and the published figures to compare with. No data is read."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, TypeVar

from blendjax.data.toml_files import check_table, located, read_toml
from blendjax.errors import InputError
from blendjax.study.methods import METHODS, method

T = TypeVar("T")

ACCURACIES = ("token_accuracy", "sentence_accuracy")
SIZES = ("memory_bytes", "disk_bytes", "xz_bytes")


@dataclass(frozen=True)
class Files:
    train: str
    test: str
    dev: str = ""
    """Without it, every tenth training sentence is set aside."""
    static: str = ""
    unlabelled: str = ""
    comparable: bool = True
    """Whether these are the splits behind the published figures."""


@dataclass(frozen=True)
class System:
    method: str
    title: str
    settings: dict[str, Any] = field(default_factory=dict)
    treebanks: tuple[str, ...] = ()
    """Those that it is run on, unless the command names some."""


@dataclass(frozen=True)
class Design:
    seed: int
    treebanks: dict[str, Files]
    taggers: dict[str, System]
    published: dict[str, dict[str, Any]]
    """By tagger: each size, and each accuracy in percent by treebank."""


def read_design(path: Path) -> Design:
    document = read_toml(path)
    with located(str(path)):
        check_table(document, "The file", seed=int, treebanks=dict, taggers=dict, published=dict)
        treebanks = {name: _files(name, table) for name, table in _named(document, "treebanks").items()}
        taggers = {
            name: _system(name, table, treebanks) for name, table in _named(document, "taggers").items()
        }
        published = document.get("published", {})
        check_table(published, "[published]", **dict.fromkeys(taggers, dict))
        for name, figures in published.items():
            kinds = dict.fromkeys(SIZES, float) | dict.fromkeys(ACCURACIES, dict)
            check_table(figures, f"[published.{name}]", **kinds)
            for accuracy in ACCURACIES:
                check_table(
                    figures.get(accuracy, {}), f"{name}'s {accuracy}", **dict.fromkeys(treebanks, float)
                )
    return Design(document.get("seed", 0), treebanks, taggers, published)


def chosen(known: Mapping[str, T], names: Sequence[str], what: str) -> dict[str, T]:
    """The named entries, in the order given; all of them if none is named."""
    for name in names:
        if not isinstance(name, str) or name not in known:
            raise InputError(f"There is no {what} {name!r}. Choose from: {', '.join(known)}.")
    return {name: known[name] for name in names or known}


def _named(document: Mapping[str, Any], kind: str) -> dict[str, dict[str, Any]]:
    if not (tables := document.get(kind)):
        raise InputError(f"It has no {kind}. Add a table such as [{kind}.NAME]; see docs/taggers.md.")
    check_table(tables, f"[{kind}]", **dict.fromkeys(tables, dict))
    for name in tables:
        if not re.fullmatch(r"\w[\w-]*", name):  # It becomes part of a file's name.
            raise InputError(f"[{kind}] has the name {name!r}. Use only letters, digits, _ and -.")
    return tables


def _files(name: str, table: dict[str, Any]) -> Files:
    check_table(table, f"[treebanks.{name}]", **_types(Files))
    if not (table.get("train") and table.get("test")):
        raise InputError(f"[treebanks.{name}] needs both train and test. Give each a file.")
    return Files(**table)


def _system(name: str, table: dict[str, Any], treebanks: Mapping[str, Files]) -> System:
    settings = dict(table)
    own: dict[str, Any] = {key: settings.pop(key) for key in ("method", "title") if key in settings}
    check_table(own, f"[taggers.{name}]", method=str, title=str)
    if not isinstance(only := settings.pop("treebanks", []), list):
        raise InputError(f"treebanks of [taggers.{name}] is {only!r}. Write it as a list of names.")
    (kind,) = chosen(METHODS, [own.get("method", name)], "method")
    if settings:
        with suppress(ModuleNotFoundError):  # A missing library fails that tagger alone, when its turn comes.
            check_table(settings, f"[taggers.{name}]", **_types(method(kind).Settings))
    return System(kind, own.get("title", name), settings, tuple(chosen(treebanks, only, "treebank")))


def _types(record: type) -> dict[str, Any]:
    return {each.name: each.type for each in fields(record)}
