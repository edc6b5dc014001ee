"""A plot with its numbers, and the look that all plots share."""

import io
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

from blendjax.data.output import printable
from blendjax.report.sheets import write_csv
from blendjax.storage import write_whole

BLUE, AMBER, RED, GREY, INK = "#2563b0", "#d9930d", "#c2412d", "#8b95a3", "#27303c"

_STYLE = {
    "font.size": 10,
    "text.color": INK,
    "axes.labelcolor": INK,
    "axes.edgecolor": "#c5ccd6",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#eceff3",
    "xtick.color": "#5b6675",
    "ytick.color": "#5b6675",
    "xtick.major.size": 0,
    "ytick.major.size": 0,
    "legend.frameon": False,
    "legend.fontsize": 9,
    "figure.figsize": (5, 3.4),
    "figure.subplot.left": 0.14,
    "figure.subplot.right": 0.96,
    "figure.subplot.bottom": 0.14,
    "figure.subplot.top": 0.9,
    "savefig.dpi": 110,
    "svg.fonttype": "none",  # The viewer then draws the text, in any script that it has a font for.
    "svg.hashsalt": "blendjax",
    "pdf.fonttype": 42,
}
_NO_DATE = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}


@dataclass(frozen=True)
class Plot:
    draw: Callable[[Figure], None]
    header: Sequence[str]
    rows: Sequence[Sequence[object]]
    """The numbers that it shows."""

    def render(self, kind: str) -> bytes:
        """The plot as "svg", "pdf" or "png"."""
        image = io.BytesIO()
        with matplotlib.rc_context(), warnings.catch_warnings():
            matplotlib.rcdefaults()
            matplotlib.rcParams.update(_STYLE)  # type: ignore[arg-type]
            # A name in a script that the bundled font lacks is still whole in the SVG and in the numbers.
            warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not support")
            self._figure.savefig(image, format=kind, metadata=_NO_DATE.get(kind))
        return image.getvalue()

    @cached_property
    def _figure(self) -> Figure:
        self.draw(figure := Figure())
        return figure

    def save(self, path: Path, numbers: Path) -> None:
        write_whole(path, self.render(path.suffix[1:].lower()))
        write_csv(numbers, self.header, self.rows)


def short(name: str, length: int = 18) -> str:
    """A user's text, fit for an axis: Matplotlib reads what is between dollar signs as a formula."""
    name = printable(name).replace("\ufffe", "").replace("\uffff", "")  # XML allows neither.
    return (name if len(name) <= length else name[: length - 1] + "…").replace("$", r"\$")
