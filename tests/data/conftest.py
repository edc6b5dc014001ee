import csv
import io

import pytest

from blendjax.data.reader import EXAMPLE


@pytest.fixture(scope="session")
def rows():
    """Forty (text, label) rows of the bundled example, and two that need care."""
    with EXAMPLE.open(encoding="utf-8", newline="") as file:
        plain = [tuple(row) for row in csv.reader(file)][1:41]
    return [*plain, ('The café’s "crème brûlée" dish; cracked, sadly', "returns"), ("NA", "product")]


@pytest.fixture(scope="session")
def as_csv():
    def as_csv(rows, **dialect):
        text = io.StringIO()
        csv.writer(text, **{"lineterminator": "\n"} | dialect).writerows(rows)
        return text.getvalue()

    return as_csv


@pytest.fixture(scope="session")
def save(tmp_path_factory):
    def save(content, name="data.csv"):
        path = tmp_path_factory.mktemp("data") / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save
