"""`blendjax export`: a model as files that run without blendjax."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import tyro

from blendjax.cli.flags import Source, Switch, parse


@dataclass(frozen=True)
class Arguments:
    """Write a model as model.onnx, tokenizer.json and labels.json, and for a tagger features.json."""

    model: Source
    """A run folder, a model file or a hub id."""
    onnx: Annotated[Path, tyro.conf.arg(metavar="DIR")]
    """The folder to write."""
    overwrite: Switch = False
    """Write into a folder that is not empty. Only those files are replaced."""


def main(argv: list[str]) -> None:
    arguments = parse(Arguments, "export", argv)

    from blendjax.export.folder import export
    from blendjax.runtime.model import load

    difference = export(load(arguments.model), arguments.onnx, arguments.overwrite)
    print(f"Wrote {arguments.onnx}. In the parity check, probabilities differed by at most {difference:.1g}.")
