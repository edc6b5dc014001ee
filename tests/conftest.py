import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def data():
    """The folder of real public data."""
    if not os.environ.get("BLENDJAX_DATA"):
        pytest.skip("BLENDJAX_DATA is not set")
    return Path(os.environ["BLENDJAX_DATA"]).resolve()
