"""What the Flax taggers have in common: from a network's class to `train` and `load`."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass
from itertools import chain
from pathlib import Path
from typing import Any

import jax
import numpy as np
from flax import nnx
from jaxtyping import Array, Int

from blendjax.baselines.taggers.interface import Corpus, Tag, Words, annotated, parted
from blendjax.baselines.taggers.neural import optimising, pretrained
from blendjax.baselines.taggers.neural.batches import (
    ROWS,
    TAGGING_TIME,
    TRAINING_TIME,
    Batch,
    Sentences,
    Speller,
    Vectors,
)
from blendjax.baselines.taggers.neural.lexicon import UNKNOWN, Lexicon
from blendjax.dropout import Key

Frozen = Callable[[Sequence[Words]], Vectors]
"""Gives a vector for each word of the sentences, in order."""


@dataclass(frozen=True)
class Settings:
    updates: int = 1200
    """Of about 600 words each."""
    epochs: int = 5
    """A treebank so large that `updates` would give fewer passes gets more updates."""
    rate: float = 0.008
    dropout: float = 0.3
    word_dropout: float = 1.0
    """A word seen n times is taken for unknown with probability word_dropout / (word_dropout + n)."""
    word_width: int = 64
    character_width: int = 32
    character_units: int = 64
    units: int = 100


class Network(nnx.Module):
    """Made from `(lexicon, the width of the frozen vectors, settings, random)`."""

    def loss(self, batch: Batch, key: Key) -> Array:
        raise NotImplementedError

    def decode(self, batch: Batch) -> Int[Array, "time rows"]:
        raise NotImplementedError

    def gradient(self, batch: Batch, key: Key) -> Any:
        return jax.grad(type(self).loss)(self, batch, key)


@dataclass(frozen=True)
class Recipe:
    network: Callable[[Lexicon, int, Any, np.random.Generator], Network]
    settings: Callable[..., Settings]
    inputs: Callable[[Lexicon, Any, Path], tuple[list[Speller], list[Frozen]]]
    """How words are presented to the network, given the settings and the model's folder."""
    prepare: Callable[[Corpus, Lexicon, Any, Path], None] | None = None
    """Writes into the folder whatever `inputs` reads there."""

    def train(self, corpus: Corpus, folder: Path, settings: Settings) -> None:
        sentences = annotated(corpus.train)
        words, tags = parted(sentences)
        lexicon, random = Lexicon.of(sentences, corpus.text), np.random.default_rng(corpus.seed)
        if corpus.static:
            pretrained.keep(corpus.static, folder)
        if self.prepare:
            self.prepare(corpus, lexicon, settings, folder)
        spellers, frozen = self._inputs(lexicon, settings, folder, bool(corpus.static))
        vectors = frozen(words)
        numbers = np.array([lexicon.tags.index(tag) for tag in chain.from_iterable(tags)])
        network = self.network(lexicon, vectors.shape[1], settings, random)
        batches = _shuffled(Sentences(words, lexicon, spellers, vectors, numbers), settings, random)
        updates = max(settings.updates, settings.epochs * len(numbers) // (ROWS * TRAINING_TIME))
        gradient = type(network).gradient
        network = optimising.optimise(network, gradient, batches, updates, settings.rate, corpus.seed)
        optimising.save(network, folder / "network")
        record: dict[str, Any] = {"lexicon": asdict(lexicon), "settings": asdict(settings)}
        record |= {"width": vectors.shape[1], "static": bool(corpus.static)}
        (folder / "tagger.json").write_text(json.dumps(record, ensure_ascii=False), "utf-8")

    def load(self, folder: Path) -> Tag:
        record = json.loads((folder / "tagger.json").read_text("utf-8"))
        lexicon, settings = Lexicon(**record["lexicon"]), self.settings(**record["settings"])
        spellers, frozen = self._inputs(lexicon, settings, folder, record["static"])
        network = self.network(lexicon, record["width"], settings, np.random.default_rng(0))
        network = optimising.restore(network, folder / "network")
        decode = jax.jit(type(network).decode)

        def tag(sentences: Sequence[Words]) -> list[list[str]]:
            if not sentences:
                return []
            numbers = np.zeros(sum(map(len, sentences)), int)
            for batch, index in Sentences(sentences, lexicon, spellers, frozen(sentences)).batches(
                TAGGING_TIME
            ):
                numbers[index[batch.mask]] = np.asarray(decode(network, batch))[batch.mask]
            tags = iter(numbers.tolist())
            return [[lexicon.tags[next(tags)] for _ in words] for words in sentences]

        return tag

    def _inputs(
        self, lexicon: Lexicon, settings: Settings, folder: Path, static: bool
    ) -> tuple[list[Speller], Frozen]:
        spellers, sources = self.inputs(lexicon, settings, folder)
        sources = [*sources, pretrained.Static(folder)] if static else sources

        def frozen(sentences: Sequence[Words]) -> Vectors:
            nothing = np.zeros((sum(map(len, sentences)), 0), np.float32)
            return np.hstack([nothing, *(source(sentences) for source in sources)])

        return spellers, frozen


def _shuffled(sentences: Sentences, settings: Settings, random: np.random.Generator) -> Iterator[Batch]:
    """Batches without end, in which some rare words pass for unknown."""
    counts = np.array(sentences.lexicon.word_counts)
    while True:
        for batch, _ in sentences.batches(TRAINING_TIME, random):
            draws = random.random(batch.words.shape) * (settings.word_dropout + counts[batch.words])
            batch.words[draws < settings.word_dropout] = UNKNOWN
            yield batch
