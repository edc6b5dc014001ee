"""The plots of a run."""

from collections.abc import Mapping

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from blendjax.analysis.cartography import AMBIGUOUS_VARIABILITY, EASY_CONFIDENCE, REGIONS, DataMap
from blendjax.analysis.evaluation import Evaluation
from blendjax.analysis.findings import Findings
from blendjax.analysis.variance import Spread
from blendjax.report.drawing import AMBER, BLUE, GREY, INK, RED, Plot, short

MOST_POINTS = 2000
MOST_NAMED_CLASSES = 12


def of_run(found: Findings, mapped: DataMap, curves: Mapping[str, np.ndarray]) -> dict[str, Plot]:
    plots = {
        "accuracy": accuracy(found),
        "calibration": calibration(found.first_seed),
        "data-map": data_map(mapped),
    }
    if found.first_seed.confusion:
        plots["confusion"] = confusion(found.first_seed)
    if losses := {name: curve for name, curve in curves.items() if name.endswith("loss") and curve.size}:
        plots["training"] = training(losses)
    if found.learning_curve:
        plots["learning-curve"] = learning_curve(found.learning_curve)
    return plots


def accuracy(found: Findings) -> Plot:
    repeats = {"blendjax": found.variance} | ({"over draws": found.draws.accuracy} if found.draws else {})
    means = [(name, each.mean, *each.interval) for name, each in repeats.items()]
    means += [(name, theirs.accuracy, *theirs.interval) for name, theirs in found.baselines.items()]

    def draw(figure: Figure) -> None:
        figure.set_figheight(0.9 + 0.5 * len(means))
        axes = figure.subplots(gridspec_kw={"left": 0.2, "bottom": 0.5 / figure.get_figheight(), "top": 0.98})
        for place, (name, mean, low, high) in enumerate(means):
            colour = BLUE if name in repeats else GREY
            axes.plot([100 * low, 100 * high], [place, place], color=colour, lw=2.5, solid_capstyle="round")
            axes.plot(100 * mean, place, "o", color=colour, ms=8, mec="white")
            axes.text(100 * mean, place - 0.16, f"{100 * mean:.1f}", ha="center")
            if name in repeats and len(each := np.array(repeats[name].each)) > 1:
                axes.plot(100 * each, np.full(len(each), place + 0.24), "|", color=colour, alpha=0.55, ms=7)
        axes.set_yticks(range(len(means)), [name for name, *_ in means])
        axes.set(ylim=(len(means) - 0.5, -0.6), xlabel="Accuracy (%)")
        axes.yaxis.grid(False)

    singles = [
        (f"{name} #{number}", value, "", "")
        for name, each in repeats.items()
        for number, value in enumerate(each.each, 1)
    ]
    return Plot(draw, ("system", "accuracy", "low", "high"), [*means, *singles])


def calibration(scored: Evaluation) -> Plot:
    rows = [(each.confidence, each.accuracy, each.count) for each in scored.calibration]

    def draw(figure: Figure) -> None:
        confidence, right, count = np.array(rows).T
        axes = figure.subplots()
        axes.plot([0, 100], [0, 100], color=GREY, lw=1, ls="--")
        axes.plot(100 * confidence, 100 * right, color=BLUE, lw=1.2)
        areas = 12 + 170 * count / count.max()
        axes.scatter(100 * confidence, 100 * right, areas, BLUE, edgecolors="white", zorder=3, clip_on=False)
        left = max(100 * confidence.min() - 10, 0)
        axes.set(xlim=(left, 101), ylim=(0, 102), xlabel="Confidence (%)", ylabel="Right (%)")

    return Plot(draw, ("confidence", "accuracy", "count"), rows)


def data_map(mapped: DataMap) -> Plot:
    count = len(mapped.confidence)
    shown = np.sort(np.random.default_rng(0).choice(count, min(count, MOST_POINTS), replace=False))
    variability, confidence, region = (
        mapped.variability[shown],
        mapped.confidence[shown],
        mapped.region[shown],
    )

    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        for name, colour, marker in zip(REGIONS, (BLUE, AMBER, RED), "os^", strict=True):
            inside, label = region == name, f"{name} {mapped.shares[name]:.0%}"
            axes.plot(
                variability[inside], confidence[inside], marker, c=colour, ms=4, mew=0, alpha=0.6, label=label
            )
        axes.axvline(AMBIGUOUS_VARIABILITY, color=GREY, lw=0.8, ls="--")
        axes.plot([0, AMBIGUOUS_VARIABILITY], [EASY_CONFIDENCE] * 2, color=GREY, lw=0.8, ls="--")
        right = 1.15 * max(variability.max(), AMBIGUOUS_VARIABILITY)
        axes.set(xlim=(0, right), ylim=(0, 1.02), xlabel="Variability", ylabel="Confidence")
        axes.legend(loc=(0, 1.02), ncols=3, handletextpad=0.1, markerscale=1.8, columnspacing=1)

    rows = zip(variability.tolist(), confidence.tolist(), region.tolist(), strict=True)
    return Plot(draw, ("variability", "confidence", "region"), list(rows))


def confusion(scored: Evaluation) -> Plot:
    counts, labels = np.array(scored.confusion), [row.label for row in scored.per_class]
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    numbers = range(1, len(labels) + 1)

    def draw(figure: Figure) -> None:
        figure.set_figheight(3.4 if len(labels) <= 6 else 4.2)
        axes = figure.subplots(gridspec_kw={"top": 0.97})
        edges = (0.5, len(labels) + 0.5, len(labels) + 0.5, 0.5)
        axes.imshow(shares, cmap="Blues", vmin=0, vmax=1.1, extent=edges, aspect="auto", interpolation="none")
        axes.set(xlabel="Predicted class", ylabel="True class", frame_on=False)
        axes.grid(False)
        if len(labels) > MOST_NAMED_CLASSES:
            return
        across = down = [short(label, 13) for label in labels]
        # Numbers serve where names would collide, or may be in a script that the font lacks.
        if len(labels) * (max(map(len, across)) + 1) > 40 or not "".join(labels).isascii():
            across = [f"#{number}" for number in numbers]
            down = [f"{name} {number}" for name, number in zip(down, across, strict=True)]
        left = 0.08 + 0.016 * max(map(len, down))
        axes.set_position((left, 0.14, 0.98 - left, 0.83))
        axes.set_xticks(numbers, across, size=9 if len(labels) <= 8 else 7)
        axes.set_yticks(numbers, down, size=9)
        for row, column in np.argwhere(counts):
            colour, size = "white" if shares[row, column] > 0.6 else INK, 10 if len(labels) <= 6 else 7
            axes.text(column + 1, row + 1, counts[row, column], ha="center", va="center", c=colour, size=size)

    rows = [(label, *row) for label, row in zip(labels, counts.tolist(), strict=True)]
    return Plot(draw, ("true \\ predicted", *labels), rows)


def training(curves: Mapping[str, np.ndarray]) -> Plot:
    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        for index, (name, seeds) in enumerate(curves.items()):
            colour, epochs = (BLUE, AMBER, RED, GREY)[index % 4], np.arange(1, seeds.shape[1] + 1)
            lines = [np.column_stack([epochs, seed]) for seed in seeds]
            axes.add_collection(LineCollection(lines, colors=colour, linewidths=0.6, alpha=0.25))
            axes.plot(epochs, seeds.mean(axis=0), ".-", color=colour, lw=1.8, ms=4, label=name)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        axes.set(xlabel="Epoch", ylabel="Loss")
        axes.legend(loc="best")

    rows = [
        (name, member + 1, epoch + 1, float(value))
        for name, seeds in curves.items()
        for (member, epoch), value in np.ndenumerate(seeds)
    ]
    return Plot(draw, ("curve", "member", "epoch", "value"), rows)


def learning_curve(curve: Mapping[int, Spread]) -> Plot:
    rows = [(size, each.mean, *each.interval) for size, each in curve.items()]

    def draw(figure: Figure) -> None:
        sizes, mean, low, high = np.array(rows).T
        axes = figure.subplots()
        axes.fill_between(sizes, 100 * low, 100 * high, color=BLUE, alpha=0.14, lw=0)
        axes.plot(sizes, 100 * mean, "o-", color=BLUE, mec="white", ms=7)
        axes.set(xscale="log", xlabel="Training rows", ylabel="Accuracy (%)")
        axes.set_xticks(sizes, [f"{size:,}" for size in curve])
        axes.minorticks_off()

    return Plot(draw, ("training_rows", "accuracy", "low", "high"), rows)
