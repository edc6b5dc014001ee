"""`blendjax train`: a model, and the report on it."""

import argparse
import logging
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

import tyro

from blendjax.cli.flags import Switch, parse
from blendjax.config import Config
from blendjax.data.options import is_conllu
from blendjax.data.toml_files import read_toml
from blendjax.errors import InputError
from blendjax.recipes import configure
from blendjax.runs import folder as folders

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Arguments(Config):
    """Train a classifier or a tagger, and report how far it can be trusted.

    Most runs need only FILE, and perhaps --test, --unlabelled and --out.
    """

    file: Annotated[str | None, tyro.conf.Positional, tyro.conf.arg(metavar="FILE")] = None
    """A table, a folder per class, CoNLL-U, or sst2, cola, qnli, qqp or snli. Without it, an example."""
    out: Path | None = None
    """The run's folder. Without it, a new one under runs/."""
    config: Path | None = None
    """Take the settings from an earlier run's config.toml. Flags override them."""
    resume: Switch = False
    """Finish a run that was cut short: the one in --out, or else the newest under runs/."""
    overwrite: Switch = False
    """Replace the run in --out, once the new one has finished."""
    plots: Literal["svg", "pdf"] | None = None
    """Also save each plot of the report as a file, with its numbers."""


def main(argv: list[str]) -> None:
    if len(argv) > 1 and all(Path(word).is_file() for word in argv[:2]):
        raise InputError(f"train takes one FILE. To score the model on {argv[1]}, put --test before it.")
    # These flags choose the defaults of all the others, so they are read first.
    early = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    for name in ("--config", "--recipe", "--task"):
        early.add_argument(name, nargs="?")
    first = early.parse_known_args(argv)[0]
    settings = read_toml(Path(first.config)) if first.config else {}
    chosen = {name: value for name in ("recipe", "task") if (value := getattr(first, name))}
    arguments = _parse(settings | chosen, argv)
    if is_conllu(arguments.file or "") and not first.task:
        arguments = _parse({"task": "tag"} | settings | chosen, argv)
    out = arguments.out
    if arguments.resume:
        out = out or folders.newest_unfinished(folders.default_name(arguments.file))
        if out and (saved := folders.working(out) / folders.CONFIG).exists():
            arguments = _parse(read_toml(saved) | settings, argv)
        elif configure(arguments.flat()) == Config() and not (out and out.exists()):
            raise InputError(f"There is no run to resume at {out or 'runs/example'}. Name one with --out.")
        else:
            log.info("There are no checkpoints to resume from, so the run starts from the beginning.")

    from blendjax.runs.run import run

    try:
        print(run(configure(arguments.flat()), out, arguments.overwrite, arguments.resume, arguments.plots))
    except KeyboardInterrupt:
        log.warning("Stopped. Add --resume to the same command to finish the run.")
        raise


def _parse(settings: dict[str, Any], argv: list[str]) -> Arguments:
    return parse(Arguments, "train", argv, default=Arguments(**vars(configure(settings))))
