"""Numbers as people and spreadsheets write them in a table of results."""

import math
import re
import unicodedata
from collections.abc import Sequence
from decimal import Decimal

from blendjax.errors import InputError

_MISSING = frozenset(["", "-", "--", "–", "—", "?", "na", "n/a", "#n/a", "nan", "none", "null"])
_BYTES = {"b": 1, "kb": 10**3, "mb": 10**6, "gb": 10**9, "kib": 2**10, "mib": 2**20, "gib": 2**30}
_UNITS: dict[str, int | Decimal] = {"": 1, "%": Decimal("0.01"), **_BYTES}
_PLAIN = re.compile(r"-?[0-9]+(?:\.[0-9]+)?")
_NUMBERS = {
    mark: re.compile(
        rf"([+-]?)([1-9]\d{{0,2}}(?:[{groups} '’]\d{{3}})+|\d*)"
        rf"(?:[{mark}](\d*))?(e[+-]?\d{{1,3}})? *([a-z%]*)"
    )
    for mark, groups in ((".", ","), (",", "."))
}


def quantity(text: str, decimal: str = ".") -> float | None:
    """The value of "1,200", "95.5%" or "4 MB"; NaN for a mark of a missing value; None for anything else."""
    text = unicodedata.normalize("NFKC", text).strip().lower().replace("−", "-")
    if text in _MISSING:
        return math.nan
    if re.fullmatch("[+-]?inf(inity)?", text):
        return float(text)
    if not (found := _NUMBERS[decimal].fullmatch(text)):
        return None
    sign, whole, fraction, exponent, unit = found.groups("")
    if unit not in _UNITS or not whole + fraction:
        return None
    # In floating point, 95.3% would miss a bound of 0.953.
    return float(Decimal(f"{sign}0{re.sub(r'[^0-9]', '', whole)}.{fraction}0{exponent}") * _UNITS[unit])


def column(name: str, cells: Sequence[str], places: Sequence[str], decimal: str | None) -> list[float]:
    """A column's values, all read with one decimal mark. `places` name each cell's file and line."""
    if decimal != "," and all(map(_PLAIN.fullmatch, cells)):
        return list(map(float, cells))
    readings = {mark: [quantity(cell, mark) for cell in cells] for mark in decimal or ".,"}
    mark = min(readings, key=lambda mark: readings[mark].count(None))
    values = readings[mark]
    if None in values:
        row = values.index(None)
        raise InputError(
            f"{places[row]}: {cells[row][:40]!r} in column {name!r} is not a number with {mark!r} as its "
            "decimal mark. Correct it, or leave the cell empty if the value is missing."
        )
    if decimal is None and None not in readings[","] and mark == ".":
        for place, cell in zip(places, cells, strict=True):
            if "," in cell:
                raise InputError(
                    f"{place}: the comma of {cell!r} in column {name!r} may mark decimals or thousands. "
                    "Name the decimal mark with --decimal , or --decimal ."
                )
    return [value for value in values if value is not None]
