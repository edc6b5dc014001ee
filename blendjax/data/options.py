"""The flags that say how a file is read. Each settles something that is otherwise found from the file."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal


def is_conllu(path: str | Path) -> bool:
    return str(path).lower().removesuffix(".gz").endswith(".conllu")


@dataclass(frozen=True)
class Reading:
    text_column: tuple[str, ...] = ()
    """Column that holds the text: a name, or a number from 1. Several are joined."""
    pair_column: str | None = None
    """Column that holds the second text of a pair."""
    label_column: str | None = None
    """Column that holds the label."""
    group_column: str | None = None
    """For training: a column such as the author. Rows that share its value are held out together."""
    encoding: str | None = None
    """Encoding of text files, such as utf-8 or cp1250."""
    label_separator: str | None = None
    """What separates the labels of a row that has several, such as '|'."""
    header: Literal["auto", "yes", "no"] = "auto"
    """Whether the first row names the columns."""
    separator: str | None = None
    """The character between columns, or 'tab'; 'none' reads each line as one text."""
    quoting: Literal["auto", "csv", "none"] = "auto"
    """Whether double quotes enclose cells, as in CSV, or are plain characters."""
    sheet: str | None = None
    """Sheet of an xlsx workbook: a name, or a number from 1."""
