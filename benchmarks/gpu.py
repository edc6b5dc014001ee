"""On a GPU: agreement with the CPU, our joules against NVML's counter, and 100 seeds against cuDNN.

Arguments pick `agreement`, `joules` or `speed`. `speed` tries several `--chunk` sizes.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from scipy.special import softmax

from benchmarks import stacks
from benchmarks.clock import timed
from benchmarks.common import rows, show
from benchmarks.training import EPOCHS
from blendjax.analysis.energy import Meter
from blendjax.training.devices import prepare_jax

SEEDS, CHUNKS = 100, (10, 25, 50, 100)


def sst2():
    return stacks.lesson(rows("sst2", "train"), rows("sst2", "test"))


def probabilities():
    """Of the test rows, for five seeds after one epoch. Rounding grows with each further step."""
    fit, predict = stacks.ours(*sst2())
    return softmax([predict(network) for network in fit(range(5), 1)], axis=-1)


def agreement():
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "benchmarks.gpu", path := Path(folder, "cpu.npy")]
        subprocess.run(command, check=True, env=os.environ | {"JAX_PLATFORMS": "cpu"})
        difference = float(np.abs(probabilities() - np.load(path)).max())
    if not difference < 0.02:
        sys.exit(f"A probability differs from the CPU's by {difference:.2g}.")
    return {"largest difference from the CPU": difference}


def joules():
    import pynvml

    (index,) = prepare_jax()
    meter, (fit, _) = Meter(gpus=[index]), stacks.ours(*sst2())
    fit(range(50), 1)
    pynvml.nvmlInit()
    # NVML numbers all GPUs, and JAX only those that CUDA_VISIBLE_DEVICES lists.
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    device = pynvml.nvmlDeviceGetHandleByIndex(int(visible.split(",")[index]) if visible else index)
    before, started = pynvml.nvmlDeviceGetTotalEnergyConsumption(device), time.monotonic()
    with meter.phase("training"):
        while time.monotonic() - started < 10:
            fit(range(50), 5)
    counted = (pynvml.nvmlDeviceGetTotalEnergyConsumption(device) - before) / 1000
    ours = meter.phases["training"].gpu
    if not (ours and ours.measured and abs(ours.joules / counted - 1) < 0.05):
        sys.exit(f"NVML counted {counted:.0f} J, and we have {ours}.")
    return {"our joules over NVML's": ours.joules / counted}


def speed():
    lesson, problem = sst2()

    def seconds(fit, predict, warm):
        """Predicting with the last network waits for the GPU."""
        predict(fit(range(warm), 1)[-1])
        return timed(lambda: predict(fit(range(SEEDS), EPOCHS)[-1]))

    theirs = seconds(*stacks.pytorch(lesson, device="cuda"), 1)
    ours = {chunk: seconds(*stacks.ours(lesson, problem, chunk=chunk), chunk) for chunk in CHUNKS}
    show(
        [[chunk, own, theirs, theirs / own] for chunk, own in ours.items()],
        ["chunk", "s", "PyTorch s", "ratio"],
    )
    return {f"chunks of {chunk}": round(theirs / own, 2) for chunk, own in ours.items()}


def run(*names):
    if not prepare_jax():
        sys.exit("JAX finds no GPU. Install blendjax[cuda] on a machine that has one.")
    checks = [check for check in (agreement, joules, speed) if not names or check.__name__ in names]
    return {name: figure for check in checks for name, figure in check().items()}


if __name__ == "__main__":
    np.save(sys.argv[1], probabilities())
