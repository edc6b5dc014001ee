"""Which strings get a row of the table. Every teacher's pieces are respelled as lower-case WordPiece."""

import json
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain

import numpy as np
from jaxtyping import Int
from tokenizers import decoders, normalizers, pre_tokenizers

from blendjax.embedding.cache import VERSION, Arrays, cached
from blendjax.embedding.sharing import SHARED, shared, text_counts
from blendjax.embedding.teacher import Teacher
from blendjax.runtime.tokens import START, UNKNOWN, Tokenizer

MOST_PIECES = 32_000
MOST_WORDS = 20_000
"""Of a file of word vectors."""

# One unknown character makes WordPiece drop its whole word, as in "great😀".
_EMOJI = [f"##{chr(code)}" for code in chain(range(0x2600, 0x27C0), range(0x1F300, 0x1FB00))]
_VAST = ("", "CJK", "HANGUL", "YI")
"""Scripts, and symbols, with too many characters to keep them all."""


@dataclass(frozen=True)
class Vocabulary:
    """Pieces, the commonest in the language first."""

    pieces: list[str]
    sources: list[tuple[int, ...]]
    """The teacher's ids that spell each piece."""
    strip_accents: bool

    def tokenizer(self, max_length: int) -> Tokenizer:
        return Tokenizer(self.pieces, self.strip_accents, max_length)

    def take(self, rows: Iterable[int]) -> "Vocabulary":
        rows = list(rows)
        return Vocabulary(
            [self.pieces[row] for row in rows], [self.sources[row] for row in rows], self.strip_accents
        )

    def extended(self, pieces: Iterable[str], teacher: Teacher | None = None) -> "Vocabulary":
        """With the pieces that it lacks. Without a teacher to spell them, they have no source."""
        known = set(self.pieces)
        new = [piece for piece in dict.fromkeys(pieces) if piece not in known]
        spelled = teacher.tokenizer.encode_batch_fast(new, add_special_tokens=False) if teacher else []
        sources = [tuple(encoding.ids) for encoding in spelled] or [()] * len(new)
        return Vocabulary(self.pieces + new, self.sources + sources, self.strip_accents)


def words(text: str, strip_accents: bool) -> list[str]:
    """The parts of a text that the tokeniser then spells with pieces."""
    normalizer, splitter = _steps(strip_accents)
    plain = normalizer.normalize_str(unicodedata.normalize("NFKC", text))
    return [word for word, _ in splitter.pre_tokenize_str(plain)]


@cache
def _steps(strip_accents: bool) -> tuple[normalizers.Normalizer, pre_tokenizers.PreTokenizer]:
    return normalizers.BertNormalizer(strip_accents=strip_accents), pre_tokenizers.BertPreTokenizer()


def of_teacher(teacher: Teacher) -> Vocabulary:
    found = cached("vocabularies", [teacher.revision, VERSION], lambda: _respelled(teacher))
    pieces, sources = found["pieces"].tobytes().decode().split("\n"), zip(found["ids"].tolist(), strict=True)
    return Vocabulary(pieces, [(), (), *sources], bool(found["strip_accents"]))


def _respelled(teacher: Teacher) -> Arrays:
    """Where several pieces have one spelling, such as `The` and `the`, the commonest gives the vector."""
    strip_accents = (normalizer := teacher.tokenizer.normalizer) is not None and (
        normalizer.normalize_str("é").strip() == "e"
    )
    sources: dict[str, tuple[int, ...]] = {START: (), UNKNOWN: ()}
    borrowed: dict[str, tuple[int, ...]] = {}
    for index, text, starts_word in _spellings(teacher):
        plain = text.isascii() and text.isalnum()
        parts = [text.lower()] if plain else words(text, strip_accents)
        if len(parts) != 1 or "\ufffd" in text:
            continue
        (word,) = parts
        if len(word) == 1 and len(words(word * 2, strip_accents)) == 2:
            # Punctuation and Chinese characters are always words of their own.
            sources.setdefault(word, (index,))
            continue
        sources.setdefault(word if starts_word else f"##{word}", (index,))
        if len(word) == 1:
            borrowed.setdefault(f"##{word}" if starts_word else word, (index,))
    sources |= {piece: source for piece, source in borrowed.items() if piece not in sources}
    return {
        "pieces": np.frombuffer("\n".join(sources).encode(), np.uint8),
        "ids": np.array(list(chain(*sources.values()))),
        "strip_accents": np.array(strip_accents),
    }


def _spellings(teacher: Teacher) -> list[tuple[int, str, bool]]:
    """Each ordinary piece's id, its text, and whether it starts a word; the commonest first."""
    special = set(teacher.tokenizer.get_added_tokens_decoder())
    model = json.loads(teacher.tokenizer.to_str())["model"]
    if model["type"] == "Unigram":
        ranked = sorted(enumerate(model["vocab"]), key=lambda item: -item[1][1])
        found = [(index, piece.removeprefix("▁"), piece[0] == "▁") for index, (piece, _) in ranked]
    else:
        # Vocabularies that were built by merging list their pieces in the order of the merges.
        pieces = sorted((index, piece) for piece, index in model["vocab"].items())
        if model["type"] == "BPE":
            decode = decoders.ByteLevel().decode
            found = [(index, decode([piece]).removeprefix(" "), piece[0] == "Ġ") for index, piece in pieces]
        else:
            found = [(index, piece.removeprefix("##"), not piece.startswith("##")) for index, piece in pieces]
    return [entry for entry in found if entry[0] not in special]


def for_texts(vocabulary: Vocabulary, texts: Sequence[str], sides: int, teacher: Teacher) -> Vocabulary:
    """At most `MOST_PIECES` of a multilingual vocabulary: those of the texts' scripts and languages."""
    if len(vocabulary.pieces) <= MOST_PIECES:
        return vocabulary
    used, in_script = _usage(vocabulary, texts, sides)
    # Input vectors tell a piece's language: those that lie toward the texts' own pieces move up the ranking.
    ids = np.array([source[0] if source else 0 for source in vocabulary.sources])
    likeness = _likeness(teacher, ids, used / used.sum() - in_script / in_script.sum())
    merit = 4 * likeness / max(likeness.std(), 1e-9) - np.log(np.arange(len(ids)) + 100)
    rows = _ranking(vocabulary, used, in_script, merit)[: min(MOST_PIECES, (used | in_script).sum())]
    return vocabulary.take(np.sort(rows))


def _likeness(teacher: Teacher, ids: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The product of each id's input vector with the weighted sum of them all."""
    direction, likeness = np.zeros(teacher.width, np.float32), np.empty(len(ids), np.float32)
    for places, rows, block in teacher.input_blocks(ids):
        direction += np.bincount(rows, weights[places], len(block)).astype(np.float32) @ block
    for places, rows, block in teacher.input_blocks(ids):
        likeness[places] = (block @ direction)[rows]
    return likeness


def ranking(vocabulary: Vocabulary, texts: Sequence[str], sides: int) -> Int[np.ndarray, " pieces"]:
    """All rows, in the order in which a small model should keep them."""
    return _ranking(vocabulary, *_usage(vocabulary, texts, sides), -np.arange(len(vocabulary.pieces)))


def _ranking(
    vocabulary: Vocabulary, used: np.ndarray, in_script: np.ndarray, merit: np.ndarray
) -> np.ndarray:
    """The letters that spell all other pieces, the pieces in use, then the texts' scripts by merit."""
    ends = (piece.removeprefix("##") for piece in vocabulary.pieces)
    letter = np.array([len(end) == 1 and (end.isascii() or _script(end) not in _VAST) for end in ends])
    tier = np.select([np.arange(len(used)) < 2, letter & in_script, used, in_script], range(4), 4)
    return np.lexsort((-merit, tier))


def _usage(vocabulary: Vocabulary, texts: Sequence[str], sides: int) -> tuple[np.ndarray, np.ndarray]:
    """Which pieces several texts have, and which are written in one of the texts' scripts."""
    tokens = vocabulary.tokenizer(2000)(texts)
    ids, counts = text_counts(tokens, tokens.ids, sides)
    used = np.isin(np.arange(len(vocabulary.pieces)), [0, 1, *ids[counts >= SHARED]])
    letters = Counter("".join(text[:200] for text in texts[:: 1 + len(texts) // 5000]))
    scripts = Counter[str]()
    for letter, count in letters.items():
        scripts[_script(letter)] += count
    wanted = {"", "LATIN"} | {script for script, count in scripts.items() if count > 0.002 * letters.total()}
    return used, np.array([_script(piece[-1]) in wanted for piece in vocabulary.pieces])


@cache
def _script(letter: str) -> str:
    """The first word of a letter's Unicode name; empty for digits, punctuation and symbols."""
    return unicodedata.name(letter, "").partition(" ")[0] if unicodedata.category(letter)[0] in "LM" else ""


def unknown_letters(vocabulary: Vocabulary, texts: Sequence[str], sides: int) -> list[str]:
    """Pieces for the characters that several texts have and the teacher lacks, then for emoji."""
    common = shared(["" if text.isascii() else text.lower() for text in texts], sides)
    letters = "".join(words(" ".join(common), vocabulary.strip_accents))
    return [*letters, *(f"##{letter}" for letter in letters), *_EMOJI]
