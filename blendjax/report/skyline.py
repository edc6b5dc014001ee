"""The plot of a skyline."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox

from blendjax.analysis.skyline import members
from blendjax.analysis.tradeoff import Tradeoff
from blendjax.errors import InputError
from blendjax.report.drawing import BLUE, GREY, INK, Plot, short

MOST_PANELS = 24
MOST_NAMES = 30
LOG_SCALE_RATIO = 30


def plot(weighed: Tradeoff, minimized: int) -> Plot:
    """The first measure against the last, with a panel per group. The first `minimized` are costs."""
    panels = members(weighed.groups)
    if len(panels) > MOST_PANELS:
        raise InputError(
            f"--plot draws at most {MOST_PANELS} groups, and --by gives {len(panels)}. Split the table."
        )

    def draw(figure: Figure) -> None:
        across = min(3, math.ceil(len(panels) ** 0.5))
        down = math.ceil(len(panels) / across)
        figure.set_size_inches(1.5 + 4.3 * across, 0.6 + 3.4 * down)
        figure.set_layout_engine("constrained")
        shown = np.isfinite(weighed.values).all(axis=1)
        drawn = []
        for place, (group, own) in enumerate(panels.items(), 1):
            axes = figure.add_subplot(down, across, place, title=short(str(group), 40))
            rows = np.array(own)[shown[own]]
            _panel(axes, weighed, rows, minimized)
            drawn.append((axes, rows))
        figure.draw_without_rendering()
        figure.set_layout_engine("none")
        for axes, rows in drawn:
            _name(axes, weighed, rows)

    columns = (weighed.groups, weighed.names, *weighed.values.T.tolist(), weighed.undominated.tolist())
    return Plot(draw, ("group", "name", *weighed.measures, "on_skyline"), list(zip(*columns, strict=True)))


def _panel(axes: Axes, weighed: Tradeoff, rows: np.ndarray, minimized: int) -> None:
    x, y, kept = weighed.values[rows, 0], weighed.values[rows, -1], weighed.undominated[rows]
    axes.plot(x[~kept], y[~kept], "o", color=GREY, ms=6, mec="white")
    if len(weighed.measures) == 2:  # With more, the skyline is a surface and no line shows it.
        order = np.argsort(x[kept])
        axes.step(x[kept][order], y[kept][order], where="post" if minimized else "pre", color=BLUE, lw=1.2)
    axes.plot(x[kept], y[kept], "o", color=BLUE, ms=8, mec="white")
    for values, set_scale in ((x, axes.set_xscale), (y, axes.set_yscale)):
        if len(values) and 0 < LOG_SCALE_RATIO * values.min() < values.max():
            set_scale("log")
    axes.minorticks_off()  # On a short logarithmic axis, their labels would run into each other.
    axes.margins(0.12)
    axes.set(xlabel=short(weighed.measures[0], 40), ylabel=short(weighed.measures[-1], 40))


def _name(axes: Axes, weighed: Tradeoff, rows: np.ndarray) -> None:
    """Name the points, those on the skyline first, each at the first corner where it covers nothing."""
    points = weighed.values[rows][:, [0, -1]]
    taken = [Bbox.from_bounds(x - 3, y - 3, 6, 6) for x, y in axes.transData.transform(points)]
    corners = ((-1, 1), (1, 1), (-1, -1), (1, -1))
    for index in np.argsort(~weighed.undominated[rows], kind="stable")[:MOST_NAMES]:
        kept = weighed.undominated[rows[index]]
        for right, up in corners if kept else corners[::-1]:
            label = axes.annotate(
                short(weighed.names[rows[index]], 24),
                points[index],
                (3 * right, 3 * up),
                textcoords="offset points",
                ha="left" if right > 0 else "right",
                va="bottom" if up > 0 else "top",
                size=8,
                color=INK if kept else "#6b7583",
            )
            box = label.get_window_extent()
            if not box.count_overlaps(taken) and axes.bbox.containsx(box.x0) and axes.bbox.containsx(box.x1):
                taken.append(box)
                break
            label.remove()
