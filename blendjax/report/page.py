"""The report as one HTML file that needs no network and runs no script."""

import base64
from collections.abc import Mapping

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

from blendjax.analysis import cartography
from blendjax.analysis.evaluation import commonest_mistakes
from blendjax.analysis.findings import Findings
from blendjax.data.output import printable
from blendjax.report import words
from blendjax.report.drawing import Plot
from blendjax.report.plots import MOST_POINTS
from blendjax.report.sheets import Sheet

ROWS_SHOWN = 10
LONGEST_TEXT = 300


def templates(*packages: str) -> Environment:
    """The report's templates and filters, with the templates of further packages."""
    loader = ChoiceLoader([PackageLoader(name) for name in (*packages, "blendjax.report")])
    found = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    named = (words.percent, words.points, words.span, words.figure, words.size, words.counted)
    found.filters |= {each.__name__: each for each in named}
    found.filters |= {"text": _text, "svg": _svg, "score": "{:.3f}".format, "count": "{:,}".format}
    return found


def render(name: str, found: Findings, plots: Mapping[str, Plot], suspects: Sheet, to_label: Sheet) -> str:
    return (
        templates()
        .get_template("report.html")
        .render(
            name=name,
            found=found,
            words=words,
            cartography=cartography,
            most_points=MOST_POINTS,
            images=plots,
            mistakes=commonest_mistakes(found.first_seed, 6),
            suspects=_first_rows(suspects),
            to_label=_first_rows(to_label),
        )
    )


def _first_rows(sheet: Sheet) -> list[dict[str, object]]:
    rows = zip(*(column[:ROWS_SHOWN] for column in sheet.values()), strict=True)
    return [dict(zip(sheet, row, strict=True)) for row in rows]


def _svg(plot: Plot) -> str:
    return "data:image/svg+xml;base64," + base64.b64encode(plot.render("svg")).decode()


def _text(value: object, length: int = LONGEST_TEXT) -> str:
    text = str(value)
    return printable(" ".join(text[:length].split())) + "…" * (len(text) > length)
