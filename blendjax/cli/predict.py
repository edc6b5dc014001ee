"""`blendjax predict`: labels for new texts."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Literal, TextIO

import tyro

from blendjax.cli.flags import File, Source, Switch, parse
from blendjax.data.options import Reading
from blendjax.errors import InputError
from blendjax.runtime.wanted import Wanted
from blendjax.storage import atomic, check_target


@dataclass(frozen=True)
class Arguments:
    """Label texts. Each input row is written again, in order, with its prediction and confidence.

    A tagger writes its input again with only the tags changed, and raw text as CoNLL-U.
    """

    model: Source
    """A run folder, a model file or a hub id."""
    file: File = "-"
    """A table, CoNLL-U, or one text a line. - is standard input."""
    out: Path | None = None
    """Write to this file, whole or not at all, instead of standard output."""
    overwrite: Switch = False
    """Replace --out if it exists."""
    format: Literal["csv", "jsonl"] | None = None
    """Without it, JSON Lines if --out ends in .jsonl, and else CSV."""
    wanted: Annotated[Wanted, tyro.conf.FlagCreatePairsOff] = field(default_factory=Wanted)
    reading: Reading = field(default_factory=Reading)


def main(argv: list[str]) -> None:
    # The parser would take a fifth of the time of a short prediction.
    plain = len(argv) == 2 and not any(word.startswith("-") and word != "-" for word in argv)
    arguments = Arguments(argv[0], argv[1]) if plain else parse(Arguments, "predict", argv)

    from blendjax.runtime import labelling
    from blendjax.runtime.file import locate
    from blendjax.runtime.model import Model, load

    path, out, reading = locate(arguments.model), arguments.out, arguments.reading
    if out:
        if out.suffix.lower() in (".xlsx", ".xlsm", ".xls", ".ods", ".parquet", ".pq", ".gz", ".zip"):
            raise InputError(
                f"predict cannot write {out.suffix} files. End --out with .csv, .jsonl or .conllu."
            )
        check_target(out, arguments.overwrite, [path, arguments.file])
    as_csv = (arguments.format or ("jsonl" if out and out.suffix.lower() == ".jsonl" else "csv")) == "csv"
    with _output(out) as file:
        if isinstance(model := load(path), Model):
            labelling.label(model, arguments.file, reading, file, arguments.wanted, as_csv)
        elif (
            arguments.format or arguments.wanted != Wanted() or reading != Reading(encoding=reading.encoding)
        ):
            raise InputError(
                "A tagger takes only --out, --overwrite and --encoding. Leave the other flags out."
            )
        else:
            labelling.tag(model, arguments.file, reading.encoding, file)


@contextmanager
def _output(out: Path | None) -> Iterator[TextIO]:
    if out is None:
        yield sys.stdout
        return
    with (
        atomic(out) as draft,
        draft.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file,
    ):
        yield file
