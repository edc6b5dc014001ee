import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings
from safetensors.numpy import load_file, save_file
from tokenizers import BertWordPieceTokenizer

# The networks here are tiny, and optimising them takes far longer than running them. `XLA_FLAGS= just test`
# compiles as users do.
os.environ.setdefault("XLA_FLAGS", "--xla_backend_optimization_level=0")

# Each of pytest-xdist's workers keeps to its own cores, or their threads would get in each other's way.
if (worker := os.environ.get("PYTEST_XDIST_WORKER")) and hasattr(os, "sched_setaffinity"):
    cores = sorted(os.sched_getaffinity(0))
    os.sched_setaffinity(0, cores[int(worker[2:]) :: int(os.environ["PYTEST_XDIST_WORKER_COUNT"])] or cores)

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def data():
    """The folder of real public data."""
    if not os.environ.get("BLENDJAX_DATA"):
        pytest.skip("BLENDJAX_DATA is not set")
    return Path(os.environ["BLENDJAX_DATA"]).resolve()


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    """Tests neither read nor fill the user's cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BLENDJAX_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


GOOD = ["good", "great", "fine", "lovely", "superb"]
BAD = ["bad", "awful", "poor", "dull", "dreadful"]
FILLER = ["the", "film", "plot", "was", "and", "a", "cast", "very", "not", "story", "is", "music"]


@pytest.fixture(scope="session")
def teacher(tmp_path_factory):
    """A folder with a tiny random BERT that knows the letters and the words of `reviews`."""
    folder = tmp_path_factory.mktemp("teacher")
    source = Path(__file__).parent / "embedding" / "teachers" / "bert"
    pieces = [*(source / "vocab.txt").read_text().split(), *".,!?'", *GOOD, *BAD, *(set(FILLER) - {"a"})]
    vocabulary = {piece: index for index, piece in enumerate([*pieces[:5], *sorted(pieces[5:])])}
    tokenizer = BertWordPieceTokenizer(vocabulary)
    tokenizer.save(str(folder / "tokenizer.json"))
    weights = load_file(source / "model.safetensors")
    (words,) = (name for name in weights if "word_embeddings" in name)
    weights[words] = np.random.default_rng(0).normal(size=(len(vocabulary), 8)).astype(np.float32)
    save_file(weights, folder / "model.safetensors")
    shutil.copy(source / "config.json", folder)
    return str(folder)


@pytest.fixture(scope="session")
def reviews():
    """`reviews(count, seed)` gives texts and labels; one word of each text decides its label."""

    def make(count, seed=0):
        random = np.random.default_rng(seed)
        labels = [("bad", "good")[row % 2] for row in range(count)]
        texts = []
        for label in labels:
            words = [
                *random.choice(FILLER, random.integers(3, 9)),
                random.choice(GOOD if label == "good" else BAD),
            ]
            texts.append(" ".join(random.permutation(words)))
        return texts, labels

    return make
