"""`blendjax inspect`: what was read from a file, before any training."""

import json
import logging
from dataclasses import dataclass, field

from blendjax.cli.flags import File, Switch, parse
from blendjax.config import Task
from blendjax.data.examples import Examples
from blendjax.data.options import Reading, is_conllu
from blendjax.errors import InputError


@dataclass(frozen=True)
class Arguments:
    """Show how a file is read: its columns, classes, lengths, skipped rows and duplicates."""

    file: File
    """A table, a folder per class, CoNLL-U, or the name of a data set."""
    test: str | None = None
    """A test file to check against it, for shared texts and unseen labels."""
    task: Task = "classify"
    """tag reads two columns of word and tag. A .conllu FILE implies it."""
    json: Switch = False
    """Write JSON."""
    reading: Reading = field(default_factory=Reading)


def main(argv: list[str]) -> None:
    arguments = parse(Arguments, "inspect", argv)

    from blendjax.data.reader import read
    from blendjax.data.summary import describe, of_treebanks, summarise
    from blendjax.data.treebank import read_treebank

    if arguments.task == "tag" or is_conllu(arguments.file):
        files = filter(None, (arguments.file, arguments.test))
        summary = of_treebanks(*(read_treebank(file, arguments.reading.encoding) for file in files))
        return print(json.dumps(summary, indent=2) if arguments.json else describe(summary))
    train, test = read(arguments.file, arguments.reading), None
    if arguments.test is not None:
        known = train.examples
        test = read(arguments.test, arguments.reading, like=known.layout, classes=known.classes, split="test")
    summary = summarise(train, test, _coverage(train.examples))
    print(json.dumps(summary, indent=2) if arguments.json else describe(summary))


def _coverage(examples: Examples) -> dict[str, float] | None:
    from blendjax.embedding.coverage import coverage

    try:
        return coverage([*examples.texts, *(examples.pairs or ())])
    except InputError as error:
        logging.getLogger(__name__).warning("Vocabulary coverage is left out. %s", error)
        return None
