"""A sweep's report: one HTML file that needs no network and runs no script."""

import base64
from collections import Counter
from collections.abc import Sequence
from typing import Any

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

from blendjax.analysis.skyline import members
from blendjax.data.output import printable
from blendjax.report import words
from blendjax.report.drawing import Plot
from blendjax.sweeps import plots
from blendjax.sweeps.grid import Sweep, spelled
from blendjax.sweeps.summary import Row, Tally


def render(sweep: Sweep, found: Sequence[Tally], cells: Sequence[Row], effects: Sequence[Row]) -> str:
    templates = Environment(
        loader=ChoiceLoader([PackageLoader("blendjax.sweeps"), PackageLoader("blendjax.report")]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {
        each.__name__: each for each in (words.points, words.span, words.figure, words.size)
    }
    templates.filters |= {"text": printable, "spelled": spelled, "svg": _svg, "counted": words.counted}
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
    return templates.get_template("sweep.html").render(sweep=sweep, sections=sections, troubles=troubles)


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


def _svg(plot: Plot) -> str:
    return "data:image/svg+xml;base64," + base64.b64encode(plot.render("svg")).decode()
