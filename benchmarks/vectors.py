"""Loading a 400,000 x 300 text file of vectors, against gensim. Each load has a process of its own."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

WIDTH = 300

OURS = "from blendjax.embedding.static import load_vectors as load"
GENSIM = "from gensim.models import KeyedVectors; load = KeyedVectors.load_word2vec_format"

# Memory is the resident size above that after imports, polled from a thread.
TIMED = """
import json, sys, threading, time, psutil
process = psutil.Process()
sizes = [process.memory_info().rss]
def poll():
    while True:
        sizes.append(process.memory_info().rss)
        time.sleep(0.02)
threading.Thread(target=poll, daemon=True).start()
start = time.perf_counter()
vectors = load(sys.argv[1])
print(json.dumps([time.perf_counter() - start, max(*sizes, process.memory_info().rss) - sizes[0]]))
"""


def write(path: Path, rows: int) -> None:
    """Numbers with five digits, as in GloVe. A thousand rows repeat, under distinct words."""
    numbers = np.random.default_rng(0).normal(scale=0.4, size=(1000, WIDTH))
    lines = [" ".join(f"{value:.5g}" for value in row) for row in numbers]
    with path.open("w", encoding="utf-8") as file:
        file.write(f"{rows} {WIDTH}\n")
        file.writelines(f"word{row} {lines[row % len(lines)]}\n" for row in range(rows))


def measure(loader: str, path: Path) -> tuple[float, float]:
    environment = os.environ | {"BLENDJAX_CACHE": str(path.parent / "cache")}
    output = subprocess.check_output([sys.executable, "-c", loader + TIMED, path], env=environment)
    seconds, memory = json.loads(output)
    return seconds, memory


def run(rows: int = 400_000) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "vectors.vec")
        write(path, rows)
        gensim_seconds, _ = measure(GENSIM, path)
        seconds, memory = measure(OURS, path)
        cached_seconds, _ = measure(OURS, path)
    return {
        "times_faster_than_gensim": gensim_seconds / seconds,
        "seconds": seconds,
        "cached_seconds": cached_seconds,
        "peak_memory_over_matrix": memory / (4 * rows * WIDTH),
    }
