"""From the cells of a label column to classes, with one spelling each."""

import ast
import json
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

_MISSING = ("", "-")
_WHOLE = re.compile(r"(-?(?:0|[1-9][0-9]*))(?:\.0+|,0)")


def label_key(label: str) -> str:
    """Equal for `Positive` and `positive `, and for `1` and `1.0`; not for `7` and `007`."""
    return _tidy(unicodedata.normalize("NFKC", label).replace("−", "-")).casefold()


def parse_labels(
    cells: Sequence[str], separator: str | None, classes: Sequence[str]
) -> tuple[dict[str, tuple[str, ...] | None], list[str]]:
    """The labels of each distinct cell (None if it has no label), and notes on spellings that were merged."""
    counts = Counter(cells)
    parts = {cell: _split(cell, separator) for cell in counts}
    spellings: dict[str, Counter[str]] = {}
    for cell, labels in parts.items():
        for label in labels or ():
            spellings.setdefault(label_key(label), Counter())[label] += counts[cell]

    known, exact = {label_key(label): label for label in classes}, set(classes)
    chosen: dict[str, str] = {}
    merged = []
    for key, variants in spellings.items():
        usual = known.get(key) or _tidy(variants.most_common(1)[0][0])
        chosen |= {label: label if label in exact else usual for label in variants}
        if others := [label for label in variants if chosen[label] != label]:
            merged.append(f"{', '.join(map(repr, others[:5]))} as {usual!r}")
    more = f"; and {len(merged) - 10} more" if len(merged) > 10 else ""
    notes = [f"read the labels {'; '.join(merged[:10])}{more}."] if merged else []
    return {
        cell: None if labels is None else tuple(sorted({chosen[label] for label in labels}))
        for cell, labels in parts.items()
    }, notes


def _tidy(label: str) -> str:
    label = " ".join(unicodedata.normalize("NFC", label).replace("\u200b", "").replace("\ufeff", "").split())
    return whole[1] if (whole := _WHOLE.fullmatch(label)) else label


def _split(cell: str, separator: str | None) -> list[str] | None:
    if _tidy(cell) in _MISSING:
        return None
    labels = _as_list(cell.strip())
    if labels is None:
        labels = [part.strip() for part in cell.split(separator)] if separator else [cell]
    return [label for label in labels if _tidy(label) not in _MISSING]


def _as_list(cell: str) -> list[str] | None:
    """The items of a JSON list, or of a Python list as pandas writes one."""
    if not (cell.startswith("[") and cell.endswith("]")):
        return None
    try:
        items = ast.literal_eval(cell) if cell.startswith("['") else json.loads(cell)
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return None
    return [str(item).encode(errors="replace").decode() for item in items if item is not None]
