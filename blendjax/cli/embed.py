"""`blendjax embed`: the blended table as word vectors."""

import logging
from dataclasses import dataclass, field
from pathlib import Path

from blendjax.cli.flags import Switch, parse
from blendjax.config import Blend
from blendjax.data.options import Reading
from blendjax.errors import InputError


@dataclass(frozen=True)
class Arguments:
    """Write the vectors that a model would use as a .vec file. An entry with ## continues a word."""

    out: Path
    """The file to write."""
    corpus: str | None = None
    """A file of your texts. It sets the language, adds its words, and is what --context corpus reads."""
    overwrite: Switch = False
    """Replace --out if it exists."""
    blend: Blend = field(default_factory=Blend)
    reading: Reading = field(default_factory=Reading)

    def __post_init__(self) -> None:
        if self.blend.context == "corpus" and self.corpus is None:
            raise InputError("--context corpus needs texts. Name a file of them with --corpus.")
        if self.blend.postprocess == "best":
            raise InputError(
                "--postprocess best needs labels to validate on. Name a chain, such as ppa_pca_ppa."
            )


def main(argv: list[str]) -> None:
    arguments = parse(Arguments, "embed", argv)

    from blendjax.data.reader import read
    from blendjax.storage import check_target

    blend, texts, per_row = arguments.blend, [], 1
    check_target(arguments.out, arguments.overwrite, [blend.static, blend.sent2vec, arguments.corpus])
    if arguments.corpus:
        examples = read(arguments.corpus, arguments.reading, labelled=False).examples
        texts, per_row = [*examples.texts, *(examples.pairs or ())], 1 + bool(examples.pairs)

    from blendjax.embedding import table
    from blendjax.embedding.static import write_vec

    blend, notes = table.settle(blend, texts)
    made = table.build(blend, texts, per_row)
    known = (made.vectors != 0).sum(axis=1) > 0
    write_vec(arguments.out, made.vocabulary.take(known.nonzero()[0].tolist()).pieces, made.vectors[known])
    for note in (
        *notes,
        *made.notes,
        f"Wrote {known.sum():,} vectors of width {blend.dim} to {arguments.out}.",
    ):
        logging.getLogger(__name__).info(note)
