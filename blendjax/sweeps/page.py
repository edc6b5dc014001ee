"""A sweep's report: one HTML file that needs no network and runs no script."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from blendjax.analysis.skyline import members
from blendjax.data.output import printable
from blendjax.report.page import templates
from blendjax.sweeps import plots
from blendjax.sweeps.grid import Sweep, spelled
from blendjax.sweeps.summary import Row, Tally


def render(sweep: Sweep, found: Sequence[Tally], cells: Sequence[Row], effects: Sequence[Row]) -> str:
    own_templates = templates("blendjax.sweeps")
    own_templates.filters |= {"text": printable, "spelled": spelled}
    sections = {
        data: _section(
            [found[index] for index in own],
            [cells[index] for index in own],
            [row for row in effects if row["data"] == data],
        )
        for data, own in members([tally.data for tally in found]).items()
    }
    troubles = Counter(
        (tally.cell.name, run["status"], run["message"])
        for tally in found
        for run in tally.runs
        if run["status"] != "ok"
    )
    return own_templates.get_template("sweep.html").render(sweep=sweep, sections=sections, troubles=troubles)


def _section(found: Sequence[Tally], cells: Sequence[Row], effects: Sequence[Row]) -> dict[str, Any]:
    varied = [axis for axis in found[0].cell.levels if len({each.cell.levels[axis] for each in found}) > 1]
    names = [", ".join(each.cell.levels[axis] for axis in varied) or each.cell.name for each in found]
    scored = {name: row for name, row in zip(names, cells, strict=True) if row["runs"]}
    axes = {
        axis: [effects[i] for i in own] for axis, own in members([row["axis"] for row in effects]).items()
    }
    basis = " or ".join(sorted({row["energy_basis"] for row in scored.values()}))
    costs = {"training_joules": (f"training, J ({basis})", 1), "model_bytes": ("model file, MB", 1e6)}
    return {
        "cells": scored,
        "basis": basis,
        "run": next((run for each in found for run in each.sound), None),
        "axes": {axis: (levels, plots.against_setting(levels)) for axis, levels in axes.items()},
        "costs": {
            label: plots.against_cost(scored, cost, label, unit)
            for cost, (label, unit) in costs.items()
            if len(scored) > 1
        },
    }
