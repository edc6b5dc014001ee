import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from blendjax.embedding.cache import cached

ARRAYS = {"matrix": np.arange(6, dtype="f4").reshape(2, 3).T, "words": np.array(["é", "b"]), "n": np.array(3)}


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("BLENDJAX_CACHE", str(tmp_path))
    return tmp_path / "kind"


def test_an_entry_is_built_once_per_key():
    cached("kind", {"a": 1, "b": [2]}, lambda: ARRAYS)
    np.testing.assert_equal(cached("kind", {"b": [2], "a": 1}, pytest.fail), ARRAYS)
    assert cached("kind", {"a": 1, "b": [3]}, dict) == {}


def test_damage_anywhere_is_rebuilt(cache):
    cached("kind", 0, lambda: ARRAYS)
    (path,) = (path for path in cache.iterdir() if not path.suffix)
    whole = path.read_bytes()
    for at in range(0, len(whole), 23):
        for damaged in (whole[:at], whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :]):
            path.write_bytes(damaged)
            np.testing.assert_equal(cached("kind", 0, lambda: ARRAYS), ARRAYS)
            assert path.read_bytes() == whole


def test_simultaneous_callers_share_one_build():
    builds = []

    def build():
        builds.append(time.sleep(0.1))
        return ARRAYS

    with ThreadPoolExecutor(3) as pool:
        np.testing.assert_equal(list(pool.map(lambda _: cached("kind", 0, build), range(3))), [ARRAYS] * 3)
    assert len(builds) == 1


def test_objects_are_not_pickled_and_a_failed_write_leaves_nothing(cache):
    with pytest.raises(ValueError, match="allow_pickle"):
        cached("kind", 0, lambda: {"objects": np.array([{}])})
    assert {path.suffix for path in cache.iterdir()} <= {".lock"}
