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
from jax.scipy.fft import dct
from jaxtyping import Array, ArrayLike, Bool, Float, Inexact, Int, PRNGKeyArray

from blendjax.embedding.names import Selection, Spectrum
from blendjax.embedding.reduce import check_width, components, pca
from blendjax.errors import InputError

THRESHOLD = 0.1
"""A frequency survives if its mean magnitude is at least this share of the mean over all frequencies."""

Vectors = Float[Array, "rows width"]
Coefficients = Inexact[Array, "rows frequencies"]


class Filtered(NamedTuple):
    parts: Float[Array, "rows parts"]
    """The real parts of all frequencies, then the imaginary parts if any; zero where dropped."""
    strength: Float[Array, " frequencies"]
    kept: Bool[Array, " frequencies"]


def _highpass(x: Vectors, cutoff: float) -> Coefficients:
    """The DFT times 1 - exp(-f² / 2·cutoff²), where f runs from 0 to 1 at the highest possible frequency."""
    f = 2 * jnp.fft.rfftfreq(x.shape[1])
    return jnp.fft.rfft(x) * -jnp.expm1(-0.5 * (f[None] / cutoff) ** 2)


# A real vector's DFT is mirrored, so only its first half is taken.
SPECTRA: dict[Spectrum, Callable[[Vectors, float], Coefficients] | None] = {
    "dft": lambda x, cutoff: jnp.fft.rfft(x),
    "dct": lambda x, cutoff: dct(x),
    "highpass": _highpass,
    "none": None,
}


def _filter(coefficients: Coefficients) -> Filtered:
    # The negative strength drops frequency 0 and ranks it last.
    strength = jnp.mean(jnp.abs(coefficients), axis=0).at[0].set(-1)
    kept = strength >= THRESHOLD * jnp.mean(strength[1:])
    parts = jnp.where(kept[None], coefficients, 0)
    return Filtered(
        jnp.hstack([parts.real, parts.imag]) if jnp.iscomplexobj(parts) else parts, strength, kept
    )


def _coordinates(ranking: Int[Array, " frequencies"], kept: Bool[Array, " frequencies"], width: int) -> Array:
    """Every coordinate once: surviving frequencies as ranked, their mirrors `width - k`, then the dropped."""
    tier = jnp.where(kept[ranking], 0, jnp.where(ranking > 0, 2, 4))
    mirrors = width - ranking
    is_new = (mirrors >= len(ranking)) & (mirrors < width)
    order = jnp.argsort(jnp.concatenate([tier, jnp.where(is_new, tier + 1, 5)]), stable=True)
    return jnp.concatenate([ranking, mirrors])[order[:width]]


def _by_loading(x: Vectors, spectrum: Filtered, dim: int, key: PRNGKeyArray) -> Array:
    """Each leading component in turn takes the free surviving frequency that it loads most on."""
    count = len(spectrum.kept)
    loadings = jnp.square(components(spectrum.parts)[:, :count]).reshape(-1, count, count).sum(axis=0)

    def take(free: Array, loading: Array) -> tuple[Array, Array]:
        survivors = free & spectrum.kept
        score = jnp.where(survivors.any(), jnp.where(survivors, loading, -1), spectrum.strength)
        index = jnp.argmax(jnp.where(free, score, -jnp.inf))
        return free.at[index].set(False), index

    _, ranking = jax.lax.scan(take, jnp.ones(count, bool), loadings.T)
    return x[:, _coordinates(ranking, spectrum.kept, x.shape[1])[:dim]]


def _by_strength(x: Vectors, spectrum: Filtered, dim: int, key: PRNGKeyArray) -> Array:
    return x[:, _coordinates(jnp.argsort(-spectrum.strength), spectrum.kept, x.shape[1])[:dim]]


SELECTIONS: dict[Selection, Callable[[Vectors, Filtered, int, PRNGKeyArray], Array]] = {
    "pca": _by_loading,
    "sort": _by_strength,
    "projection": lambda x, spectrum, dim, key: pca(spectrum.parts, dim),
    "random": lambda x, spectrum, dim, key: x[:, jax.random.permutation(key, x.shape[1])[:dim]],
}


def reduce_contextual(
    x: Float[ArrayLike, "rows width"],
    dim: int,
    spectrum: Spectrum = "dft",
    select: Selection = "pca",
    *,
    highpass_width: float = 0.25,
    seed: int = 0,
) -> tuple[Float[Array, "rows dim"], int]:
    """The narrowed vectors, and how many distinct frequencies survived the filter.

    The spectrum `none` is plain PCA: it ignores `select`, and counts every coordinate as surviving.
    """
    width = jnp.shape(x)[1]
    check_width(width, dim)
    if not 0 < highpass_width <= 100:
        raise InputError(f"The high-pass width is {highpass_width}. Choose a value above 0, up to 100.")
    transform = SPECTRA[spectrum]
    if transform is None:
        return pca(x, dim), width
    reduced, kept = _reduce(x, dim, transform, SELECTIONS[select], highpass_width, seed)
    return reduced, int(kept)


@partial(jax.jit, static_argnames=("dim", "transform", "select"))
def _reduce(
    x: Vectors, dim: int, transform: Callable, select: Callable, cutoff: float, seed: int
) -> tuple[Float[Array, "rows dim"], Int[Array, ""]]:
    spectrum = _filter(transform(x, cutoff))
    return select(x, spectrum, dim, jax.random.key(seed)), spectrum.kept.sum()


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
    real, imaginary = jnp.matmul(jnp.stack([jnp.cos(angles), jnp.sin(angles)]), states, precision="highest")
    return jnp.hypot(real, imaginary) / jnp.sqrt(tokens)
