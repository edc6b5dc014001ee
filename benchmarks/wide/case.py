"""One line of the table, before it is measured."""

import sys
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from benchmarks.clock import BLENDJAX, Cost, call, process


class Case(NamedTuple):
    task: str
    form: str
    input: str
    ours: Callable[[], Cost]
    peer: str
    theirs: Callable[[], Cost]


def in_python(task, size, ours, peer, theirs):
    return Case(task, "Python", size, partial(call, ours), peer, partial(call, theirs))


def as_command(task, size, arguments, peer, theirs, **environment):
    """`arguments` follow `blendjax`, and `theirs` is a whole command."""
    ours = partial(process, *BLENDJAX, *arguments, **environment)
    return Case(task, "command", size, ours, peer, partial(process, *theirs))


def script(name, *arguments):
    """The command that runs a function of `benchmarks/scripts.py`."""
    return sys.executable, "-m", "benchmarks.scripts", name, *arguments
