"""`blendjax skyline`: the rows of a table of results that no other row beats."""

import logging
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Literal

import tyro

from blendjax.cli.flags import Switch, parse
from blendjax.errors import InputError

# Both `--minimize a b` and `--minimize a --minimize b`; a plain tuple would keep only `b` of the second.
Columns = Annotated[tyro.conf.UseAppendAction[list[list[str]]], tyro.conf.arg(metavar="COLUMN [COLUMN ...]")]


@dataclass(frozen=True)
class Arguments:
    """Write, as CSV, the rows that no other row matches in every chosen column and beats in one."""

    sources: Annotated[list[Path], tyro.conf.Positional, tyro.conf.arg(metavar="SOURCE [SOURCE ...]")]
    """Tables of results, or run folders."""
    minimize: Columns = field(default_factory=list)
    """Columns where less is better."""
    maximize: Columns = field(default_factory=list)
    """Columns where more is better."""
    by: Columns = field(default_factory=list)
    """Columns that form groups, such as language. Each group has its own skyline."""
    budget: Annotated[Columns, tyro.conf.arg(metavar="COLUMN=LIMIT [...]")] = field(default_factory=list)
    """Write only the best row within these limits, such as model_bytes=2MB or accuracy=0.9."""
    counts: Switch = False
    """With --by: list each system, and in how many groups no other beats it."""
    name: str | None = None
    """Column that names the systems."""
    plot: Path | None = None
    """An .svg, .pdf or .png file to draw in. Its numbers go beside it, with .csv added."""
    decimal: Annotated[Literal[".", ","] | None, tyro.conf.arg(metavar="MARK")] = None
    """A point or a comma: the decimal mark, for values such as 1,200 that could be read both ways."""
    encoding: str | None = None
    """Encoding of the tables, such as utf-8 or cp1250."""
    separator: str | None = None
    """The character between columns, or 'tab'."""
    sheet: str | None = None
    """Sheet of an xlsx workbook: a name, or a number from 1."""


def main(argv: list[str]) -> None:
    arguments = parse(Arguments, "skyline", argv)
    minimize, maximize, by, budget = (
        [word for words in flag for word in words]
        for flag in (arguments.minimize, arguments.maximize, arguments.by, arguments.budget)
    )
    if not arguments.sources:
        raise InputError("Name a table of results or some run folders, before the flags.")
    if arguments.plot and arguments.plot.suffix.lower() not in (".svg", ".pdf", ".png"):
        raise InputError(f"--plot cannot write {arguments.plot}. End its name with .svg, .pdf or .png.")

    from blendjax.analysis import results, tradeoff
    from blendjax.data.options import Reading
    from blendjax.data.output import CsvWriter, printable

    reading = Reading(
        encoding=arguments.encoding, separator=arguments.separator, sheet=arguments.sheet, header="yes"
    )
    table = results.read(arguments.sources, [*minimize, *maximize, *by], reading)
    weighed = tradeoff.weigh(
        table, minimize, maximize, by=by, budget=budget, name=arguments.name, decimal=arguments.decimal
    )
    if arguments.plot:
        from blendjax.report.skyline import plot

        plot(weighed, len(minimize)).save(arguments.plot, Path(f"{arguments.plot}.csv"))

    writer = CsvWriter(sys.stdout)
    if arguments.counts:
        writer.writerows([("name", "groups"), *weighed.counts.items()])
    else:
        writer.writerows([table.header, *map(table.row, weighed.chosen.nonzero()[0].tolist())])

    for note in tradeoff.notes(table, weighed):
        logging.getLogger(__name__).info(printable(note))
