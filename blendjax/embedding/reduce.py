"""Principal components, and the post-processing of static vectors that is built from them."""

from functools import partial

import jax
import jax.numpy as jnp
from jaxtyping import Array, ArrayLike, Float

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
_matmul = partial(jnp.matmul, precision="highest")


def check_width(width: int, dim: int) -> None:
    if dim > width:
        raise InputError(f"Vectors of width {width} cannot give {dim} dimensions. Choose a lower --dim.")


def _centre(x: Float[ArrayLike, "rows width"]) -> Float[Array, "rows width"]:
    return jnp.subtract(x, jnp.mean(x, axis=0, keepdims=True))


def components(x: Float[ArrayLike, "rows width"]) -> Float[Array, "width width"]:
    """The covariance's eigenvectors as columns, by falling variance; each largest loading is positive."""
    centred = _centre(x)
    vectors = jnp.linalg.eigh(_matmul(centred.T, centred))[1][:, ::-1]
    largest = jnp.take_along_axis(vectors, jnp.argmax(jnp.abs(vectors), axis=0, keepdims=True), axis=0)
    return vectors * jnp.sign(largest)


@partial(jax.jit, static_argnames="dim")
def pca(x: Float[ArrayLike, "rows width"], dim: int) -> Float[Array, "rows dim"]:
    """(x - mean) U, where U holds the `dim` leading components."""
    check_width(jnp.shape(x)[1], dim)
    return _matmul(_centre(x), components(x)[:, :dim])


@partial(jax.jit, static_argnames="directions")
def ppa(x: Float[ArrayLike, "rows width"], directions: int = DIRECTIONS) -> Float[Array, "rows width"]:
    """(x - mean)(I - U Uᵀ): the vectors without their mean and their leading components U."""
    centred, leading = _centre(x), components(x)[:, :directions]
    return centred - _matmul(_matmul(centred, leading), leading.T)


def postprocess(x: Float[ArrayLike, "rows width"], chain: Chain, dim: int) -> Float[Array, "rows dim"]:
    """Apply a chain's steps in turn. A chain with no PCA keeps the first `dim` coordinates.

    PPA removes 7 directions, but never more than half of them, so that narrow vectors are not erased.
    """
    vectors = jnp.asarray(x)
    check_width(vectors.shape[1], dim)
    for step in CHAINS[chain] if dim else ():
        vectors = pca(vectors, dim) if step == "pca" else ppa(vectors, min(DIRECTIONS, vectors.shape[1] // 2))
    return vectors[:, :dim]
