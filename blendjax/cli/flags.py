"""From a command line to a command's dataclass."""

import os
from typing import Annotated, Any, TypeVar

import tyro

T = TypeVar("T")

Switch = Annotated[bool, tyro.conf.FlagCreatePairsOff]
Source = Annotated[str, tyro.conf.Positional, tyro.conf.arg(metavar="MODEL")]
File = Annotated[str, tyro.conf.Positional, tyro.conf.arg(metavar="FILE")]

_LIST_FLAGS = ("--text-column", "--teacher", "--files")


def parse(arguments: type[T], command: str, argv: list[str], **options: Any) -> T:
    """Fill a command's dataclass from its command line. Nested dataclasses give flags with no prefix."""
    markers = (tyro.conf.OmitArgPrefixes,)
    return tyro.cli(arguments, prog=f"blendjax {command}", args=_gathered(argv), config=markers, **options)


def _gathered(argv: list[str]) -> list[str]:
    """With a repeated list flag's values put after one copy of it. The parser would keep only the last."""
    rest: list[str] = []
    lists: dict[str, list[str]] = {}
    target = rest
    for word in argv:
        name, _, value = word.partition("=")
        if (name := name.replace("_", "-")) in _LIST_FLAGS:
            target = lists.setdefault(name, [name])
            target += [value] * bool(value)
            target = rest if value else target
        else:
            target = rest if word.startswith("--") else target
            target.append(word)
    # `--text-column body reviews.csv`: a file is neither a column nor a teacher.
    for words in lists.values():
        while words[0] != "--files" and len(words) > 2 and os.path.isfile(words[-1]):  # noqa: PTH113
            rest.append(words.pop())
    return rest + [word for words in lists.values() for word in words]
