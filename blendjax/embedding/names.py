"""The names of the method's variants, importable without JAX."""

from typing import Literal

Merge = Literal[
    "pca",
    "add",
    "mul",
    "div",
    "log_add",
    "log_mul",
    "log_div",
    "alpha",
    "cosine",
    "concat_sc",
    "concat_cs",
    "static",
    "contextual",
]
Chain = Literal["none", "pca", "ppa", "ppa_pca", "ppa_pca_ppa", "ppa_pca_ppa_pca", "ppa_pca_ppa_pca_ppa"]
Spectrum = Literal["dft", "dct", "highpass", "none"]
Selection = Literal["pca", "sort", "projection", "random"]
Layers = Literal["last", "max"]
Context = Literal["alone", "corpus"]
Missing = Literal["estimate", "zero", "random", "range", "static", "sent2vec"]
