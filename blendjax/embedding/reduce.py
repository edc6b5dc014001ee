"""Principal components, and the post-processing of static vectors that is built from them."""

from functools import partial
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, ArrayLike, Float

from blendjax.embedding import blocks
from blendjax.embedding.blocks import Matrix
from blendjax.embedding.names import Chain
from blendjax.errors import InputError

DIRECTIONS = 7

CHAINS: dict[Chain, tuple[str, ...]] = {
    "none": (),
    "pca": ("pca",),
    "ppa": ("ppa",),
    "ppa_pca": ("ppa", "pca"),
    "ppa_pca_ppa": ("ppa", "pca", "ppa"),
    "ppa_pca_ppa_pca": ("ppa", "pca", "ppa", "pca"),
    "ppa_pca_ppa_pca_ppa": ("ppa", "pca", "ppa", "pca", "ppa"),
}

# Accelerators round the factors of a product by default, which would blur close components.
matmul = partial(jnp.matmul, precision="highest")


class Moments(NamedTuple):
    mean: Float[np.ndarray, " width"]
    covariance: Float[np.ndarray, "width width"]


def check_width(width: int, dim: int) -> None:
    if dim > width:
        raise InputError(f"Vectors of width {width} cannot give {dim} dimensions. Choose a lower --dim.")


def moments(x: Matrix) -> Moments:
    """With NumPy, whose BLAS forms a matrix times its own transpose in half of XLA's time."""
    pivot = blocks.near_mean(x)

    def products(block: Matrix) -> np.ndarray:
        moved = block - pivot
        return np.vstack([np.ones(len(block), np.float32) @ moved, moved.T @ moved])

    found = blocks.mean(products, x)
    offset, covariance = found[0], found[1:] - np.outer(found[0], found[0])
    return Moments((pivot[0] + offset).astype(np.float32), covariance.astype(np.float32))


@jax.jit
def components(covariance: Float[ArrayLike, "width width"]) -> Float[Array, "width width"]:
    """The eigenvectors as columns, by falling variance; each largest loading is positive."""
    vectors = jnp.linalg.eigh(covariance)[1][:, ::-1]
    largest = jnp.take_along_axis(vectors, jnp.argmax(jnp.abs(vectors), axis=0, keepdims=True), axis=0)
    return vectors * jnp.sign(largest)


def projected(x: Matrix, mean: Float[np.ndarray, " width"], axes: Float[np.ndarray, "width dim"]) -> Matrix:
    shift = mean @ axes
    return blocks.mapped(lambda block: block @ axes - shift, x)


def pca(x: Matrix, dim: int) -> Float[np.ndarray, "rows dim"]:
    """(x - mean) U, where U holds the `dim` leading components."""
    return postprocess(x, "pca", dim)


def ppa(x: Matrix) -> Matrix:
    """(x - mean)(I - U Uᵀ): the vectors without their mean and their leading components U."""
    mean, covariance = moments(x)
    leading = np.asarray(components(covariance))[:, : _directions(len(mean))].copy()
    return blocks.mapped(blocks.whole(_without, mean, leading), x)


@jax.jit
def _without(x: Float[Array, "rows width"], mean: Array, leading: Array) -> Float[Array, "rows width"]:
    centred = x - mean[None]
    return centred - matmul(matmul(centred, leading), leading.T)


def _directions(width: int) -> int:
    """Never more than half, so that narrow vectors are not erased."""
    return min(DIRECTIONS, width // 2)


def postprocess(x: Matrix, chain: Chain, dim: int) -> Float[np.ndarray, "rows dim"]:
    """Apply a chain's steps. A chain with no PCA keeps the first `dim` coordinates.

    PPA and PCA only drop and reorder the principal components of `x`, so a whole chain is one projection.
    """
    check_width(x.shape[1], dim)
    if "pca" not in CHAINS[chain] or not dim:
        return (ppa(x) if CHAINS[chain] and dim else x)[:, :dim]
    # The result has `empty` columns of zeros, then these components, then zeros again.
    kept, empty, width = range(x.shape[1]), 0, x.shape[1]
    for step in CHAINS[chain]:
        if step == "pca":
            kept, empty, width = kept[:dim], 0, dim
        else:
            kept, empty = kept[_directions(width) :], _directions(width)
    mean, covariance = moments(x)
    axes = np.zeros((len(mean), dim), np.float32)
    axes[:, empty : empty + len(kept)] = np.asarray(components(covariance))[:, kept]
    return projected(x, mean, axes)
