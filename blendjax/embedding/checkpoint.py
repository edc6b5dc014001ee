"""A BERT-family model's published files, read without JAX: its sizes, its weights and its tokeniser."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from tokenizers import Tokenizer

from blendjax.embedding import hub
from blendjax.errors import InputError

MODEL_TYPES = ("bert", "distilbert", "roberta", "xlm-roberta")

_CONFIG_RENAMES = {
    "dim": "hidden_size",
    "n_layers": "num_hidden_layers",
    "n_heads": "num_attention_heads",
    "activation": "hidden_act",
    "dropout": "hidden_dropout_prob",
    "attention_dropout": "attention_probs_dropout_prob",
}
_WEIGHT_RENAMES = {
    r"^(bert|distilbert|roberta)\.": "",
    r"\.gamma$": ".weight",
    r"\.beta$": ".bias",
    r"^embeddings\.word_embeddings\.weight": "words",
    r"^embeddings\.position_embeddings\.weight": "positions",
    r"^embeddings\.token_type_embeddings\.weight": "types",
    r"^embeddings\.LayerNorm": "norm",
    r"^(encoder|transformer)\.layer\.": "",
    r"attention\.(self\.query|q_lin)": "query",
    r"attention\.(self\.key|k_lin)": "key",
    r"attention\.(self\.value|v_lin)": "value",
    r"attention\.(output\.dense|out_lin)": "mix",
    r"attention\.output\.LayerNorm|sa_layer_norm": "attention_norm",
    r"intermediate\.dense|ffn\.lin1": "expand",
    r"output\.dense|ffn\.lin2": "contract",
    r"output\.LayerNorm|output_layer_norm": "output_norm",
}
_TOKENIZER_FILES = ("tokenizer_config.json", "vocab.txt", "vocab.json", "merges.txt")
_BLOCK_ROWS = 4096


@dataclass(frozen=True)
class Architecture:
    width: int
    layers: int
    heads: int
    epsilon: float
    first_position: int
    """RoBERTa numbers positions from one past its padding id."""
    max_length: int
    has_types: bool
    dropout: float
    attention_dropout: float


def read_architecture(name: str) -> Architecture:
    path = hub.fetch(name, "config.json")
    try:
        config = {
            _CONFIG_RENAMES.get(key, key): value for key, value in json.loads(path.read_bytes()).items()
        }
        kind = config["model_type"]
        supported = {
            "model_type": MODEL_TYPES,
            "hidden_act": ("gelu",),
            "position_embedding_type": ("absolute",),
        }
        for setting, values in supported.items():
            if config.get(setting, values[0]) not in values:
                raise InputError(
                    f"{name} has the {setting} {config[setting]!r}, which blendjax cannot run. "
                    f"Choose a teacher with one of: {', '.join(values)}."
                )
        first_position = config.get("pad_token_id", 1) + 1 if "roberta" in kind else 0
        return Architecture(
            width=config["hidden_size"],
            layers=config["num_hidden_layers"],
            heads=config["num_attention_heads"],
            epsilon=config.get("layer_norm_eps", 1e-12),
            first_position=first_position,
            max_length=config["max_position_embeddings"] - first_position,
            has_types=kind != "distilbert",
            dropout=config.get("hidden_dropout_prob", 0.1),
            attention_dropout=config.get("attention_probs_dropout_prob", 0.1),
        )
    except json.JSONDecodeError as error:
        raise InputError(f"{path}, line {error.lineno}: {error.msg}. Download or save it again.") from None
    except KeyError as error:
        raise InputError(f"{path} does not give {error}. Add it, or choose another teacher.") from None


class Weights:
    """A safetensors file under our names, such as `words` and `3.query.bias`. Each is read when asked for."""

    def __init__(self, name: str) -> None:
        import ml_dtypes  # noqa: F401  (It teaches NumPy the bfloat16 that some files hold.)

        self._path = hub.fetch(name, "model.safetensors")
        self._keys = _renamed(self._open().keys())

    def __getitem__(self, name: str) -> np.ndarray:
        return self._open().get_tensor(self._key(name)).astype(np.float32, copy=False)

    def rows(self, name: str) -> int:
        return self._open().get_slice(self._key(name)).get_shape()[0]

    def blocks(self, name: str) -> Iterator[tuple[slice, np.ndarray]]:
        """A matrix's rows, a few MB at a time."""
        count = self.rows(name)
        for start in range(0, count, _BLOCK_ROWS):
            rows = slice(start, min(start + _BLOCK_ROWS, count))
            yield rows, self._open().get_slice(self._key(name))[rows].astype(np.float32, copy=False)

    def _open(self) -> Any:
        """Anew for each read: the file is mapped, and what was read stays in memory while it is open."""
        try:
            return safe_open(self._path, framework="numpy")
        except SafetensorError as error:
            raise InputError(f"{self._path} is damaged ({error}). Delete it and download it again.") from None

    def _key(self, name: str) -> str:
        if name not in self._keys:
            raise InputError(
                f"{self._path} has no weights for {name!r}, so it does not match its config.json. "
                "Download or save the model again."
            )
        return self._keys[name]


def _renamed(keys: Iterable[str]) -> dict[str, str]:
    names = {}
    for key in keys:
        name = key
        for pattern, replacement in _WEIGHT_RENAMES.items():
            name = re.sub(pattern, replacement, name)
        names[name] = key
    return names


def read_tokenizer(name: str) -> Tokenizer:
    """The model's tokeniser, with padding and truncation off."""
    if path := hub.find(name, "tokenizer.json"):
        try:
            tokenizer = Tokenizer.from_buffer(path.read_bytes())
        except ValueError as error:
            raise InputError(f"{path} is damaged ({error}). Delete it and download it again.") from None
    else:
        found = {file for file in _TOKENIZER_FILES if hub.find(name, file)}
        if "vocab.txt" not in found and not found >= {"vocab.json", "merges.txt"}:
            raise InputError(f"{name} has no tokenizer.json or vocab.txt. Save its tokeniser beside it.")
        from transformers import AutoTokenizer

        folder = hub.fetch(name, "config.json").parent
        tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False).backend_tokenizer
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer
