"""The machine's energy counters, read through Zeus."""

import os
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from zeus.monitor import Measurement, ZeusMonitor

# Where Zeus looks. Its own constants cost more than a second to import.
RAPL_FOLDERS = ("/sys/class/powercap/intel-rapl", "/zeus_sys/class/powercap/intel-rapl")
JETSON_MARK = "/etc/nv_tegra_release"


def open_monitor(gpus: Sequence[int]) -> "ZeusMonitor | None":
    """A monitor of the CPU packages and the given GPUs, or None if there is plainly nothing to read."""
    packages = _readable_packages()
    if not (gpus or packages or find_spec("zeus_apple_silicon") or Path(JETSON_MARK).exists()):
        return None

    from zeus.device.gpu import ZeusGPUInitError, get_gpus
    from zeus.monitor import ZeusMonitor

    try:
        visible = len(get_gpus()) if gpus else 0
    except ZeusGPUInitError:
        visible = 0
    watched = [index for index in gpus if index < visible]
    return ZeusMonitor(gpu_indices=watched, cpu_indices=packages, approx_instant_energy=True)


def joules(window: "Measurement") -> dict[str, float]:
    """What the counters of "cpu", "gpu" and "ram" advanced by. One that stood still measured nothing."""
    parts = {
        "cpu": (window.cpu_energy, ("cpu_total_mj", "cpu_energy_mj")),
        "gpu": (window.gpu_energy, ("gpu_mj", "gpu_energy_mj")),
        "ram": (window.dram_energy, ("dram_mj",)),
    }
    found = {}
    for part, (devices, chip_fields) in parts.items():
        on_chip = sum(getattr(window.soc_energy, name, None) or 0 for name in chip_fields) / 1000
        found[part] = sum((devices or {}).values()) or on_chip
    return {part: amount for part, amount in found.items() if amount > 0}


def _readable_packages() -> list[int]:
    """Zeus's indexes of the CPU packages. It would also count `psys`, a zone that contains them."""
    zones = next((list(Path(top).glob("intel-rapl:*")) for top in RAPL_FOLDERS if Path(top).exists()), [])
    zones.sort(key=lambda zone: int(zone.name.split(":")[1]))
    daemon = os.environ.get("ZEUSD_SOCK_PATH") or os.environ.get("ZEUSD_HOST_PORT")
    return [
        index
        for index, zone in enumerate(zones)
        if (daemon or os.access(zone / "energy_uj", os.R_OK))
        and (zone / "name").read_text().startswith("package")
    ]
