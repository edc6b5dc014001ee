"""Matrices as int8 codes in their principal basis."""

import numpy as np

MOST_COMPONENTS = 384


def quantise(matrix: np.ndarray, coarseness: float) -> tuple[np.ndarray, np.ndarray]:
    """Codes (components, rows) and a basis (components, columns).

    All components share a step of `coarseness` times the matrix's root mean square, or take the finest that
    int8 allows. A coarser step compresses better, and components weaker than it round to nothing and go.
    """
    variances, directions = np.linalg.eigh((matrix.T @ matrix).astype(np.float64))
    directions = directions[:, variances > 1e-6 * variances.max()][:, -MOST_COMPONENTS:].T.astype(np.float32)
    components = directions @ matrix.T
    least = coarseness * np.sqrt(np.square(matrix).mean())
    steps = np.maximum(np.abs(components).max(axis=1, keepdims=True) / 127, least)
    codes = np.rint(components / steps).astype(np.int8)
    kept = codes.any(axis=1)
    return codes[kept], (directions * steps).astype(np.float32)[kept]


def dequantise(codes: np.ndarray, basis: np.ndarray) -> np.ndarray:
    return codes.T.astype(np.float32) @ basis
