"""A study's trials, with their files read and checked before any training."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from importlib.metadata import version

from blendjax.baselines.taggers.interface import Corpus
from blendjax.data.conllu import Sentence, read_sentences, stream_any
from blendjax.data.treebank import check_tagged, check_trainable, collect
from blendjax.embedding.cache import digest
from blendjax.embedding.static import load_vectors
from blendjax.errors import InputError
from blendjax.storage import expanded
from blendjax.study.design import Design, Files, System, chosen
from blendjax.study.methods import METHODS

_DEV_EVERY = 10


@dataclass(frozen=True)
class Trial:
    """One tagger on one treebank: the unit that is run, stored and resumed."""

    tagger: str
    treebank: str
    system: System
    corpus: Corpus
    test: list[Sentence]
    key: str
    """A hash of its settings and of the contents of its files."""


def plan(
    design: Design,
    taggers: Sequence[str] = (),
    treebanks: Sequence[str] = (),
    static: str | None = None,
    unlabelled: str | None = None,
) -> list[Trial]:
    """Treebank by treebank. `static` and `unlabelled` take the place of each treebank's own."""
    systems, trials = chosen(design.taggers, taggers, "tagger"), []
    vectors = cache(lambda source: load_vectors(source).digest)
    for treebank, files in chosen(design.treebanks, treebanks, "treebank").items():
        due = {name: system for name, system in systems.items() if treebanks or treebank in system.treebanks}
        if not due:
            continue
        files = replace(files, static=static or files.static, unlabelled=unlabelled or files.unlabelled)
        whole, test = _read(treebank, files, design.seed)
        splits = digest(
            [[(each.words, each.tags) for each in part] for part in (whole.train, whole.dev, test)]
        )
        for name, system in due.items():
            entry = METHODS[system.method]
            corpus = replace(
                whole,
                static=whole.static if entry.static else None,
                unlabelled=whole.unlabelled if entry.unlabelled else (),
            )
            given = [system.method, sorted(system.settings.items()), design.seed, version("blendjax")]
            key = digest([given, splits, corpus.static and vectors(corpus.static), corpus.unlabelled])
            trials.append(Trial(name, treebank, system, corpus, test, key))
    return trials


def _read(name: str, files: Files, seed: int) -> tuple[Corpus, list[Sentence]]:
    paths = {
        part: expanded(path.replace("{treebank}", name))
        for part, path in vars(files).items()
        if path and isinstance(path, str)
    }
    train, test = read_sentences(paths["train"]), read_sentences(paths["test"])
    if files.dev:
        dev = read_sentences(paths["dev"])
    elif len(train) < _DEV_EVERY:
        raise InputError(f"{paths['train']} has too few sentences to set some aside. Give {name} a dev file.")
    else:
        dev = train[_DEV_EVERY - 1 :: _DEV_EVERY]
        del train[_DEV_EVERY - 1 :: _DEV_EVERY]
    check_trainable(learned := collect(train, paths["train"]))
    check_tagged(collect(dev, paths.get("dev", paths["train"])), learned.classes)
    check_tagged(collect(test, paths["test"]), learned.classes)
    more = stream_any(paths["unlabelled"], learned.classes, whole=True) if files.unlabelled else ()
    return Corpus(train, dev, seed, paths.get("static"), tuple(each.words for each in more)), test
