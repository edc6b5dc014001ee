"""What a tagger sees of a word: features of its spelling, with case and marks, and its pieces."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from itertools import accumulate, chain, count, repeat
from typing import TYPE_CHECKING

import numpy as np

from blendjax.runtime.tokens import Tokenizer

if TYPE_CHECKING:
    from jaxtyping import Int

AFFIXES = {f"suffix{n}": slice(-n, None) for n in range(1, 6)} | {f"prefix{n}": slice(n) for n in range(1, 5)}
SLOTS = 5
"""A word's first four pieces, then its ending."""
LONGEST_WORD = 100
"""Characters that are read of a word."""
LONGEST_ENDING = 12

_STEPS = np.arange(1, SLOTS)[:, None]
_RUNS = re.compile(r"(.)(?=\1\1)")
"""All but two of a run."""


class _Shapes(dict[int, str]):
    """A table for `str.translate` that fills as characters are met."""

    def __missing__(self, code: int) -> str:
        category = unicodedata.category(chr(code))
        other = {"L": "c", "M": "m", "N": "0"}.get(category[0], chr(code))
        return self.setdefault(code, {"Lu": "X", "Lt": "X", "Ll": "x"}.get(category, other))


_SHAPES = _Shapes()


def spellings(words: Sequence[str]) -> dict[str, list[str]]:
    """Each feature's value for each word. The shape of `Mr.` is `Xx.`, and of `1990s` it is `00x`."""
    # One string, so that each step is one call.
    text = unicodedata.normalize(
        "NFC", "".join([word[:LONGEST_WORD].replace("\n", " ") + "\n" for word in words])
    )
    texts = {"form": text, "lower": text.lower(), "shape": _RUNS.sub("", text.translate(_SHAPES))}
    values = {name: each.split("\n")[:-1] for name, each in texts.items()}
    return values | {name: [word[part] for word in values["lower"]] for name, part in AFFIXES.items()}


class Speller:
    """Numbers the known values of all features from 1, in their order. Any other value is 0."""

    def __init__(self, known: Mapping[str, Sequence[str]], tokenizer: Tokenizer) -> None:
        self.known, self.tokenizer = known, tokenizer
        starts = accumulate(map(len, known.values()), initial=1)
        self.numbers = {
            name: dict(zip(values, count(start)))
            for (name, values), start in zip(known.items(), starts, strict=False)
        }
        self.endings = {piece[2:]: row for row, piece in enumerate(tokenizer.pieces) if piece[:2] == "##"}
        self.endings |= {
            piece: row
            for row, piece in enumerate(tokenizer.pieces)
            if len(piece) > 3 and piece[0] not in "#["
        }

    def __call__(
        self, words: Sequence[str]
    ) -> "tuple[Int[np.ndarray, 'features words'], Int[np.ndarray, 'slots words']]":
        """The numbers of the words' features, and of their pieces; 0 where a word has no such piece."""
        values, tokens = spellings(words), self.tokenizer(words)
        numbers = (map(known.get, values[name], repeat(0)) for name, known in self.numbers.items())
        features = np.fromiter(chain.from_iterable(numbers), np.int32, len(self.numbers) * len(words))
        ends, pieces = tokens.offsets[1:], np.empty((SLOTS, len(words)), np.int32)
        first = tokens.offsets[:-1] + _STEPS
        pieces[:-1], pieces[-1] = tokens.ids.take(first, mode="clip") * (first < ends), tokens.ids[ends - 1]
        lower, (several,) = values["lower"], pieces[1].nonzero()
        pieces[-1, several] = [
            self._ending(lower[row]) or last
            for row, last in zip(several.tolist(), pieces[-1, several].tolist(), strict=True)
        ]
        return features.reshape(len(self.numbers), -1), pieces

    def _ending(self, word: str) -> int:
        """The longest piece that ends it. In a compound that is the head, which WordPiece often cuts up."""
        end, endings = word[-LONGEST_ENDING:], self.endings
        while end and end not in endings:
            end = end[1:]
        return endings.get(end, 0)
