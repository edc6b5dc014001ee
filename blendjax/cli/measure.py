"""`blendjax measure`: the memory, size, speed and energy of prediction."""

import json
import os
import shlex
import sys
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Annotated

import tyro

from blendjax.analysis.settings import EnergySettings
from blendjax.cli.flags import Switch, parse
from blendjax.data.options import Reading
from blendjax.errors import InputError


@dataclass(frozen=True)
class Arguments:
    """Measure prediction in a process of its own: MODEL on FILE, or any tool's --command and --files."""

    model: Annotated[str | None, tyro.conf.Positional, tyro.conf.arg(metavar="MODEL")] = None
    """A run folder, a model file or a hub id."""
    file: Annotated[str | None, tyro.conf.Positional, tyro.conf.arg(metavar="FILE")] = None
    """Texts to predict."""
    command: str | None = None
    """Another tool's prediction command, in quotes. It is split into words, and run without a shell."""
    files: tuple[Path, ...] = ()
    """That tool's model files or folders, embeddings included."""
    rows: int | None = None
    """How many rows that command predicts, for its throughput."""
    json: Switch = False
    """Write JSON."""
    energy: EnergySettings = field(default_factory=EnergySettings)
    reading: Reading = field(default_factory=Reading)

    def __post_init__(self) -> None:
        ours = self.model and self.file and not (self.command or self.files or self.rows)
        theirs = (self.command or "").strip() and self.files and not self.model
        if not (ours or theirs):
            raise InputError(
                "Give either MODEL FILE, as in `blendjax measure runs/reviews test.csv`, "
                "or both --command and --files for another tool."
            )
        if self.file == "-":
            raise InputError("measure reads FILE twice, so it cannot take standard input. Name a file.")
        if self.rows is not None and self.rows < 1:
            raise InputError(f"--rows is {self.rows}. Give the number of rows that the command predicts.")


def main(argv: list[str]) -> None:
    arguments = parse(Arguments, "measure", argv)

    import blendjax
    from blendjax.analysis.size import measure, throughput
    from blendjax.data.conllu import in_batches, stream_any
    from blendjax.data.stream import stream
    from blendjax.report import terminal
    from blendjax.runtime.file import locate
    from blendjax.runtime.tagger import TaggerModel

    speed, unit = None, "row"
    if arguments.model and arguments.file:
        path = locate(arguments.model)
        model = blendjax.load(path)
        if isinstance(model, TaggerModel):
            sentences = in_batches(stream_any(arguments.file, model.classes_, arguments.reading.encoding))
            words = ([sentence.words for sentence in batch] for batch in sentences)
            (rows, speed), unit = throughput(model.logits, words), "word"
        else:
            with stream(arguments.file, arguments.reading, like=model.layout, pairs=model.paired) as batches:
                rows, speed = throughput(model.predict_proba, (batch.inputs for batch in batches))
        command = [sys.executable, "-m", "blendjax", "predict", str(path), arguments.file]
        cost = measure([*command, *_flags(arguments.reading)], [path], rows, arguments.energy)
    else:
        cost = measure(_words(arguments.command or ""), arguments.files, arguments.rows, arguments.energy)
    result = asdict(cost) | {"words_per_second" if unit == "word" else "texts_per_second": speed}
    print(json.dumps(result, indent=2) if arguments.json else terminal.cost(cost, speed, unit))


def _flags(reading: Reading) -> list[str]:
    """The reader's flags as they were typed, for the prediction process."""
    words = []
    for name, value in asdict(reading).items():
        if value != getattr(Reading, name):
            words += [f"--{name.replace('_', '-')}", *(value if isinstance(value, tuple) else [value])]
    return words


def _words(command: str) -> list[str]:
    try:
        return shlex.split(command.replace("\\", "\\\\") if os.name == "nt" else command)
    except ValueError as error:
        raise InputError(f"--command cannot be split into words: {error}. Check its quotes.") from error
