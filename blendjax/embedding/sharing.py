"""What several of the user's texts have in common. Nothing else of them may enter a model."""

from collections.abc import Callable, Hashable, Iterable, Sequence

import numpy as np
from jaxtyping import Int

from blendjax.runtime.tokens import Tokens

SHARED = 2
"""A word, character or n-gram of the user's texts enters a model only if this many distinct texts have it."""


def text_counts(
    tokens: Tokens, keys: Int[np.ndarray, " tokens"], sides: int = 1
) -> tuple[np.ndarray, np.ndarray]:
    """The distinct keys, sorted, and how many texts have each. `tokens` run side after side.

    Equal texts count once, and so do the two texts of a pair.
    """
    spans = zip(tokens.offsets[:-1].tolist(), tokens.offsets[1:].tolist(), strict=True)
    texts = _numbered(tokens.ids[start:end].tobytes() for start, end in spans)
    return _counts(keys, tokens.owners, texts, sides)


def _numbered(items: Iterable[Hashable]) -> np.ndarray:
    first: dict[Hashable, int] = {}
    return np.array([first.setdefault(item, len(first)) for item in items], np.int64)


def _counts(
    keys: np.ndarray, owners: np.ndarray, texts: np.ndarray, sides: int
) -> tuple[np.ndarray, np.ndarray]:
    """`owners` gives each key's text, and `texts` a number that equal texts share."""
    size, counts = max(len(texts), 1), []
    rows = [_numbered(zip(*np.split(texts, sides), strict=True))] if sides > 1 else []
    for units in (texts, *rows):
        # Asked for counts, `unique` sorts; otherwise it hashes, which is far slower on millions of numbers.
        pairs, _ = np.unique(
            keys.astype(np.int64) * size + units.take(owners, mode="wrap"), return_counts=True
        )
        distinct, count = np.unique(pairs // size, return_counts=True)
        counts.append(count)
    return distinct, np.min(counts, axis=0)


def counter(
    parts: Sequence[Sequence[str]], sides: int = 1
) -> Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]:
    """`text_counts` for texts given as their words or letters, with a key for each of those."""
    owners = np.arange(len(parts)).repeat(list(map(len, parts)))
    # Texts that differ only in punctuation are one text.
    texts = _numbered(tuple(filter(str.isalnum, text)) or tuple(text) for text in parts)
    return lambda keys: _counts(keys, owners, texts, sides)


def shared(parts: Sequence[Sequence[str]], sides: int) -> list[str]:
    """Of each text's words or letters, those that several texts have; the commonest first."""
    names = sorted({name for text in parts for name in text})
    number = {name: index for index, name in enumerate(names)}
    keys = np.array([number[name] for text in parts for name in text], np.int64)
    distinct, counts = counter(parts, sides)(keys)
    return [names[distinct[place]] for place in np.argsort(-counts, kind="stable") if counts[place] >= SHARED]
