"""A pretrained transformer, as a source of vectors for pieces, texts and tokens in context."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from jaxtyping import Float, Int
from tokenizers import Encoding, Tokenizer
from tqdm import tqdm

from blendjax.embedding import hub
from blendjax.embedding.checkpoint import Architecture, Weights, read_architecture, read_tokenizer
from blendjax.embedding.names import Layers
from blendjax.errors import InputError

if TYPE_CHECKING:
    from blendjax.embedding.frozen import FrozenEncoder

_PIECE_ROW = 24
_TEXT_ROW = 64
_TEXTS_AT_ONCE = 8192


class Teacher:
    """The model of a hub name or folder. Each of its files is read, or downloaded, when first needed."""

    def __init__(self, name: str) -> None:
        self.name = name

    @cached_property
    def revision(self) -> str:
        return hub.revision(self.name)

    @cached_property
    def tokenizer(self) -> Tokenizer:
        return read_tokenizer(self.name)

    @property
    def width(self) -> int:
        return self._architecture.width

    def input_embeddings(
        self, ids: Sequence[int] | Int[np.ndarray, " n"] | None = None
    ) -> Float[np.ndarray, "n width"]:
        """Of these pieces, or else of all the tokeniser's."""
        ids = np.arange(self.tokenizer.get_vocab_size()) if ids is None else np.asarray(ids, int)
        vectors = np.empty((len(ids), self.width), np.float32)
        for places, rows, block in self.input_blocks(ids):
            vectors[places] = block[rows]
        return vectors

    def input_blocks(
        self, ids: Int[np.ndarray, " n"]
    ) -> Iterator[tuple[np.ndarray, np.ndarray, Float[np.ndarray, "rows width"]]]:
        """Some places in `ids`, their rows in a block of the input vectors, and that block.

        A multilingual teacher's vectors take up to a gigabyte, so they are never held together.
        """
        if ids.min(initial=0) < 0:
            raise InputError(f"{self.name} has no piece {ids.min()}. Its ids count from 0.")
        self._check_pieces(ids.max(initial=0) + 1)
        for rows, block in self._weights.blocks("words"):
            places = np.flatnonzero((ids >= rows.start) & (ids < rows.stop))
            yield places, ids[places] - rows.start, block

    def encode_pieces(
        self, ids: Sequence[int] | Int[np.ndarray, " n"], layers: Layers
    ) -> Float[np.ndarray, "n width"]:
        """Each piece alone between the special tokens.

        `last` is the mean of the last layer over the three positions; `max` is the maximum, at the piece's
        own position, over the embedding layer and all hidden layers.
        """
        first, last = self.tokenizer.encode("").ids
        states = self._encoder.states([(first, piece, last) for piece in ids], layers, _PIECE_ROW)
        vectors = np.empty((len(ids), self.width), np.float32)
        with self._bar(len(ids), "piece") as bar:
            for index, three in states:
                vectors[index] = three[1] if layers == "max" else three.mean(axis=0)
                bar.update()
        return vectors

    def encode_texts(self, texts: Sequence[str], max_length: int = 128) -> Float[np.ndarray, "n width"]:
        """The mean of the last layer over each text's tokens. An e5 model gets its prefix `query: `."""
        prefix = "query: " if "e5" in re.split(r"[-_.]", Path(self.name).name.lower()) else ""
        vectors = np.empty((len(texts), self.width), np.float32)
        for index, _, states in self.token_states([prefix + text for text in texts], "last", max_length):
            vectors[index] = states.mean(axis=0)
        return vectors

    def token_states(
        self, texts: Sequence[str], layers: Layers, max_length: int = 128
    ) -> Iterator[tuple[int, Encoding, Float[np.ndarray, "tokens width"]]]:
        """Each text's index, tokens and states, special tokens included. Texts come in no set order."""
        with self._bar(len(texts), "text") as bar:
            for start in range(0, len(texts), _TEXTS_AT_ONCE):
                encodings = self._tokenize(texts[start : start + _TEXTS_AT_ONCE], max_length)
                sequences = [encoding.ids for encoding in encodings]
                for index, states in self._encoder.states(sequences, layers, _TEXT_ROW):
                    yield start + index, encodings[index], states
                    bar.update()

    def _tokenize(self, texts: Sequence[str], max_length: int) -> list[Encoding]:
        self.tokenizer.enable_truncation(min(max_length, self._architecture.max_length))
        try:
            return self.tokenizer.encode_batch(list(texts))
        finally:
            self.tokenizer.no_truncation()

    def _bar(self, total: int, unit: str) -> tqdm:
        # `disable=None` shows the bar only on a terminal.
        return tqdm(desc=Path(self.name).name, total=total, unit=unit, leave=False, disable=None)

    @cached_property
    def _architecture(self) -> Architecture:
        return read_architecture(self.name)

    @cached_property
    def _weights(self) -> Weights:
        _ = self._architecture  # A model that cannot be run is refused before its weights are downloaded.
        return Weights(self.name)

    def _check_pieces(self, needed: int) -> None:
        if (rows := self._weights.rows("words")) < needed:
            raise InputError(
                f"{self.name} has {self.tokenizer.get_vocab_size():,} pieces in its tokeniser but vectors "
                f"for {rows:,}. Save the model with its own tokeniser."
            )

    @cached_property
    def _encoder(self) -> "FrozenEncoder":
        from blendjax.embedding.frozen import FrozenEncoder

        self._check_pieces(self.tokenizer.get_vocab_size())
        return FrozenEncoder(self._architecture, self._weights)
