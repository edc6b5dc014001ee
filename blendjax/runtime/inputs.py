"""What Python callers pass as texts, as one list of strings for each side."""

from typing import Any

import numpy as np

from blendjax.errors import InputError

_ROW = (list, tuple, np.ndarray)


def columns(inputs: Any) -> list[list[str]]:
    """Lists, arrays, pandas columns and frames; of texts or of pairs. A missing value is an empty text."""
    if isinstance(inputs, str | bytes | dict) or not hasattr(inputs, "__iter__"):
        raise InputError(f"Texts go in a list, such as [text], but this is a {type(inputs).__name__}.")
    rows = np.asarray(inputs, object).tolist() if hasattr(inputs, "shape") else list(inputs)
    if set(map(type, rows)) == {str}:
        return [rows]
    if not any(isinstance(row, _ROW) for row in rows):
        return [list(map(_text, rows))]
    if (widths := {len(row) if isinstance(row, _ROW) else 0 for row in rows}) not in ({1}, {2}):
        raise InputError(
            "Every row must be one text, or else every row a pair of texts. Join further columns."
        )
    return [[_text(row[side]) for row in rows] for side in range(widths.pop())]


def _text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if value is None or str(value) in ("nan", "<NA>", "NaT"):
        return ""
    if isinstance(value, int | float | np.number):
        return str(value)
    raise InputError(f"A text must be a string, but one is a {type(value).__name__}. Convert it first.")
