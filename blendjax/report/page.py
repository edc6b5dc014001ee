"""The report as one HTML file that needs no network and runs no script."""

import base64
from collections.abc import Mapping, Sequence

from jinja2 import Environment, PackageLoader, StrictUndefined

from blendjax.analysis import cartography
from blendjax.analysis.evaluation import commonest_mistakes
from blendjax.analysis.findings import Findings
from blendjax.data.output import printable
from blendjax.report import words
from blendjax.report.drawing import Plot
from blendjax.report.plots import MOST_POINTS
from blendjax.report.sheets import Row

ROWS_SHOWN = 10
LONGEST_TEXT = 300


def render(
    name: str, found: Findings, plots: Mapping[str, Plot], suspects: Sequence[Row], to_label: Sequence[Row]
) -> str:
    templates = Environment(
        loader=PackageLoader("blendjax.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {
        each.__name__: each for each in (words.percent, words.points, words.span, words.figure, words.size)
    }
    templates.filters |= {"text": _text, "score": "{:.3f}".format, "count": "{:,}".format}
    return templates.get_template("report.html").render(
        name=name,
        found=found,
        words=words,
        cartography=cartography,
        most_points=MOST_POINTS,
        images={key: base64.b64encode(plot.render("svg")).decode() for key, plot in plots.items()},
        mistakes=commonest_mistakes(found.first_seed, 6),
        suspects=suspects[:ROWS_SHOWN],
        to_label=to_label[:ROWS_SHOWN],
    )


def _text(value: object, length: int = LONGEST_TEXT) -> str:
    text = str(value)
    return printable(" ".join(text[:length].split())) + "…" * (len(text) > length)
