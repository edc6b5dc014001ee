"""`python -m benchmarks.wide GROUP FOLDER` measures one group, and prints its lines of the table as JSON."""

import json
import sys
from importlib import import_module
from pathlib import Path

from benchmarks.clock import side_by_side
from benchmarks.wide.inputs import Inputs

if __name__ == "__main__":
    lines = []
    for case in import_module(f"benchmarks.wide.{sys.argv[1]}").cases(Inputs(Path(sys.argv[2]))):
        ours, theirs = side_by_side(case.ours, case.theirs)
        ratio = theirs.seconds / ours.seconds
        lines.append([case.task, case.form, case.input, *ours, case.peer, *theirs, ratio])
        print(f"{case.task}, {case.form}, {case.input}: {ours.seconds:.3g} s, {ratio:.2f}x", file=sys.stderr)
    print(json.dumps(lines))
