"""The ways to merge a static vector s and a contextual vector c (Eq. 4 of the blended-embedding paper)."""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float

from blendjax.embedding import blocks
from blendjax.embedding.blocks import Matrix
from blendjax.embedding.names import Merge
from blendjax.embedding.standard import Standard, standardise

Block = Float[Array, "rows _width"]


class Constants(NamedTuple):
    alpha: float
    radians: float
    shift: float


class Side(NamedTuple):
    """Some rows of a standardised side."""

    x: Block
    positive: Block
    """x⁺: each column moved so that its least value, over all rows, is `shift`."""


def _cosine(s: Side, c: Side, k: Constants) -> Block:
    """√(s² + c² + 2sc·cos θ), as a sum of two squares so that rounding cannot make it negative."""
    return jnp.sqrt(jnp.square(s.x + c.x * jnp.cos(k.radians)) + jnp.square(c.x * jnp.sin(k.radians)))


MERGES: dict[Merge, Callable[[Side, Side, Constants], Block]] = {
    "add": lambda s, c, k: s.x + c.x,
    "mul": lambda s, c, k: s.x * c.x,
    "div": lambda s, c, k: s.positive / c.positive,
    "log_add": lambda s, c, k: jnp.log(s.positive + c.positive),
    "log_mul": lambda s, c, k: jnp.log(s.positive * c.positive),
    "log_div": lambda s, c, k: jnp.log(s.positive / c.positive),
    "alpha": lambda s, c, k: k.alpha * s.x + (1 - k.alpha) * c.x,
    "cosine": _cosine,
    "concat_sc": lambda s, c, k: jnp.hstack([s.x, c.x]),
    "concat_cs": lambda s, c, k: jnp.hstack([c.x, s.x]),
    "static": lambda s, c, k: s.x,
    "contextual": lambda s, c, k: c.x,
}


def side_widths(name: Merge, dim: int) -> tuple[int, int]:
    """The static and contextual widths that merge to `dim`. A side that is not used has width 0."""
    halves = (dim - dim // 2, dim // 2)
    uneven = {"concat_sc": halves, "concat_cs": halves, "static": (dim, 0), "contextual": (0, dim)}
    return uneven.get(name, (dim, dim))


def merge(
    name: Merge,
    static: Matrix,
    contextual: Matrix,
    *,
    alpha: float = 0.5,
    angle: float = 45.0,
    shift: float = 1.0,
) -> Matrix:
    """Standardise both sides, merge them, and standardise the result. `angle` is in degrees."""
    constants = Constants(float(alpha), math.radians(angle), float(shift))
    work = blocks.whole(_merged, Standard.of(static), Standard.of(contextual), constants, name)
    merged = blocks.mapped(work, static, contextual)
    return standardise(merged, out=merged)


@partial(jax.jit, static_argnames="name")
def _merged(s: Block, c: Block, of_s: Standard, of_c: Standard, k: Constants, name: Merge) -> Block:
    def side(x: Block, standard: Standard) -> Side:
        x = standard.applied(x)
        # The compiler may round x otherwise than its minimum, which can put it below that.
        return Side(x, jnp.maximum(x - standard.applied(standard.least), 0) + k.shift)

    return MERGES[name](side(s, of_s), side(c, of_c), k)
