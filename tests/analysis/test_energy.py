"""The counters here are files and objects in the shape of the hardware's, read by the real Zeus."""

import subprocess
import sys
from dataclasses import replace
from types import SimpleNamespace

import pytest
from pytest import approx

from blendjax.analysis import counters, energy
from blendjax.analysis.energy import Amount, Energy, Meter
from blendjax.analysis.settings import EnergySettings
from blendjax.errors import InputError


@pytest.fixture(autouse=True)
def no_real_counters(monkeypatch):
    monkeypatch.setattr(counters, "RAPL_FOLDERS", ())


@pytest.fixture
def rapl(tmp_path, monkeypatch):
    """Sets the microjoules of a package, its memory, and the `psys` zone that contains both."""
    zones = {"package-0": "intel-rapl:0", "dram": "intel-rapl:0/intel-rapl:0:0", "psys": "intel-rapl:1"}

    def advance(*microjoules):
        for (name, zone), amount in zip(zones.items(), microjoules, strict=True):
            (tmp_path / zone).mkdir(exist_ok=True)
            for file, value in {"name": name, "energy_uj": amount, "max_energy_range_uj": 10**12}.items():
                (tmp_path / zone / file).write_text(f"{value}\n")

    advance(5, 5, 5)
    monkeypatch.setattr(counters, "RAPL_FOLDERS", (str(tmp_path),))
    monkeypatch.setattr("zeus.device.cpu.rapl.RAPL_DIR", str(tmp_path))
    monkeypatch.setattr("zeus.device.cpu.rapl_is_available", lambda: True)
    monkeypatch.setattr("zeus.device.cpu.rapl.rapl_is_available", lambda: True)
    monkeypatch.setattr("zeus.device.cpu._cpus", None)
    tracker = SimpleNamespace(get_num_wraparounds=lambda: 0)
    monkeypatch.setattr("zeus.device.cpu.rapl.RaplWraparoundTracker", lambda *_: tracker)
    return advance


@pytest.fixture
def millijoules(monkeypatch):
    """The counters of two GPUs."""
    from zeus.device.gpu.common import GPUs

    totals = [0, 0]

    def gpu(index):
        return SimpleNamespace(
            supports_get_total_energy_consumption=lambda: True,
            get_total_energy_consumption=lambda: totals[index],
            get_instant_power_usage=lambda: 100_000,
        )

    class TwoGPUs(GPUs):
        gpus = (gpu(0), gpu(1))
        __init__ = __del__ = lambda self: None

    monkeypatch.setattr("zeus.device.gpu._gpus", TwoGPUs())
    return totals


def test_the_estimate_is_cpu_time_at_the_stated_watts_and_phases_add_up():
    meter, readings = Meter(watts_per_core=7), iter([(1, 0), (3, 8e9), (10, 0), (11, 8e9)])
    for _ in range(2):
        with meter.phase("training", lambda: next(readings)):
            pass
    spent = meter.phases["training"]
    assert (spent.cpu, spent.gpu, spent.basis) == (Amount(21, measured=False), None, "estimated")
    assert spent.ram.joules == approx(3 * spent.seconds)


def test_a_machine_without_counters_does_not_import_zeus():
    code = (
        "import sys; from blendjax.analysis import counters, energy; counters.RAPL_FOLDERS = ()\n"
        "meter = energy.Meter()\n"
        "with meter.phase('work'): sum(range(10**6))\n"
        "assert meter.phases['work'].cpu.joules > 0 and not {'zeus', 'torch', 'jax'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_rapl_is_read_without_counting_psys_twice(rapl):
    meter = Meter()
    with meter.phase("training"):
        rapl(12_000_005, 2_000_005, 30_000_005)
    spent = meter.phases["training"]
    assert (spent.cpu.joules, spent.ram.joules) == approx((12, 2))
    assert spent.basis == "measured"


def test_a_counter_that_stands_still_gives_an_estimate_and_not_zero(rapl):
    meter, readings = Meter(watts_per_core=5), iter([(0, 1), (2, 1)])
    with meter.phase("training", lambda: next(readings)):
        pass
    assert meter.phases["training"].cpu == Amount(10, measured=False)


def test_only_the_gpus_in_use_count(millijoules, monkeypatch):
    monkeypatch.setattr(energy, "SHORTEST_GPU_WINDOW", 0)
    meter = Meter(gpus=[1])
    with meter.phase("training"):
        millijoules[:] = 999_000, 250_000
    assert meter.phases["training"].gpu == Amount(250, measured=True)
    assert meter.phases["training"].basis == "partly estimated"


def test_a_window_too_short_for_the_gpus_counter_is_an_estimate(millijoules, monkeypatch):
    monkeypatch.setattr(energy, "SHORTEST_GPU_WINDOW", 3600)
    meter = Meter(gpus=[0])
    with meter.phase("prediction"):
        millijoules[0] = 7000
    assert meter.phases["prediction"].gpu == Amount(7, measured=False)


def test_a_gpu_that_zeus_cannot_see_is_not_measured():
    meter = Meter(gpus=[99])
    with meter.phase("training"):
        pass
    assert meter.phases["training"].gpu is None


def test_chips_report_millijoules():
    from zeus.device.soc.apple import AppleSiliconMeasurement
    from zeus.device.soc.jetson import JetsonMeasurement
    from zeus.monitor import Measurement

    apple = Measurement(1, {}, soc_energy=AppleSiliconMeasurement(cpu_total_mj=4000, dram_mj=500, gpu_mj=0))
    jetson = replace(apple, soc_energy=JetsonMeasurement(cpu_energy_mj=2000, gpu_energy_mj=3000))
    assert counters.joules(apple) == {"cpu": 4, "ram": 0.5}
    assert counters.joules(jetson) == {"cpu": 2, "gpu": 3}


def test_the_bill_follows_the_papers_formula_in_kilograms():
    hours, watts = 2, (65, 5, 230)
    spent = Energy(3600, *(Amount(each * 3600, True) for each in watts)).scaled(hours)
    bill = spent.bill(EnergySettings())
    assert bill["kwh"] == approx(1.58 * hours * sum(watts) / 1000)
    assert bill["kg_co2e"] == approx(0.954 * 0.45359 * bill["kwh"], rel=1e-3)
    assert bill["seconds"] == 7200


@pytest.mark.parametrize(
    "setting", [{"overhead": 0.5}, {"watts_per_core": 0}, {"grid_intensity": float("nan")}]
)
def test_impossible_settings_are_refused(setting):
    with pytest.raises(InputError, match=next(iter(setting)).replace("_", "-")):
        EnergySettings(**setting)
