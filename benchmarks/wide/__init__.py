"""Every command and its Python form, on a small and a large input, beside a peer. Arguments pick groups.

Each group is a module here, whose `cases(inputs)` yields `Case`s. It runs in a process of its own.
"""

import json
import os
import subprocess
import sys
import tempfile

from benchmarks.common import show

GROUPS = ("start", "files", "algebra", "teacher", "layers", "training", "report", "using", "tagging", "grids")
_HEADER = ["task", "form", "input", "s", "MB", "against", "its s", "its MB", "ratio"]


def run(*groups):
    if unknown := set(groups) - set(GROUPS):
        sys.exit(f"{unknown.pop()} is none of: {', '.join(GROUPS)}.")
    lines = []
    with tempfile.TemporaryDirectory() as scratch:
        for group in groups or GROUPS:
            command = [
                sys.executable,
                "-m",
                "benchmarks.wide",
                group,
                os.environ.get("BLENDJAX_BENCH", scratch),
            ]
            lines += json.loads(subprocess.check_output(command).splitlines()[-1])
    show(lines, _HEADER, ("", "", "", ".3g", ".0f", "", ".3g", ".0f", ".2f"))
    return {", ".join(line[:3]): round(line[-1], 2) for line in lines}
