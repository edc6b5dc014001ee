from tests.runtime.conftest import command, models, saved  # noqa: F401
