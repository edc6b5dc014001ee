"""`blendjax study`: many taggers on the same treebanks, weighed by size against accuracy."""

import logging
import sys
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Annotated

import tyro

from blendjax.cli.flags import Switch, parse
from blendjax.errors import InputError
from blendjax.runs.folder import default_name

Names = Annotated[tyro.conf.UseAppendAction[list[list[str]]], tyro.conf.arg(metavar="NAME [NAME ...]")]

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Arguments:
    """Train and measure each tagger on each treebank, in processes of its own. The same command resumes."""

    file: Annotated[Path, tyro.conf.Positional, tyro.conf.arg(metavar="FILE")]
    """A study file in TOML; see docs/taggers.md."""
    out: Path | None = None
    """The study's folder. Without it, one under runs/ that is named after the file."""
    taggers: Names = field(default_factory=list)
    """Run only these taggers of the file."""
    treebanks: Names = field(default_factory=list)
    """Run on these treebanks of the file, whichever it lists for a tagger."""
    static: Annotated[str | None, tyro.conf.arg(metavar="FILE")] = None
    """Pretrained vectors for the neural taggers. {treebank} in the path stands for each treebank's name."""
    unlabelled: Annotated[str | None, tyro.conf.arg(metavar="FILE")] = None
    """Further text, a sentence to a line or in CoNLL-U. {treebank} works here too."""
    overwrite: Switch = False
    """Run the chosen trials again, even those that the folder has."""
    report_only: Switch = False
    """Train nothing; write the tables and plots of what the folder has."""
    page: Path | None = None
    """A Markdown file whose tables, between <!-- table: NAME --> and <!-- end -->, are written again."""


def main(argv: list[str]) -> None:
    arguments = parse(Arguments, "study", argv)

    from blendjax.study.design import read_design
    from blendjax.study.plan import plan
    from blendjax.study.report import read_page, refresh, report
    from blendjax.study.run import run
    from blendjax.study.store import Store

    design, store = read_design(arguments.file), Store(arguments.out or default_name(arguments.file.name))
    if arguments.page:
        read_page(arguments.page)
    failed = []
    if not arguments.report_only:
        taggers, treebanks = list(chain(*arguments.taggers)), list(chain(*arguments.treebanks))
        trials = plan(design, taggers, treebanks, arguments.static, arguments.unlabelled)
        try:
            failed = run(trials, store, arguments.overwrite)
        except KeyboardInterrupt:
            log.warning("Stopped. The same command resumes the study.")
            raise
    if tables := report(design, store):
        if arguments.page:
            refresh(arguments.page, tables)
        print("Token accuracy in per cent, with any published figure in brackets; – was not run.\n")
        print(f"{tables['token_accuracy']}\n\nResults, counts and plots are in {store.folder}.")
    elif arguments.report_only:
        raise InputError(f"{store.folder} has no results of this study. Drop --report-only, or check --out.")
    if failed:
        log.warning("Failed: %s. The same command tries them again.", ", ".join(failed))
        sys.exit(1)
