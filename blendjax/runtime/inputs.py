"""What Python callers pass as texts or as sentences, as lists of strings."""

from itertools import chain
from typing import Any

import numpy as np

from blendjax.errors import InputError

_ROW = (list, tuple, np.ndarray)


def columns(inputs: Any) -> list[list[str]]:
    """Lists, arrays, pandas columns and frames; of texts or of pairs. A missing value is an empty text."""
    if isinstance(inputs, str | bytes | dict) or not hasattr(inputs, "__iter__"):
        raise InputError(f"Texts go in a list, such as [text], but this is a {type(inputs).__name__}.")
    rows = np.asarray(inputs, object).tolist() if hasattr(inputs, "shape") else list(inputs)
    nested = [issubclass(kind, _ROW) for kind in set(map(type, rows))]
    if not any(nested):
        return [_texts(rows)]
    if not all(nested) or set(map(len, rows)) not in ({1}, {2}):
        raise InputError(
            "Every row must be one text, or else every row a pair of texts. Join further columns."
        )
    return [_texts([row[side] for row in rows]) for side in range(len(rows[0]))]


def sentences_of(inputs: Any) -> list[Any]:
    """A list of words for each sentence."""
    is_plain = isinstance(inputs, str | bytes | dict) or not hasattr(inputs, "__iter__")
    sentences = [inputs] if is_plain else list(inputs)
    for kind in set(map(type, sentences)):
        if not issubclass(kind, _ROW):
            raise InputError(
                f'A tagger takes a list of words for each sentence, such as [["It", "rains", "."]], '
                f"but here is a {kind.__name__} in place of such a list."
            )
    for kind in set(map(type, chain.from_iterable(sentences))):
        if not issubclass(kind, str):
            raise InputError(f"A word must be a string, but one is a {kind.__name__}. Convert it first.")
    return sentences


def _texts(values: list[Any]) -> list[str]:
    return values if set(map(type, values)) == {str} else list(map(_text, values))


def _text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if value is None or str(value) in ("nan", "<NA>", "NaT"):
        return ""
    if isinstance(value, int | float | np.number):
        return str(value)
    raise InputError(f"A text must be a string, but one is a {type(value).__name__}. Convert it first.")
