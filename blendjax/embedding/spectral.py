"""Narrowing contextual vectors by their spectrum (Algorithm 1 of the blended-embedding paper).

Each vector is read as a signal along its coordinates. Weak frequencies are dropped, and the *frequency*
indexes chosen among the rest pick *coordinates* of the original vector, the same ones for every word.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, ArrayLike, Bool, Float, Inexact, Int

from blendjax.embedding import blocks
from blendjax.embedding.blocks import Matrix
from blendjax.embedding.names import Selection, Spectrum
from blendjax.embedding.reduce import check_width, components, matmul, moments, pca, projected

THRESHOLD = 0.1
"""A frequency survives if its mean magnitude is at least this share of the mean over all frequencies."""

Vectors = Float[Array, "rows width"]
Coefficients = Inexact[Array, "rows frequencies"]
Transform = Callable[[Vectors, float], Coefficients]


class Filtered(NamedTuple):
    parts: Float[Array, "width parts"]
    """Maps a vector to its spectrum's real parts, then any imaginary ones; zero where dropped."""
    strength: Float[Array, " frequencies"]
    kept: Bool[Array, " frequencies"]


def _dct(x: Vectors, cutoff: float) -> Coefficients:
    """DCT-II from one real FFT (Makhoul 1980). JAX's own takes a complex one, and four times as long."""
    width = x.shape[1]
    half = jnp.fft.rfft(jnp.hstack([x[:, ::2], x[:, 1::2][:, ::-1]]))
    half *= 2 * jnp.exp(-0.5j * jnp.pi * jnp.arange(half.shape[1]) / width)[None]
    return jnp.hstack([half.real, -half.imag[:, (width - 1) // 2 : 0 : -1]])


def _highpass(x: Vectors, cutoff: float) -> Coefficients:
    """The DFT times 1 - exp(-f² / 2·cutoff²), where f runs from 0 to 1 at the highest possible frequency."""
    f = 2 * jnp.fft.rfftfreq(x.shape[1])
    return jnp.fft.rfft(x) * -jnp.expm1(-0.5 * (f[None] / cutoff) ** 2)


# A real vector's DFT is mirrored, so only its first half is taken.
SPECTRA: dict[Spectrum, Transform | None] = {
    "dft": lambda x, cutoff: jnp.fft.rfft(x),
    "dct": _dct,
    "highpass": _highpass,
    "none": None,
}


@partial(jax.jit, static_argnames="transform")
def _magnitudes(x: Vectors, transform: Transform, cutoff: float) -> Float[Array, "rows frequencies"]:
    return jnp.abs(transform(x, cutoff))


@partial(jax.jit, static_argnames=("width", "transform"))
def _filter(strength: Array, width: int, transform: Transform, cutoff: float) -> Filtered:
    # The negative strength drops frequency 0 and ranks it last.
    strength = strength.at[0].set(-1)
    kept = strength >= THRESHOLD * jnp.mean(strength[1:])
    parts = jnp.where(kept[None], transform(jnp.eye(width), cutoff), 0)
    return Filtered(
        jnp.hstack([parts.real, parts.imag]) if jnp.iscomplexobj(parts) else parts, strength, kept
    )


@jax.jit
def _components(spectrum: Filtered, covariance: Array) -> Float[Array, "parts parts"]:
    """Of the filtered spectra. The transform is linear, so their covariance follows from the vectors'."""
    return components(matmul(spectrum.parts.T, matmul(covariance, spectrum.parts)))


@partial(jax.jit, static_argnames="width")
def _coordinates(ranking: Int[Array, " frequencies"], kept: Bool[Array, " frequencies"], width: int) -> Array:
    """Every coordinate once: surviving frequencies as ranked, their mirrors `width - k`, then the dropped."""
    tier = jnp.where(kept[ranking], 0, jnp.where(ranking > 0, 2, 4))
    mirrors = width - ranking
    is_new = (mirrors >= len(ranking)) & (mirrors < width)
    order = jnp.argsort(jnp.concatenate([tier, jnp.where(is_new, tier + 1, 5)]), stable=True)
    return jnp.concatenate([ranking, mirrors])[order[:width]]


@jax.jit
def _by_loading(spectrum: Filtered, covariance: Array) -> Int[Array, " frequencies"]:
    """Each leading component in turn takes the free surviving frequency that it loads most on."""
    count = len(spectrum.kept)
    loadings = jnp.square(_components(spectrum, covariance)[:, :count]).reshape(-1, count, count).sum(axis=0)

    def take(free: Array, loading: Array) -> tuple[Array, Array]:
        survivors = free & spectrum.kept
        score = jnp.where(survivors.any(), jnp.where(survivors, loading, -1), spectrum.strength)
        index = jnp.argmax(jnp.where(free, score, -jnp.inf))
        return free.at[index].set(False), index

    return jax.lax.scan(take, jnp.ones(count, bool), loadings.T)[1]


def _ranked(x: Matrix, spectrum: Filtered, dim: int, ranking: Array) -> Matrix:
    return _columns(x, np.asarray(_coordinates(ranking, spectrum.kept, x.shape[1]))[:dim])


def _columns(x: Matrix, chosen: Int[ArrayLike, " dim"]) -> Matrix:
    return blocks.mapped(partial(np.take, indices=np.asarray(chosen), axis=1), x)


def _projection(x: Matrix, spectrum: Filtered, dim: int, seed: int) -> Matrix:
    mean, covariance = moments(x)
    return projected(
        x, mean, np.asarray(spectrum.parts) @ np.asarray(_components(spectrum, covariance))[:, :dim]
    )


SELECTIONS: dict[Selection, Callable[[Matrix, Filtered, int, int], Matrix]] = {
    "pca": lambda x, spectrum, dim, seed: _ranked(
        x, spectrum, dim, _by_loading(spectrum, moments(x).covariance)
    ),
    "sort": lambda x, spectrum, dim, seed: _ranked(x, spectrum, dim, jnp.argsort(-spectrum.strength)),
    "projection": _projection,
    "random": lambda x, spectrum, dim, seed: _columns(
        x, jax.random.permutation(jax.random.key(seed), x.shape[1])[:dim]
    ),
}


def reduce_contextual(
    x: Matrix,
    dim: int,
    spectrum: Spectrum = "dft",
    select: Selection = "pca",
    *,
    highpass_width: float = 0.25,
    seed: int = 0,
) -> tuple[Float[np.ndarray, "rows dim"], int]:
    """The narrowed vectors, and how many distinct frequencies survived the filter.

    The spectrum `none` is plain PCA: it ignores `select`, and counts every coordinate as surviving.
    """
    width = x.shape[1]
    check_width(width, dim)
    transform = SPECTRA[spectrum]
    if transform is None:
        return pca(x, dim), width
    magnitudes = blocks.whole(_magnitudes, transform, highpass_width)
    strength = blocks.mean(lambda block: magnitudes(block).sum(axis=0), x)
    filtered = _filter(strength, width, transform, highpass_width)
    return SELECTIONS[select](x, filtered, dim, seed), int(np.sum(np.asarray(filtered.kept)))


def sentence_dft(states: Float[np.ndarray, "tokens width"]) -> Float[np.ndarray, "tokens width"]:
    """|DFT| / √tokens along one sentence's token axis: the token at position t gets frequency t."""
    tokens = len(states)
    # Padded to a power of two, so that sentences of all lengths share a few compiled programs.
    padded = np.zeros((max(32, 1 << (tokens - 1).bit_length()), states.shape[1]), np.float32)
    padded[:tokens] = states
    return np.asarray(_padded_dft(padded, tokens))[:tokens]


@jax.jit
def _padded_dft(states: Float[Array, "time width"], tokens: int) -> Float[Array, "time width"]:
    steps = jnp.arange(len(states))
    angles = 2 * jnp.pi * (jnp.outer(steps, steps) % tokens) / tokens
    real, imaginary = matmul(jnp.stack([jnp.cos(angles), jnp.sin(angles)]), states)
    return jnp.hypot(real, imaginary) / jnp.sqrt(tokens)
