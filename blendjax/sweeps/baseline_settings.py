"""The settings of a cell that trains a baseline."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from blendjax.config import Blend, Config, Network
from blendjax.errors import InputError
from blendjax.recipes import configure

DEFAULTS: dict[str, dict[str, Any]] = {
    "finetune": {"learning_rate": 5e-5, "batch_size": 16, "label_hints": False},
    "per_occurrence": {"learning_rate": 1e-3, "label_hints": False},
}


def configured(baseline: Any, settings: Mapping[str, Any]) -> Config:
    """Settings that it does not read are reset, so cells that differ only in those share their trials."""
    if not isinstance(baseline, str) or baseline not in DEFAULTS:
        raise InputError(f'baseline is {baseline!r}. It takes {", ".join(DEFAULTS)}, or "" for none.')
    config = configure(DEFAULTS[baseline] | dict(settings))
    blend, network = config.blend, config.network
    if len(blend.teacher) != 1:
        raise InputError(
            f"The {baseline} baseline runs one transformer, but teacher names {len(blend.teacher)}. "
            "Set teacher to one hub name or folder."
        )
    if config.data.unlabelled:
        raise InputError(f'The {baseline} baseline learns from labelled rows only. Set unlabelled = "".')
    if baseline == "finetune":
        network = Network(max_length=network.max_length, max_tokens=network.max_tokens)
        return replace(config, recipe="default", blend=Blend(blend.teacher), network=network)
    if not network.kinds:
        raise InputError("The per_occurrence baseline is a stack, but stack is none. Name one, such as cnn.")
    sizes = ("filters", "units", "dropout", "max_length", "max_tokens")
    network = replace(Network("+".join(network.kinds)), **{name: getattr(network, name) for name in sizes})
    return replace(config, recipe="default", blend=Blend(blend.teacher, layers=blend.layers), network=network)
