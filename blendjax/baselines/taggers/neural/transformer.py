"""The lower layers of a pretrained transformer, as a frozen input."""

import json
import re
from collections.abc import Sequence
from itertools import chain
from pathlib import Path

import numpy as np
from safetensors import safe_open
from safetensors.numpy import save_file

from blendjax.baselines.taggers.interface import Words
from blendjax.baselines.taggers.neural.batches import Vectors
from blendjax.embedding import hub
from blendjax.embedding.checkpoint import read_architecture, read_tokenizer
from blendjax.embedding.teacher import Teacher
from blendjax.embedding.words import in_context
from blendjax.errors import InputError


def keep(name: str, layers: int, folder: Path) -> None:
    """Write a model of the first `layers` layers in float16, with the whole vocabulary."""
    if layers > (depth := read_architecture(name).layers):
        raise InputError(f"layers is {layers}, but {name} has {depth}. Choose fewer.")
    folder.mkdir()
    config = json.loads(hub.fetch(name, "config.json").read_bytes())
    config |= {key: layers for key in ("num_hidden_layers", "n_layers") if key in config}
    (folder / "config.json").write_text(json.dumps(config))
    read_tokenizer(name).save(str(folder / "tokenizer.json"), pretty=False)
    needed = re.compile(rf"\bembeddings\.|\.layer\.({'|'.join(map(str, range(layers)))})\.")
    with safe_open(hub.fetch(name, "model.safetensors"), framework="numpy") as file:
        weights = {key: file.get_tensor(key).astype(np.float16) for key in filter(needed.search, file.keys())}
    save_file(weights, folder / "model.safetensors")


class Transformer:
    def __init__(self, folder: Path) -> None:
        self._teacher, self._limit = Teacher(str(folder)), read_architecture(str(folder)).max_length

    def __call__(self, sentences: Sequence[Words]) -> Vectors:
        """Each word as the mean of its pieces' states in the last layer that was kept."""
        parts = list(chain.from_iterable(map(self._fitting, sentences)))
        return in_context(self._teacher, parts, self._limit)

    def _fitting(self, words: Words) -> list[Words]:
        """The sentence, halved until the model has positions for each part."""
        if len(words) == 1 or len(self._teacher.tokenizer.encode(" ".join(words))) <= self._limit:
            return [words]
        return [*self._fitting(words[: len(words) // 2]), *self._fitting(words[len(words) // 2 :])]
