"""Everything that a fit is built from before any label is used: tokens, vectors and features."""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Float, Int

from blendjax.config import Blend, Network
from blendjax.embedding import sharing, vocabulary
from blendjax.embedding.reduce import pca
from blendjax.embedding.table import Table
from blendjax.runtime.tokens import Tokenizer, Tokens, first_rows
from blendjax.training import budget
from blendjax.training.features import Pooling
from blendjax.training.problem import Problem


@dataclass(frozen=True)
class Materials:
    plan: budget.Plan
    tokenizer: Tokenizer
    sides: list[Tokens]
    vectors: Float[np.ndarray, "pieces dim"]
    stored: dict[str, np.ndarray]
    """The quantised table as the model file would hold it; empty if the plan has none."""
    shared: Int[np.ndarray, " shared"]
    """The pieces that several known texts have."""
    pooling: Pooling | None


def prepare(problem: Problem, table: Table, texts: list[str], blend: Blend, network: Network) -> Materials:
    pieces, sides = table.vocabulary, len(problem.sides)
    order = vocabulary.ranking(pieces, texts, sides)
    plan = budget.plan(network, len(order), table.vectors.shape[1], sides, problem.classes)
    rows = np.sort(order[: plan.pieces])
    tokenizer, vectors = pieces.take(rows.tolist()).tokenizer(network.max_length), table.vectors[rows]
    tokens = [tokenizer(side) for side in problem.sides]
    stored = _stored(vectors, plan, blend.merge == "pca") if plan.width else {}

    known = first_rows(tokens, problem.known)
    ids, among = sharing.text_counts(known, known.ids, sides)
    counts = np.bincount(ids, among * ((among >= sharing.SHARED) & (ids > 0)), len(vectors))
    pooling = None
    if network.pooled:
        aligned = sides == 2 and network.alignment
        codes = np.ascontiguousarray(stored["table.codes"].T, np.float32) if aligned else None
        pooling = Pooling(tokens, problem.known, counts, vectors, codes, network, plan)
    return Materials(plan, tokenizer, tokens, vectors, stored, np.flatnonzero(counts), pooling)


def _stored(vectors: np.ndarray, plan: budget.Plan, ordered: bool) -> dict[str, np.ndarray]:
    """The table's main directions, unless its columns are `ordered` so already, as int8."""
    known = vectors.any(axis=1)
    narrow = vectors[:, : plan.width].copy()
    if plan.width < vectors.shape[1] and not ordered:
        narrow[known] = pca(vectors[known], plan.width)
    narrow /= np.sqrt(np.square(narrow[known]).mean()) or 1
    step = max(np.abs(narrow).max() / 127, budget.TABLE_STEP * plan.coarse, 1e-6)
    # Column by column, the numbers are alike and compress better.
    return {
        "table.codes": np.rint(narrow.T / step).astype(np.int8),
        "table.step": np.array([step], np.float32),
    }
