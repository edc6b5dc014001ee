"""Accuracy against an axis, and against a cost."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure

from blendjax.analysis.cartography import REGIONS
from blendjax.analysis.skyline import undominated
from blendjax.analysis.tradeoff import Tradeoff
from blendjax.report import skyline
from blendjax.report.drawing import AMBER, BLUE, GREY, RED, Plot, short
from blendjax.sweeps.summary import Row


def against_setting(levels: Sequence[Row]) -> Plot:
    columns = ("accuracy", "low", "high", "best", *REGIONS)
    percent = {name: 100 * np.array([row[name] for row in levels]) for name in columns}

    def draw(figure: Figure) -> None:
        figure.set_size_inches(9.5, 1.2 + 0.26 * len(levels))
        figure.set_layout_engine("constrained")
        left, right = figure.subplots(1, 2, sharey=True, width_ratios=(2, 1))
        places = np.arange(len(levels))
        left.hlines(places, percent["low"], percent["high"], color=BLUE, lw=1.5, label="95% interval")
        left.plot(percent["accuracy"], places, "o", color=BLUE, mec="white", ms=8, label="mean")
        each = levels[0]["runs"] // levels[0]["cells"]
        left.plot(percent["best"], places, "x", color=GREY, label=f"best of {each}")
        left.set_yticks(places, [short(row["level"], 36) for row in levels])
        left.set(xlabel="accuracy, %", ylim=(len(levels) - 0.5, -0.5))
        start = np.zeros(len(levels))
        for region, colour in zip(REGIONS, (BLUE, AMBER, RED), strict=True):
            right.barh(places, percent[region], 0.6, start, color=colour, label=region)
            start = start + percent[region]
        right.set(xlabel="training rows, %", xlim=(0, 100))
        for axes in (left, right):
            axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=3, borderaxespad=0, columnspacing=1)

    return Plot(draw, ("level", *columns), [[row[name] for name in ("level", *columns)] for row in levels])


def against_cost(cells: Mapping[str, Row], cost: str, label: str, unit: float = 1) -> Plot:
    values = np.array([[row.get(cost, np.nan) / unit, 100 * row["accuracy"]] for row in cells.values()])
    kept, incomplete = undominated(values * [1, -1]), np.isnan(values[:, 0])
    weighed = Tradeoff([label, "accuracy, %"], values, list(cells), [""] * len(cells), kept, kept, incomplete)
    return skyline.plot(weighed, 1)
