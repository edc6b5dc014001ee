"""What fits in `--max-size`. This is settled before training, so that scores are those of the small model."""

import math
import sys
from collections.abc import Sequence
from typing import NamedTuple

import jax
import numpy as np

from blendjax.config import Network
from blendjax.errors import InputError
from blendjax.networks.stack import Stack
from blendjax.runtime.quantise import MOST_COMPONENTS

TABLE_STEP = 0.25
"""Of a table of mean square 1, when it has to be small. It then compresses to `TABLE_BITS` a number."""
TABLE_BITS = 4.6
SCORE_BITS = 4
"""The least that is set aside for each score. Scores get all the room that is left."""
PIECE_BYTES = 7
"""A piece's spelling, weight and familiarity, compressed."""
BIGRAM_SHARE = 0.12
WIDEST = 128
"""Of the stored table beside a pooled path, whose scores come from the whole table."""
WIDEST_FOR_STACK = 80
FEWEST_PIECES = 1000

LADDER = (
    *((sys.maxsize, sys.maxsize), (sys.maxsize, 96)),
    *((24_000, 96), (20_000, 80), (16_000, 64), (12_000, 64), (10_000, 64), (8000, 56), (6000, 48)),
    *((4000, 32), (2000, 24), (FEWEST_PIECES, 16)),
)
"""Pieces, and the width of the stored table."""


class Plan(NamedTuple):
    pieces: int
    width: int
    """Of the table that the file holds for the stack and for alignment; 0 if it needs none."""
    coarse: bool
    """Whether that table is rounded to `TABLE_STEP`."""
    bigrams: int
    stack: bool
    lead: bool
    """Whether there is room for the second set of scores that the first tokens of a single text may get."""


def plan(network: Network, pieces: int, dim: int, sides: int, classes: Sequence[str]) -> Plan:
    """Under `--stack auto` a stack never costs the pooled path anything."""
    budget, aligned = network.budget, network.pooled and network.alignment and sides == 2
    columns = min(1.0 * MOST_COMPONENTS, (len(classes) - 0.5) * sides * (1 + aligned)) * network.pooled
    required = bool(network.kinds) and (network.stack != "auto" or not network.pooled)
    widest = min(dim, WIDEST if aligned else WIDEST_FOR_STACK) if network.pooled else dim

    def cost(count: int, width: int, stack: bool, bits: float = TABLE_BITS) -> float:
        # Names, the bases of the quantised scores, and the head of the alignment.
        fixed: float = 4000 + sum(len(name.encode()) + 4 for name in classes)
        fixed += len(classes) * (columns * sides * 8 + aligned * 200 + 4)
        rows = count * (PIECE_BYTES + columns * SCORE_BITS / 8 + width * bits / 8)
        if stack:
            weights = jax.tree.leaves(Stack(network, width, sides, len(classes), 0, np.random.default_rng(0)))
            fixed += (
                4000 + 2 * sum(leaf.size for leaf in weights) + (network.embeddings == "tuned") * 4 * width**2
            )
        return (fixed + rows) / (1 - BIGRAM_SHARE * network.pooled)

    rungs = [(min(count, pieces), min(width, widest)) for count, width in LADDER]
    bigrams = int(min(200_000, BIGRAM_SHARE * budget / (4 + columns * SCORE_BITS / 8)))
    for count, width in rungs:
        stored = width * (aligned or required)
        if cost(count, stored, required) > budget:
            continue
        spare = budget - count * columns * SCORE_BITS / 8 * (sides == 1)
        widths = [stored] if stored else [each for each in (widest, 64, 48, 32) if each <= widest]
        room = budget if required else spare
        fitting = [each for each in widths if network.kinds and cost(count, each, True) <= room]
        stored = fitting[0] if fitting else stored
        stack = bool(fitting)
        lead = sides == 1 and cost(count, stored, stack) <= spare
        return Plan(count, stored, cost(count, stored, stack, 8) > spare, bigrams, stack, lead)
    least = math.ceil(cost(count, stored, required) / 1000)
    raise InputError(
        f"--max-size {network.max_size} is too small: the smallest model for this data and network needs "
        f"{least}kB. Pass --max-size {least}kB or more{', or --stack none' * (required and network.pooled)}."
    )
