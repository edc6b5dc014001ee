"""What a command costs before it does anything."""

import sys

from benchmarks.wide.case import as_command


def cases(inputs):
    for command in ((), ("predict",), ("train",)):
        name = " ".join((*command, "--help"))
        yield as_command(
            name, "none", (*command, "--help"), "import tyro*", (sys.executable, "-c", "import tyro")
        )
