"""A classifier's parts, and how a model file's arrays hold them."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from blendjax.data.examples import Layout
from blendjax.runtime.file import Contents
from blendjax.runtime.pooled import Bigrams, PooledPath, Reader
from blendjax.runtime.quantise import dequantise, quantise
from blendjax.runtime.stack import StackPath
from blendjax.runtime.tokens import Tokenizer


@dataclass(frozen=True)
class Parts:
    classes: list[Any]
    multilabel: bool
    paired: bool
    layout: Layout
    tokenizer: Tokenizer
    max_tokens: int
    bias: np.ndarray
    pooled: PooledPath | None
    stack: StackPath | None
    prior: np.ndarray
    """The logits of an input with no evidence: one of whose texts has no piece."""
    familiarity: np.ndarray
    """For each piece, an int8 whose mean over a text is below 0 if the text is unlike the training texts."""
    usual_lengths: list[int]
    """The fewest and the most tokens of an input that is like them."""


def to_contents(parts: Parts, table: dict[str, np.ndarray], coarseness: float) -> Contents:
    """`table` holds the arrays from which the stack's vectors and the alignment's codes come."""
    header = {
        "task": "classify",
        "classes": parts.classes,
        "multilabel": parts.multilabel,
        "paired": parts.paired,
        "layout": asdict(parts.layout),
        "strip_accents": parts.tokenizer.strip_accents,
        "max_length": parts.tokenizer.max_length,
        "max_tokens": parts.max_tokens,
        "usual_lengths": parts.usual_lengths,
        "pooled": None,
    }
    arrays = {
        "bias": parts.bias.astype(np.float32),
        "prior": parts.prior,
        "familiarity": parts.familiarity,
    }
    if pooled := parts.pooled:
        reader = pooled.reader
        header["pooled"] = {
            "lead": reader.lead,
            "aligned": reader.codes is not None,
            "bits": reader.bigrams.bits,
        }
        arrays |= {
            "weights": reader.weights.astype(np.float16),
            "bigrams": reader.bigrams.keys,
            "head": pooled.head,
        }
        for name, scores in (("scores", pooled.scores), ("bigram_scores", pooled.bigram_scores)):
            arrays[f"{name}.codes"], arrays[f"{name}.basis"] = quantise(np.hstack(scores), coarseness)
    if parts.stack:
        arrays["stack_head"] = parts.stack.head.astype(np.float16)
    return Contents(
        header, list(parts.tokenizer.pieces), arrays | table, parts.stack.graph if parts.stack else b""
    )


def from_contents(contents: Contents) -> Parts:
    header, pieces, arrays, graph = contents
    classes, limit, pooled, stack = len(header["classes"]), header["max_tokens"], None, None
    if settings := header["pooled"]:
        codes = np.ascontiguousarray(arrays["table.codes"].T, np.float32) if settings["aligned"] else None
        bigrams = Bigrams(arrays["bigrams"], range(23)[settings["bits"]])
        reader = Reader(arrays["weights"].astype(np.float32), bigrams, settings["lead"], codes, limit)
        scores, bigram_scores = (
            _by_channel(dequantise(arrays[f"{name}.codes"], arrays[f"{name}.basis"]), classes)
            for name in ("scores", "bigram_scores")
        )
        pooled = PooledPath(reader, scores, bigram_scores, arrays["head"])
    if graph:
        stack = StackPath(graph, arrays["stack_head"].astype(np.float32), *stack_table(arrays), limit)
    return Parts(
        header["classes"],
        header["multilabel"],
        header["paired"],
        Layout(**header["layout"] | {"text_columns": tuple(header["layout"]["text_columns"])}),
        Tokenizer(pieces, header["strip_accents"], header["max_length"]),
        limit,
        arrays["bias"],
        pooled,
        stack,
        arrays["prior"],
        arrays["familiarity"],
        header["usual_lengths"],
    )


def _by_channel(scores: np.ndarray, classes: int) -> list[np.ndarray]:
    return list(np.ascontiguousarray(scores.reshape(len(scores), -1, classes).swapaxes(0, 1)))


def stack_table(table: dict[str, np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """The stack's vectors, as two factors."""
    codes, step = np.ascontiguousarray(table["table.codes"].T), table["table.step"]
    if "tuned.rows" not in table:
        return codes, step
    vectors = codes * step
    vectors[table["tuned.rows"]] += dequantise(table["tuned.codes"], table["tuned.basis"])
    return vectors, np.ones_like(step)
