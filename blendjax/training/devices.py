"""JAX's settings for the whole process. The commands make them; the estimators leave them to their caller."""

import os
import warnings

import jax

from blendjax.storage import cache_folder


def prepare_jax() -> list[int]:
    """Keep compiled programs between runs. Returns the GPUs that JAX will use."""
    # JAX would take most of a GPU's memory at once, and leave none for a sweep's other workers.
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    jax.config.update("jax_compilation_cache_dir", os.fspath(cache_folder("programs")))
    jax.config.update("jax_persistent_cache_min_compile_time_secs", 0)
    # JAX compiles afresh in place of an entry that a killed run left half written.
    warnings.filterwarnings("ignore", "Error (reading|writing) persistent compilation cache entry")
    return [device.local_hardware_id for device in jax.local_devices()[:1] if device.platform == "gpu"]
