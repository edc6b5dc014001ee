"""Matrices with centred columns and a mean square of 1.

One scale serves all columns, so that the weak components of a reduction stay weak.
"""

from typing import Any, NamedTuple

import numpy as np
from jaxtyping import Float

from blendjax.embedding import blocks
from blendjax.embedding.blocks import Matrix

Row = Float[np.ndarray, "1 width"]


class Standard(NamedTuple):
    """What standardises one matrix."""

    unit: np.float32
    """A power of two, which brings the numbers near 1 without rounding, so that no square overflows."""
    mean: Row
    scale: np.float32
    """0 if the matrix is constant."""
    least: Row

    @classmethod
    def of(cls, x: Matrix) -> "Standard":
        extremes = list(blocks.each(lambda rows: (x[rows].min(axis=0), x[rows].max(initial=0)), len(x)))
        least = np.min([low for low, _ in extremes], axis=0, keepdims=True)
        largest = max(-least.min(initial=0), *(high for _, high in extremes))
        unit = np.float32(2.0 ** -np.clip(np.frexp(largest)[1], -100, 100))
        pivot = blocks.near_mean(x[: blocks.ROWS] * unit)

        def sums(block: Matrix) -> np.ndarray:
            block = block * unit
            block -= pivot
            return np.append(block.sum(axis=0), np.vdot(block, block))

        *offset, square = blocks.mean(sums, x)
        power = (square - np.dot(offset, offset)) / max(len(offset), 1)
        return cls(
            unit, (pivot + offset).astype(np.float32), np.float32(power**-0.5 if power > 0 else 0), least
        )

    def applied(self, x: Any) -> Any:
        return (x * self.unit - self.mean) * self.scale


def standardise(x: Matrix, out: Matrix | None = None) -> Matrix:
    """Constant input gives zeros."""
    return blocks.mapped(Standard.of(x).applied, x, out=out)
