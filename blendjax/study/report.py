"""The files that sum up a study's folder: results, on-skyline counts, plots and tables."""

import json
import re
from collections.abc import Mapping
from dataclasses import replace
from itertools import product
from pathlib import Path

from blendjax.errors import InputError
from blendjax.report.sheets import write_csv
from blendjax.report.skyline import MOST_PANELS, plot
from blendjax.storage import write_whole
from blendjax.study.design import ACCURACIES, SIZES, Design
from blendjax.study.figures import Figures, gather, on_skyline, weigh
from blendjax.study.store import Store
from blendjax.study.tables import tables

_SLOT = re.compile(r"(<!-- table: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)


def report(design: Design, store: Store) -> dict[str, str]:
    """Sum up all of the design's trials that the folder holds, whoever ran them. Returns the tables."""
    with store.lock("report"):
        figures = gather(design, store)
        if not figures.measured:
            return {}
        _write_sheets(figures, store.folder)
        _write_plots(figures, store.folder)
        made = tables(figures)
        text = "\n".join(
            f"## {name.replace('_', ' ').capitalize()}\n\n{table}\n" for name, table in made.items()
        )
        write_whole(store.folder / "tables.md", text)
        return made


def read_page(page: Path) -> str:
    text = page.read_text("utf-8", "replace")
    if not _SLOT.search(text):
        raise InputError(
            f"{page} has no place for a table. Add the lines <!-- table: token_accuracy --> and <!-- end -->."
        )
    return text


def refresh(page: Path, made: Mapping[str, str]) -> None:
    """Replace what lies between each `<!-- table: NAME -->` and the next `<!-- end -->`."""

    def filled(slot: re.Match[str]) -> str:
        if slot[2] not in made:
            raise InputError(f"{page} asks for the table {slot[2]!r}. Choose from: {', '.join(made)}.")
        return f"{slot[1]}\n{made[slot[2]]}\n\n{slot[3]}"

    write_whole(page, _SLOT.sub(filled, read_page(page)))


def _write_sheets(figures: Figures, folder: Path) -> None:
    header = [name for name in figures.measured[0] if name not in ("settings", "key")]
    rows = ([*map(row.get, header), json.dumps(row["settings"])] for row in figures.measured)
    write_csv(folder / "results.csv", [*header, "settings"], rows)
    counts = (
        (scope, size, accuracy, tagger, *tally)
        for (scope, own), size, accuracy in product(figures.scopes.items(), SIZES, ACCURACIES)
        for tagger, tally in on_skyline(own, size, accuracy).items()
    )
    write_csv(
        folder / "counts.csv", ["scope", "size", "accuracy", "tagger", "on_skyline", "treebanks"], counts
    )


def _write_plots(figures: Figures, folder: Path) -> None:
    shown = list(dict.fromkeys(row["treebank"] for row in figures.measured))[:MOST_PANELS]
    rows = [row for row in figures.measured if row["treebank"] in shown]
    panels = [row["treebank"] + ("" if row["comparable"] else " (not comparable)") for row in rows]
    for size in SIZES:
        drawn = plot(replace(weigh(rows, size, "token_accuracy"), groups=panels), 1)
        write_whole(folder / f"skyline-{size.removesuffix('_bytes')}.svg", drawn.render("svg"))
