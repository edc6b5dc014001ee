"""`blendjax sweep`: a grid of runs, with one table of results and a report."""

import logging
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import tyro

from blendjax.cli.flags import Switch, parse
from blendjax.errors import InputError
from blendjax.runs.folder import default_name
from blendjax.sweeps import executors
from blendjax.sweeps.grid import read_sweep

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Arguments:
    """Train every cell of a grid on the same draws and seeds. The same command resumes it."""

    file: Annotated[Path, tyro.conf.Positional, tyro.conf.arg(metavar="FILE")]
    """A sweep file in TOML; see docs/sweeps.md."""
    out: Path | None = None
    """The sweep's folder. Without it, one under runs/ that is named after the file."""
    reduced: Switch = False
    """Run the smaller grid in the file's [reduced] tables."""
    workers: int = 1
    """Processes on this machine. More of them help where many networks must be compiled."""
    scheduler: Annotated[str | None, tyro.conf.arg(metavar="ADDRESS")] = None
    """Run on the workers of this Dask scheduler."""
    overwrite: Switch = False
    """Drop the folder's trials that are not part of this sweep, and replace its tables and report."""


def main(argv: list[str]) -> None:
    arguments = parse(Arguments, "sweep", argv)
    if arguments.workers < 1:
        raise InputError(f"--workers is {arguments.workers}. Choose 1 or more.")
    if arguments.scheduler and arguments.workers > 1:
        raise InputError(
            "--workers starts processes here and --scheduler uses a cluster's. Pass one of them."
        )
    sweep = read_sweep(arguments.file, arguments.reduced)
    out = arguments.out or Path(f"{default_name(arguments.file.name)}{'-reduced' * arguments.reduced}")
    where = (
        executors.cluster(arguments.scheduler) if arguments.scheduler else executors.local(arguments.workers)
    )

    from blendjax.sweeps.run import run

    try:
        ending = run(sweep, out, where, arguments.overwrite)
    except KeyboardInterrupt:
        log.warning("Stopped. The same command resumes the sweep.")
        raise
    print(ending.text)
    if ending.failed:
        log.warning("%s of the trials failed. The same command tries them again.", ending.failed)
        sys.exit(1)
