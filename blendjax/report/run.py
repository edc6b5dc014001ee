"""Write everything that a run reports."""

import json
import tempfile
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Literal

from blendjax.analysis import scorecard
from blendjax.analysis.cartography import data_map
from blendjax.analysis.evaluation import answers
from blendjax.analysis.findings import assess
from blendjax.analysis.record import Record
from blendjax.data.splits import fingerprints
from blendjax.report import board, page, sheets, terminal
from blendjax.report.plots import of_run
from blendjax.storage import write_whole


def write(
    record: Record, folder: Path, plots: Literal["svg", "pdf"] | None = None, shown: Path | None = None
) -> str:
    """Write the report's files into `folder`, and return the summary for the terminal.

    `report.json` comes last, so a folder that has it has them all. `shown` is where the files will end up.
    """
    folder.mkdir(parents=True, exist_ok=True)
    shown = shown or folder
    name, multilabel = shown.resolve().name, record.train.multilabel
    right = answers(record.scored, record.classes, multilabel)
    mapped = data_map(record.dynamics, record.train.truth(record.classes), record.out_of_fold, multilabel)
    held_out = record.scored_on in ("held-out", "cross-validation")
    card = scorecard.score(record.scored, right, record.probabilities, fingerprints(record.train), held_out)
    found = assess(record, right, mapped, int(card.trained_on.sum()))
    drawn = of_run(found, mapped, record.curves)

    suspects, to_label = sheets.suspects(record, mapped), sheets.to_label(record)
    lists = {
        file: rows for file, rows in (("cartography.csv", suspects), ("label-next.csv", to_label)) if rows
    }
    for file, rows in lists.items():
        sheets.write_sheet(folder / file, rows)
    card.save(folder)
    images = {key: plot.render("png") for key, plot in drawn.items() if key in ("confusion", "data-map")}
    _write_folder(folder / "tensorboard", lambda draft: board.write(draft, name, record, found, images))
    if plots:
        (folder / "plots").mkdir(exist_ok=True)
        for key, plot in drawn.items():
            plot.save(folder / "plots" / f"{key}.{plots}", folder / "plots" / f"{key}.csv")
    write_whole(folder / "report.html", page.render(name, found, drawn, suspects, to_label))
    write_whole(folder / "report.json", json.dumps(asdict(found), indent=1, default=str) + "\n")
    return terminal.summary(found, shown, private=["report.html", *lists])


def _write_folder(path: Path, fill: Callable[[Path], None]) -> None:
    """Build a folder out of sight, then put it in place of any that an interrupted run left."""
    with tempfile.TemporaryDirectory(prefix=".", dir=path.parent) as scratch:
        fill(Path(scratch, "new"))
        if path.exists():
            path.rename(Path(scratch, "old"))
        Path(scratch, "new").rename(path)
