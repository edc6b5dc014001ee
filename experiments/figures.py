"""`python experiments/figures.py`: the paper's Figs. 2 to 5 and 10, from the tables of finished sweeps."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal

import numpy as np
import tyro
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from sweep_tables import RESULTS, Row, read

from blendjax.analysis.cartography import AMBIGUOUS_VARIABILITY, EASY_CONFIDENCE
from blendjax.analysis.skyline import members
from blendjax.embedding import sides, table
from blendjax.embedding.spectral import reduce_contextual
from blendjax.embedding.standard import standardise
from blendjax.embedding.teacher import Teacher
from blendjax.errors import InputError
from blendjax.report.drawing import BLUE, GREY, Plot, short
from blendjax.sweeps import plots
from blendjax.sweeps.grid import read_sweep
from blendjax.sweeps.plan import plan

HERE = Path(__file__).parent
WORD_PAIRS = 3000


def panels(titles: Sequence[str], draw_one: Callable[[Axes, str], None], x: str, y: str) -> Plot:
    def draw(figure: Figure) -> None:
        across = 3 if len(titles) % 3 == 0 else 4
        down = -(-len(titles) // across)
        figure.set_size_inches(9, 0.4 + 2.3 * down)
        figure.set_layout_engine("constrained")
        grid = figure.subplots(down, across, sharex=True, sharey=True, squeeze=False).ravel()
        for axes, title in zip(grid, titles, strict=False):
            axes.set_title(short(title, 40), size=10)
            draw_one(axes, title)
        figure.supxlabel(x, size=10)
        figure.supylabel(y, size=10)

    return Plot(draw, (), ())


def data_maps(rows: list[Row]) -> Plot:
    cells = members([row["cell"] for row in rows])

    def draw_one(axes: Axes, cell: str) -> None:
        x, y, right = (
            [rows[i][name] for i in cells[cell]] for name in ("variability", "confidence", "correctness")
        )
        axes.scatter(x, y, 7, right, cmap="coolwarm_r", vmin=0, vmax=1, linewidths=0)
        axes.axvline(AMBIGUOUS_VARIABILITY, color=GREY, lw=0.8, ls="--")
        axes.plot([0, AMBIGUOUS_VARIABILITY], [EASY_CONFIDENCE] * 2, color=GREY, lw=0.8, ls="--")

    return panels(list(cells), draw_one, "variability (blue: always right; red: never)", "confidence")


def similarities(reduced: bool) -> Plot:
    """Cosines of word pairs in the teacher's full vectors, against those in 75 dimensions of them."""
    sweep = read_sweep(HERE / "spectra.toml", reduced)
    trial = plan(replace(sweep, cells=sweep.cells[:1]))[0]
    blend, texts = trial.config.blend, trial.draw.train.texts
    pieces = table.build(blend, texts).vocabulary
    side = sides.in_corpus(pieces, Teacher(blend.teacher[0]), blend.layers, texts, 1, False)
    full = standardise(side.vectors[side.present])
    first, second = np.random.default_rng(0).integers(len(full), size=(2, WORD_PAIRS))

    def cosines(vectors: np.ndarray) -> np.ndarray:
        unit = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
        return (unit[first] * unit[second]).sum(axis=1)[first != second]

    ways = {
        "DFT": ("dft", "pca"),
        "DCT": ("dct", "pca"),
        "Gaussian high-pass": ("highpass", "pca"),
        "DFT, projection": ("dft", "projection"),
        "plain PCA": ("none", "pca"),
        "random coordinates": ("dft", "random"),
    }

    def draw_one(axes: Axes, way: str) -> None:
        x, y = cosines(full), cosines(np.asarray(reduce_contextual(full, 75, *ways[way])[0]))
        axes.axline((0, 0), slope=1, color=GREY, lw=0.8, ls="--")
        axes.scatter(x, y, 3, BLUE, alpha=0.4, linewidths=0)
        axes.text(0.04, 0.88, f"r = {np.corrcoef(x, y)[0, 1]:.2f}", transform=axes.transAxes)

    return panels(list(ways), draw_one, f"cosine of two words in all {full.shape[1]} dimensions", "in 75")


def trade_off(cells: list[Row]) -> Plot:
    def draw(figure: Figure) -> None:
        figure.set_size_inches(8, 4)
        figure.set_layout_engine("constrained")
        axes = figure.subplots()
        for row in cells:
            x, y, megabytes = row["training_joules"], 100 * row["accuracy"], row["model_bytes"] / 1e6
            label = f"{short(row['cell'], 40)}, {megabytes:.3g} MB"
            dot = axes.scatter(x, y, 40 * megabytes**0.5, alpha=0.6, linewidths=0, label=label)
            axes.vlines(x, 100 * row["low"], 100 * row["high"], dot.get_facecolor(), lw=1)
        axes.set(xscale="log", xlabel=f"training, J ({cells[0]['energy_basis']})", ylabel="accuracy, %")
        axes.margins(0.1)
        for handle in figure.legend(loc="outside right upper").legend_handles:
            handle.set_sizes([40])

    return Plot(draw, (), ())


def main(
    results: Path = RESULTS,
    out: Path = HERE / "figures",
    data: str | None = None,
    regions: Literal["blending", "cartography"] = "blending",
    full: bool = False,
) -> None:
    """Draw the paper's figures.

    Args:
        results: Holds a sweep's folder for each of baselines, merges and the one that --regions names.
        out: Where the images go.
        data: The data set to show, where a sweep has several.
        regions: The sweep behind Fig. 5.
        full: Make Fig. 3 with the full grid's teacher.
    """
    merges = {row["cell"]: row for row in read(results / "merges" / "summary.csv", data)}
    basis = next(iter(merges.values()))["energy_basis"]
    effects = read(results / regions / "effects.csv", data or "qqp")
    figures = {
        "2-data-maps.png": data_maps(read(results / "baselines" / "maps.csv", data)),
        "3-similarities.png": similarities(not full),
        "4-merges.svg": plots.against_cost(merges, "training_joules", f"training, J ({basis})"),
        "5-regions.svg": plots.against_setting([row for row in effects if row["axis"] == "vectors"]),
        "10-trade-off.svg": trade_off(read(results / "baselines" / "summary.csv", data)),
    }
    out.mkdir(parents=True, exist_ok=True)
    for name, plot in figures.items():
        (out / name).write_bytes(plot.render(name.rpartition(".")[2]))


if __name__ == "__main__":
    try:
        tyro.cli(main)
    except InputError as error:
        raise SystemExit(error) from None
