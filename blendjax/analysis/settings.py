"""The flags that turn time and joules into an energy bill."""

import math
from dataclasses import dataclass

from blendjax.errors import InputError


@dataclass(frozen=True)
class EnergySettings:
    watts_per_core: float = 10.0
    """Power of one busy CPU core, for the estimate made where no energy counter can be read."""
    overhead: float = 1.58
    """A factor for cooling and other losses: 1.58 for an average data centre, 1 for a laptop."""
    grid_intensity: float = 0.433
    """Kilograms of CO2e per kWh of your electricity."""

    def __post_init__(self) -> None:
        for flag, value, allowed, rule in (
            ("--watts-per-core", self.watts_per_core, self.watts_per_core > 0, "above 0"),
            ("--overhead", self.overhead, self.overhead >= 1, "of at least 1"),
            ("--grid-intensity", self.grid_intensity, self.grid_intensity >= 0, "of at least 0"),
        ):
            if not (allowed and math.isfinite(value)):
                raise InputError(f"{flag} is {value}. Give a number {rule}.")
