"""From the settings that a user gave to a whole `Config`, by way of a recipe's defaults; and back to TOML."""

import difflib
import types
from collections.abc import Mapping
from dataclasses import fields, replace
from numbers import Integral, Real
from os import PathLike, fspath
from typing import Any, Literal, Union, get_args, get_origin

from blendjax.config import GROUPS, Config, Recipe, Task, flag
from blendjax.data.options import Reading, is_conllu
from blendjax.errors import InputError

RECIPES: dict[Recipe, dict[str, Any]] = {
    "default": {},
    "paper": {
        "teacher": ("google-bert/bert-base-uncased",),
        "static": "glove.6B.300d",
        "merge": "add",
        "layers": "max",
        "context": "corpus",
        "missing": "static",
        "stack": "cnn+lstm",
        "pooled": False,
        "label_hints": False,
        "max_size": "none",
    },
}

TAGGING: dict[str, Any] = {
    "merge": "static",
    "postprocess": "pca",
    "stack": "bilstm",
    "dropout": 0.25,
    "seeds": 2,
    "batch_size": 16,
    "learning_rate": 0.005,
}
"""A tagger's defaults. A recipe overrides them."""
_CLASSIFYING = (
    *(
        "draws",
        "learning_curve",
        "ngrams",
        "alignment",
        "embeddings",
        "max_length",
        "max_tokens",
        "class_weight",
    ),
    *(each.name for each in fields(Reading) if each.name != "encoding"),
)

_TYPES = {"file": str | None, "recipe": Recipe, "task": Task} | {
    each.name: each.type for group in GROUPS.values() for each in fields(group)
}


def configure(settings: Mapping[str, Any]) -> Config:
    """The recipe's defaults, overridden by flat `settings` such as {"merge": "add", "dim": 75}."""
    given = {name.replace("-", "_"): value for name, value in settings.items()}
    given = {name: _typed(name, value) for name, value in given.items()}
    task = given.get("task", "tag" if is_conllu(given.get("file") or "") else "classify")
    config = Config(given.get("file"), given.get("recipe", "default"), task)
    values = RECIPES[config.recipe] | given
    if task == "tag":
        values = _for_tagging(values)
    for name in GROUPS:
        group = getattr(config, name)
        own = {each.name: values[each.name] for each in fields(group) if each.name in values}
        config = replace(config, **{name: replace(group, **own)})
    return config


def _for_tagging(values: dict[str, Any]) -> dict[str, Any]:
    defaults = Config().flat()
    for name in _CLASSIFYING:
        if values.get(name, defaults[name]) != defaults[name]:
            raise InputError(f"{flag(name)} is for classifiers, and means nothing to a tagger. Leave it out.")
    if values.get("postprocess") == "best":
        raise InputError("--postprocess best is for classifiers. For a tagger, name a chain, such as pca.")
    return TAGGING | {name: value for name, value in values.items() if (name, value) != ("stack", "auto")}


def _typed(name: str, value: Any) -> Any:
    if name not in _TYPES:
        close = difflib.get_close_matches(name, list(_TYPES), 1)
        advice = f"Did you mean {close[0]}?" if close else "`blendjax train --help` lists them."
        raise InputError(f"There is no setting {name!r}. {advice}")
    declared = _TYPES[name]
    kinds = get_args(declared) if get_origin(declared) in (Union, types.UnionType) else (declared,)
    value = fspath(value) if isinstance(value, PathLike) else value
    if value == "" and types.NoneType in kinds:  # TOML has no null.
        return None
    is_number = isinstance(value, Real) and not isinstance(value, bool)
    expected: list[str] = []
    for kind in kinds:
        if get_origin(kind) is Literal:
            if value in get_args(kind):
                return value
            expected += get_args(kind)
        elif get_origin(kind) is tuple:
            return tuple(map(str, value if isinstance(value, list | tuple) else [value]))
        elif is_number and (kind is float or (kind in (int, str) and isinstance(value, Integral))):
            return kind(value)
        elif isinstance(value, kind) and not (kind is int and isinstance(value, bool)):
            return value
        elif kind is not types.NoneType:
            expected.append(
                {int: "a whole number", float: "a number", bool: "true or false"}.get(kind, "text")
            )
    raise InputError(f"{flag(name)} is {value!r}. It takes {', '.join(expected)}.")


def to_toml(config: Config) -> str:
    import tomli_w

    settings = config.flat()
    unset = {name: "" for name in RECIPES[config.recipe] if settings[name] is None}
    return tomli_w.dumps({name: value for name, value in settings.items() if value is not None} | unset)
