"""Energy per phase of work: measured where there are counters, and otherwise a labelled estimate."""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import psutil

from blendjax.analysis import counters
from blendjax.analysis.settings import EnergySettings

RAM_WATTS_PER_BYTE = 3 / 8e9
JOULES_PER_KWH = 3.6e6
# NVML's counter moves every 20 to 100 ms. Below a few steps, Zeus's figure is power times time, or noise.
SHORTEST_GPU_WINDOW = 0.5


@dataclass(frozen=True)
class Amount:
    joules: float
    measured: bool


@dataclass(frozen=True)
class Energy:
    seconds: float
    cpu: Amount
    ram: Amount
    gpu: Amount | None = None
    """None if no GPU was watched, or its counter could not be read."""

    @property
    def parts(self) -> dict[str, Amount]:
        return {"cpu": self.cpu, "ram": self.ram} | ({"gpu": self.gpu} if self.gpu else {})

    @property
    def joules(self) -> float:
        return sum(part.joules for part in self.parts.values())

    @property
    def basis(self) -> str:
        """How far the total can be trusted, in the words shown beside it."""
        measured = [part.measured for part in self.parts.values()]
        return "measured" if all(measured) else "partly estimated" if any(measured) else "estimated"

    def scaled(self, factor: float) -> "Energy":
        parts = {name: Amount(part.joules * factor, part.measured) for name, part in self.parts.items()}
        return Energy(self.seconds * factor, **parts)

    def __add__(self, other: "Energy") -> "Energy":
        parts = self.parts | other.parts
        for name in self.parts.keys() & other.parts.keys():
            ours, theirs = self.parts[name], other.parts[name]
            parts[name] = Amount(ours.joules + theirs.joules, ours.measured and theirs.measured)
        return Energy(self.seconds + other.seconds, **parts)

    def bill(self, settings: EnergySettings) -> dict[str, Any]:
        """The figures as JSON, with kWh = overhead * joules / 3.6e6 and kg CO2e = grid intensity * kWh."""
        kwh = settings.overhead * self.joules / JOULES_PER_KWH
        parts = {
            name: {"joules": part.joules, "basis": "measured" if part.measured else "estimated"}
            for name, part in self.parts.items()
        }
        totals = {"joules": self.joules, "kwh": kwh, "kg_co2e": settings.grid_intensity * kwh}
        return {"seconds": self.seconds, **totals, "basis": self.basis, "gpu": None, **parts}


def own_usage() -> tuple[float, float]:
    """CPU seconds so far, finished children included, and resident bytes now."""
    times = os.times()
    seconds = time.process_time() + times.children_user + times.children_system
    return seconds, psutil.Process().memory_info().rss


class Meter:
    """Adds up the energy of named phases.

    Work on a GPU must have finished (`block_until_ready`) before its phase ends. Where there are counters,
    Zeus spawns helper processes, so the program's entry point needs its `__main__` guard.
    """

    def __init__(self, watts_per_core: float = EnergySettings.watts_per_core, gpus: Sequence[int] = ()):
        self.phases: dict[str, Energy] = {}
        self._watts_per_core = watts_per_core
        self._monitor = counters.open_monitor(gpus)

    @contextmanager
    def phase(self, name: str, usage: Callable[[], tuple[float, float]] = own_usage) -> Iterator[None]:
        """Add the enclosed work to `phases[name]`. `usage` is the basis of whatever must be estimated."""
        if self._monitor:
            self._monitor.begin_window(name, sync_execution=False, restart=True)
        started, (busy_before, _) = time.perf_counter(), usage()
        yield
        seconds, (busy_after, resident) = time.perf_counter() - started, usage()
        parts = {
            "cpu": Amount((busy_after - busy_before) * self._watts_per_core, measured=False),
            "ram": Amount(resident * RAM_WATTS_PER_BYTE * seconds, measured=False),
        }
        if self._monitor:
            window = self._monitor.end_window(name, sync_execution=False)
            for part, joules in counters.joules(window).items():
                parts[part] = Amount(joules, measured=part != "gpu" or window.time >= SHORTEST_GPU_WINDOW)
        energy = Energy(seconds, **parts)
        self.phases[name] = self.phases[name] + energy if name in self.phases else energy
