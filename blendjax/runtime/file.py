"""The model file: a zip of JSON, text, arrays and perhaps an ONNX graph. docs/model-file.md describes it."""

import io
import json
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import safetensors.numpy

from blendjax.errors import InputError

NAME = "model.bjx"
FORMAT, VERSION = "blendjax", 1
MAX_BYTES = 1_000_000_000
"""Of the contents, after decompression."""


class Contents(NamedTuple):
    header: dict[str, Any]
    pieces: list[str]
    arrays: dict[str, np.ndarray]
    graph: bytes
    """Empty if the model has no stack."""


def locate(source: str | Path) -> Path:
    """The model file of a path, a run folder or a hub id such as `owner/name`."""
    path = Path(source)
    if path.is_dir():
        if not (path / NAME).is_file():
            raise InputError(f"{path} has no {NAME}. If its run was cut short, finish it with --resume.")
        return path / NAME
    if path.exists():
        return path
    # A missing file in a folder that exists is a slip of the finger, and is not sent to the hub.
    is_id = isinstance(source, str) and re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", source) and path.suffix != ".bjx"
    if is_id and not path.parent.exists() and path.parent.name != "runs":
        from blendjax.embedding.hub import fetch

        return fetch(source, NAME)
    raise InputError(f"{source} does not exist. Give a run folder, a {NAME} file or a hub id.")


def encode(contents: Contents) -> bytes:
    members = {
        "model.json": json.dumps({"format": FORMAT, "version": VERSION} | contents.header).encode(),
        "pieces.txt": "\n".join(contents.pieces).encode(),
        "arrays.safetensors": safetensors.numpy.save(
            {name: np.ascontiguousarray(array) for name, array in contents.arrays.items()}
        ),
        "stack.onnx": contents.graph,
    }
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in members.items():
            # A ZipInfo's fixed date makes equal models equal files.
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def decode(data: bytes, source: str) -> Contents:
    if not data.startswith(b"PK"):
        raise InputError(f"{source} is not a blendjax model. Give a run folder, or the {NAME} in it.")
    with refusing_damage(source), zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
            raise InputError(f"{source} unpacks to over {MAX_BYTES:,} bytes, so it is not a blendjax model.")
        header = json.loads(archive.read("model.json")) if "model.json" in archive.namelist() else {}
        if header.get("format") != FORMAT:
            raise InputError(f"{source} is a zip file, but not a blendjax model. Give a {NAME} file.")
        if header["version"] > VERSION:
            raise InputError(
                f"{source} has format version {header['version']}, and this blendjax reads up to {VERSION}. "
                "Upgrade blendjax."
            )
        pieces = archive.read("pieces.txt").decode().split("\n")
        arrays = safetensors.numpy.load(archive.read("arrays.safetensors"))
        return Contents(header, pieces, arrays, archive.read("stack.onnx"))


@contextmanager
def refusing_damage(source: str) -> Iterator[None]:
    """Turn what a damaged file makes its readers raise into one message."""
    unreadable = (
        zipfile.BadZipFile,
        zlib.error,
        safetensors.SafetensorError,
        EOFError,
        OSError,
        RuntimeError,
    )
    try:
        yield
    except InputError:
        raise
    except (*unreadable, LookupError, ValueError, TypeError, AttributeError, OverflowError) as error:
        raise InputError(f"{source} is damaged or cut short. Copy it again, or train it again.") from error
