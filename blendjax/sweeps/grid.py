"""A sweep file, expanded into cells. No data is read."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from blendjax.config import Config
from blendjax.data.toml_files import check_table, located, read_toml
from blendjax.errors import InputError
from blendjax.networks.names import paper_stacks
from blendjax.recipes import configure
from blendjax.storage import expanded
from blendjax.sweeps import baseline_settings

MOST_CELLS = 100_000
PATHS = ("file", "test", "dev", "unlabelled", "teacher", "static", "sent2vec")

_SHARED = ("seed", "seeds", "draws")
_SIZES = ("dev_rows", "test_rows")

Settings = dict[str, Any]


@dataclass(frozen=True)
class Cell:
    levels: dict[str, str]
    """Its place on each axis."""
    config: Config
    dev_rows: int | None
    """Validate on this many further rows of the pool, in place of five folds."""
    test_rows: int | None
    """Score on this many of the test rows."""
    baseline: str | None = None
    """What is trained in place of a blendjax model."""

    @property
    def name(self) -> str:
        return ", ".join(self.levels.values()) or "the only cell"


@dataclass(frozen=True)
class Sweep:
    source: Path
    title: str
    about: str
    fixed: Settings
    cells: list[Cell]

    @property
    def axes(self) -> list[str]:
        return list(self.cells[0].levels)


class _Level(NamedTuple):
    name: str
    settings: Settings


def read_sweep(path: Path, reduced: bool = False) -> Sweep:
    document = read_toml(path)
    with located(str(path)):
        advice = "Settings go under fixed or grid."
        check_table(document, "The file", advice, title=str, about=str, fixed=dict, grid=dict, reduced=dict)
        check_table(document.get("reduced", {}), "[reduced]", advice, fixed=dict, grid=dict)
        fixed, title = _named(document.get("fixed", {})), document.get("title", path.stem)
        if reduced:
            if "reduced" not in document:
                raise InputError("It has no [reduced.fixed] or [reduced.grid]. Add one, or drop --reduced.")
            fixed, title = fixed | _named(document["reduced"].get("fixed", {})), f"{title} (reduced)"
            document |= document["reduced"]
        axes = {name: _axis(name, values) for name, values in _named(document.get("grid", {})).items()}
        _check_axes(axes)
        cells = [_cell(fixed, dict(zip(axes, levels, strict=True))) for levels in product(*axes.values())]
    return Sweep(path, title, document.get("about", ""), fixed, cells)


def spelled(value: Any) -> str:
    if isinstance(value, list | tuple):
        return " ".join(map(spelled, value))
    return str(value).lower() if isinstance(value, bool) else str(value) or "unset"


def _named(settings: Mapping[str, Any]) -> Settings:
    return {name.replace("-", "_"): value for name, value in settings.items()}


def _alternatives(name: str, values: Any) -> list[Any]:
    values = values if isinstance(values, list) else [values]
    if not values:
        raise InputError(f"{name} has no values. List some, or remove it.")
    return [
        each
        for value in values
        for each in (paper_stacks() if (name, value) == ("stack", "paper") else [value])
    ]


def _axis(name: str, values: Any) -> list[_Level]:
    levels: list[_Level] = []
    for value in _alternatives(name, values):
        levels += _case(name, value) if isinstance(value, dict) else [_Level(spelled(value), {name: value})]
    if repeated := [level for level, count in Counter(each.name for each in levels).items() if count > 1]:
        raise InputError(f"The axis {name} has {repeated[0]!r} twice. Remove one, or give each a name.")
    return levels


def _case(axis: str, case: Settings) -> Iterator[_Level]:
    """Settings that go together. Lists among them are crossed."""
    choices = {key: _alternatives(key, values) for key, values in _named(case).items() if key != "name"}
    for values in product(*choices.values()):
        settings = dict(zip(choices, values, strict=True))
        if "name" in case:
            first, rest = spelled(case["name"]), [key for key in settings if len(choices[key]) > 1]
        elif axis in settings:
            first, rest = spelled(settings[axis]), [key for key in settings if key != axis]
        else:
            first, rest = "", list(settings)
        words = (first, *(f"{key}={spelled(settings[key])}" for key in rest))
        yield _Level(" ".join(words).strip() or "default", settings)


def _check_axes(axes: Mapping[str, list[_Level]]) -> None:
    owners: dict[str, str] = {}
    for axis, levels in axes.items():
        for name in (name for level in levels for name in level.settings):
            if name in _SHARED:
                raise InputError(f"All cells share their draws and seeds, so {name} belongs under [fixed].")
            if owners.setdefault(name, axis) != axis:
                raise InputError(f"The axes {owners[name]} and {axis} both set {name}. Keep it in one.")
    if (count := math.prod(map(len, axes.values()))) > MOST_CELLS:
        raise InputError(f"The grid has {count:,} cells. Split it into sweeps of at most {MOST_CELLS:,}.")


def _cell(fixed: Settings, levels: Mapping[str, _Level]) -> Cell:
    names = {axis: level.name for axis, level in levels.items()}
    settings = fixed | {name: value for level in levels.values() for name, value in level.settings.items()}
    with located(f"cell {', '.join(names.values()) or 1}"):
        dev_rows, test_rows = (_size(name, settings.pop(name, "")) for name in _SIZES)
        baseline = settings.pop("baseline", "")
        settings |= {name: _expanded(settings[name]) for name in PATHS if name in settings}
        config = configure(settings) if baseline == "" else baseline_settings.configured(baseline, settings)
        if config.flat().get("task") == "tag":
            raise InputError("A sweep trains classifiers, not taggers. Remove task, or use `blendjax study`.")
        if config.data.learning_curve:
            raise InputError("A sweep has no learning_curve. Make samples an axis.")
        if dev_rows and (config.data.dev or not config.data.samples):
            raise InputError("dev_rows are drawn from the rows that samples leaves. Set samples, and no dev.")
    return Cell(names, config, dev_rows, test_rows, baseline or None)


def _size(name: str, value: Any) -> int | None:
    if value != "" and (type(value) is not int or value < 2):
        raise InputError(f"{name} is {value!r}. It takes a whole number from 2.")
    return value or None


def _expanded(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_expanded, value))
    return expanded(value) if isinstance(value, str) else value
