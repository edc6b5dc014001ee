"""The blended table: one vector for each piece of a vocabulary."""

import logging
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace

import numpy as np
from jaxtyping import Float

from blendjax.config import Blend
from blendjax.embedding import coverage, sharing, sides, vocabulary
from blendjax.embedding.cache import VERSION, Arrays, cached, digest
from blendjax.embedding.merges import merge, side_widths
from blendjax.embedding.reduce import pca, postprocess
from blendjax.embedding.sides import Side
from blendjax.embedding.spectral import reduce_contextual
from blendjax.embedding.standard import standardise
from blendjax.embedding.static import Vectors, load_vectors, vector_width
from blendjax.embedding.teacher import Teacher
from blendjax.embedding.vocabulary import Vocabulary
from blendjax.errors import InputError

CONTEXTUAL_WEIGHT = 0.7
"""Of each teacher's output against the static side, in the `pca` merge."""

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Table:
    vocabulary: Vocabulary
    vectors: Float[np.ndarray, "pieces dim"]
    """Centred, with a mean square of 1. A piece that neither side knows has zeros."""
    notes: tuple[str, ...] = ()


def settle(blend: Blend, texts: Sequence[str]) -> tuple[Blend, list[str]]:
    """Choose the teachers and the width where they are open, and check them. No weights are downloaded."""
    notes: list[str] = []
    static_width = None if blend.static is None else vector_width(blend.static)
    if static_width and blend.merge != "pca" and blend.dim:
        _check_width(blend, side_widths(blend.merge, blend.dim)[0], static_width, blend.static)
    if not blend.teacher:
        english = coverage.ENGLISH if blend.merge == "pca" else coverage.ENGLISH[:1]
        teacher, notes = coverage.by_language(texts, english, coverage.MULTILINGUAL)
        blend = replace(blend, teacher=teacher)
    widths = [Teacher(name).width for name in blend.teacher]
    static_width = static_width or widths[0]
    if blend.merge == "pca":
        dim = blend.dim or min(384, static_width + sum(widths))
        _check_width(blend, dim, static_width + sum(widths), "the two sides together")
    else:
        dim = blend.dim or min(75, static_width, sum(widths))
        needed = side_widths(blend.merge, dim)
        _check_width(blend, needed[0], static_width, blend.static or blend.teacher[0])
        _check_width(blend, needed[1], sum(widths), " and ".join(blend.teacher))
    return replace(blend, dim=dim), notes


def _check_width(blend: Blend, needed: int, width: int, source: str | None) -> None:
    if needed > width:
        raise InputError(
            f"--dim {blend.dim} with --merge {blend.merge} needs vectors of width {needed}, "
            f"but those of {source} have {width}. Choose a lower --dim."
        )


def build(blend: Blend, texts: Sequence[str], per_row: int = 1) -> Table:
    """The table of a settled blend. `texts` choose some of the pieces, and are the corpus if need be.

    With two texts `per_row`, all the first texts come before all the second.
    """
    teachers = [Teacher(name) for name in blend.teacher]
    for other in teachers[1:]:
        if other.tokenizer.get_vocab() != teachers[0].tokenizer.get_vocab():
            raise InputError(
                f"{other.name} and {teachers[0].name} have different vocabularies. Name one --teacher."
            )
    files = {name: load_vectors(name) for name in (blend.static, blend.sent2vec) if name}
    pieces = vocabulary.for_texts(vocabulary.of_teacher(teachers[0]), texts, per_row, teachers[0])
    spellings = {name: _spelling(vectors, pieces.strip_accents) for name, vectors in files.items()}
    if blend.static:
        frequent = list(spellings[blend.static])[: vocabulary.MOST_WORDS]
        shared = sharing.shared([vocabulary.words(text, pieces.strip_accents) for text in texts], per_row)
        pieces = pieces.extended([*frequent, *(word for word in shared if len(word) < 40)], teachers[0])

    def from_file(name: str) -> Side:
        return sides.of_file(pieces, files[name], spellings[name])

    def compute() -> Arrays:
        log.info("Making the table from %s. It is cached for later runs.", " and ".join(blend.teacher))
        static = from_file(blend.static) if blend.static else sides.of_inputs(pieces, teachers[0])
        contextual = [
            sides.in_corpus(pieces, teacher, blend.layers, texts, per_row, blend.spectrum == "sentence_dft")
            if blend.context == "corpus"
            else sides.alone(pieces, teacher, blend.layers)
            for teacher in teachers
            if blend.merge != "static"
        ]
        return _blended(blend, static, contextual, from_file(blend.sent2vec) if blend.sent2vec else None)

    key = asdict(blend) | {
        "teacher": [teacher.revision for teacher in teachers],
        "static": blend.static and files[blend.static].digest,
        "sent2vec": blend.sent2vec and files[blend.sent2vec].digest,
        "pieces": digest(pieces.pieces),
        "corpus": blend.context == "corpus" and [digest(texts), per_row],
        "version": VERSION,
    }
    arrays = cached("tables", key, compute)
    pieces = pieces.extended(vocabulary.unknown_letters(pieces, texts, per_row))
    vectors = np.pad(arrays["vectors"], ((0, len(pieces.pieces) - len(arrays["vectors"])), (0, 0)))
    kept = int(arrays["kept"]) if blend.spectrum in ("dft", "dct", "highpass") else 0
    return Table(pieces, vectors, (f"The spectral filter kept {kept} frequencies.",) if kept else ())


def _spelling(vectors: Vectors, strip_accents: bool) -> dict[str, int]:
    """The row of each word as the tokeniser would see it. The first, so the commonest, form wins."""
    rows: dict[str, int] = {}
    for row, word in enumerate(vectors.words):
        parts = [word.lower()] if word.isascii() and word.isalnum() else vocabulary.words(word, strip_accents)
        if len(parts) == 1:
            rows.setdefault(parts[0], row)
    return rows


def _blended(blend: Blend, static: Side, contextual: list[Side], sent2vec: Side | None) -> Arrays:
    assert blend.dim and blend.postprocess != "best"
    if not static.present.any():
        raise InputError(f"{blend.static} has no words that the tokeniser can use. Choose other vectors.")
    seen = contextual[0].present if contextual else np.zeros_like(static.present)
    blocks = [standardise(side.vectors[seen]) for side in contextual if seen.any()]
    s, c, kept = (
        static.vectors[static.present],
        np.hstack([np.empty((seen.sum(), 0), np.float32), *blocks]),
        0,
    )
    if blend.merge != "pca":
        static_width, contextual_width = side_widths(blend.merge, blend.dim)
        s = postprocess(s, blend.postprocess, static_width)
        if contextual_width and blocks:
            spectrum = "none" if blend.spectrum == "sentence_dft" else blend.spectrum
            c, kept = reduce_contextual(
                c, contextual_width, spectrum, blend.select, highpass_width=blend.highpass_width
            )
        else:
            c = np.zeros((len(c), contextual_width), np.float32)
    left = sides.scattered(standardise(s), static.present)
    right = sides.scattered(standardise(c) if c.size else c, seen)
    random = np.random.default_rng(0)
    left, right = (
        sides.filled(left, right, blend.missing, random),
        sides.filled(right, left, blend.missing, random),
    )

    known = static.present | seen
    s, c = left.vectors[known], right.vectors[known]
    if blend.merge == "pca":
        merged = standardise(
            pca(np.hstack([s, CONTEXTUAL_WEIGHT * c]), min(blend.dim, s.shape[1] + c.shape[1]))
        )
    else:
        merged = merge(blend.merge, s, c, alpha=blend.alpha, angle=blend.angle, shift=blend.shift)
    vectors = sides.scattered(merged, known).vectors
    if blend.missing in ("static", "sent2vec") and contextual:
        stand_in = sent2vec or static
        vectors = _with_stand_ins(vectors, stand_in, stand_in.present & ~seen, blend)
    return {"vectors": vectors, "kept": np.array(kept)}


def _with_stand_ins(vectors: np.ndarray, side: Side, rows: np.ndarray, blend: Blend) -> np.ndarray:
    """`rows` of the table replaced by the side's own vectors, narrowed as a static side is."""
    assert blend.postprocess != "best"
    width = min(vectors.shape[1], side.vectors.shape[1])
    if rows.any():
        narrowed = standardise(postprocess(side.vectors[side.present], blend.postprocess, width))
        own = sides.scattered(narrowed, side.present).vectors
        vectors[rows] = np.pad(own[rows], ((0, 0), (0, vectors.shape[1] - width)))
    return vectors
