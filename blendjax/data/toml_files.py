"""Files of settings: reading them, and checking their tables."""

import math
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from blendjax.data.output import printable
from blendjax.errors import InputError

_KINDS = {
    str: "text in quotes",
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    dict: "a table",
}


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise InputError(f"{path} is not TOML in UTF-8: {error}. Correct it, or save it again.") from None


@contextmanager
def located(place: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(printable(f"{place}: {error}")) from None


def check_table(table: Mapping[str, Any], place: str, advice: str = "Remove it.", /, **kinds: type) -> None:
    for name, value in table.items():
        if name not in kinds:
            raise InputError(f"{place} has {name!r}, but takes {', '.join(kinds) or 'no settings'}. {advice}")
        if type(value) is not kinds[name] and (type(value), kinds[name]) != (int, float):
            raise InputError(f"{name} of {place} is {value!r}. Write it as {_KINDS[kinds[name]]}.")
        if isinstance(value, int | float) and not 0 <= value < math.inf:
            raise InputError(f"{name} of {place} is {value}. Give a number of at least 0.")
