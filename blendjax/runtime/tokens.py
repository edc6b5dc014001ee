"""Texts to token ids: the one path that training and prediction share."""

import json
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple
from unicodedata import is_normalized, normalize

import model2vec_rs
import numpy as np

if TYPE_CHECKING:
    from jaxtyping import Bool, Int

START, UNKNOWN = "qxq", "[UNK]"
"""Pieces 0 and 1. Every text is read after the word `START`: no text is empty, and in a batch laid end to end
it also marks the end of the text before. Words that cannot be spelled with the pieces are left out."""
_PREFIX = f"{START} "


class Tokens(NamedTuple):
    """A batch of texts laid end to end."""

    ids: "Int[np.ndarray, ' tokens']"
    offsets: "Int[np.ndarray, ' texts+1']"

    @property
    def lengths(self) -> "Int[np.ndarray, ' texts']":
        return self.offsets[1:] - self.offsets[:-1]

    @property
    def positions(self) -> "Int[np.ndarray, ' tokens']":
        return np.arange(len(self.ids)) - self.offsets[:-1].repeat(self.lengths)

    @property
    def owners(self) -> "Int[np.ndarray, ' tokens']":
        """The text that each token belongs to."""
        return np.arange(len(self.offsets) - 1).repeat(self.lengths)

    def take(self, rows: "Int[np.ndarray, ' rows']") -> "Tokens":
        lengths = self.lengths[rows]
        offsets = np.append(0, lengths.cumsum())
        return Tokens(
            self.ids[np.arange(offsets[-1]) + (self.offsets[rows] - offsets[:-1]).repeat(lengths)], offsets
        )

    def padded(
        self, rows: "Int[np.ndarray, ' rows']", limit: int
    ) -> "tuple[Int[np.ndarray, 'rows time'], Bool[np.ndarray, 'rows time']]":
        """The first `limit` ids of some texts, padded with 0, and which of them are real."""
        starts = self.offsets[rows]
        lengths = self.offsets[rows + 1] - starts
        steps = np.arange(min(limit, lengths.max(initial=1)))
        mask = steps < lengths[:, None]
        return self.ids.take(starts[:, None] + steps, mode="clip") * mask, mask


def first_rows(sides: Sequence[Tokens], count: int) -> Tokens:
    """The texts of the first rows, side after side."""
    ids = np.concatenate([side.ids[: side.offsets[count]] for side in sides])
    return Tokens(ids, np.append(0, np.concatenate([side.lengths[:count] for side in sides]).cumsum()))


def _nfkc(text: str) -> str:
    """In two steps: Python composes slowly, and NFC first checks whether there is anything to compose."""
    return normalize("NFC", normalize("NFKD", text))


class Tokenizer:
    """NFKC, lower case, then WordPiece. It reads the first `max_length` characters of each text."""

    def __init__(self, pieces: Sequence[str], strip_accents: bool, max_length: int) -> None:
        self.pieces, self.strip_accents, self.max_length = pieces, strip_accents, max_length

    def __call__(self, texts: Iterable[str]) -> Tokens:
        limit = self.max_length
        cut = [_PREFIX + text[:limit] for text in texts]
        marked = [text if is_normalized("NFKC", text) else _nfkc(text) for text in cut]
        try:
            ids, offsets = self._core.tokenize(marked)
        except TypeError:  # A lone surrogate, which UTF-8 cannot hold.
            ids, offsets = self._core.tokenize([text.encode(errors="ignore").decode() for text in marked])
        # Every lookup would otherwise convert them again.
        return Tokens(ids.astype(np.intp), offsets)

    def to_json(self) -> str:
        """The steps after NFKC, in the JSON format of the `tokenizers` library."""
        description = {
            "version": "1.0",
            "added_tokens": [],
            "normalizer": {
                "type": "BertNormalizer",
                "clean_text": True,
                "handle_chinese_chars": True,
                "strip_accents": self.strip_accents,
                "lowercase": True,
            },
            "pre_tokenizer": {"type": "BertPreTokenizer"},
            "model": {
                "type": "WordPiece",
                "unk_token": UNKNOWN,
                "continuing_subword_prefix": "##",
                # Thai and Japanese put no spaces between words.
                "max_input_chars_per_word": 400,
                "vocab": dict(zip(self.pieces, range(len(self.pieces)), strict=True)),
            },
        }
        return json.dumps(description)

    @cached_property
    def _core(self) -> model2vec_rs.Tokenizer:
        return model2vec_rs.Tokenizer.from_str(self.to_json())
