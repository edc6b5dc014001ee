"""The model file: a zip of JSON, text, arrays and perhaps an ONNX graph. docs/model-file.md describes it."""

import io
import json
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import safetensors.numpy

from blendjax.errors import InputError
from blendjax.runtime.tokens import START, UNKNOWN

NAME = "model.bjx"
FORMAT, VERSION = "blendjax", 2
"""The newest version. A file states the oldest that can hold it: 1 for a classifier, and 2 for a tagger."""
MAX_BYTES = 1_000_000_000
"""Of the contents, after decompression."""
AXES = {
    "bias": "classes",
    "prior": "classes",
    "familiarity": "pieces",
    "weights": "pieces",
    "bigrams": "bigrams",
    "head": "statistics classes",
    "scores.codes": "components pieces",
    "scores.basis": "components scores",
    "bigram_scores.codes": "bigram_components bigrams",
    "bigram_scores.basis": "bigram_components bigram_scores",
    "table.codes": "dim pieces",
    "table.step": "one",
    "tuned.rows": "tuned",
    "tuned.codes": "tuned_components tuned",
    "tuned.basis": "tuned_components dim",
    "stack_head": "summary classes",
    "spelling.codes": "spelling_components values",
    "spelling.basis": "spelling_components spelling",
    "pieces.codes": "piece_components pieces",
    "pieces.basis": "piece_components piece",
    "mix.kernel": "joined word",
    "mix.bias": "word",
}
"""The shape of each array that a file may hold."""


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
            inner = next(path.glob(f"*/{NAME}"), None)
            advice = (
                f"Name one run, such as {inner.parent}"
                if inner
                else "If its run was cut short, finish it with --resume"
            )
            raise InputError(f"{path} has no {NAME}. {advice}.")
        return path / NAME
    if path.exists():
        return path
    # A missing file in a folder that exists is a slip of the finger, and is not sent to the hub.
    is_id = isinstance(source, str) and re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", source) and path.suffix != ".bjx"
    if is_id and not path.parent.exists() and path.parent.name != "runs":
        try:
            from blendjax.embedding.hub import fetch

            return fetch(source, NAME)
        except ModuleNotFoundError:
            raise InputError(
                f"{source} is no file here, and a hub id needs blendjax's full install."
            ) from None
    raise InputError(f"{source} does not exist. Give a run folder, a {NAME} file or a hub id.")


def encode(contents: Contents) -> bytes:
    members = {
        "model.json": json.dumps({"format": FORMAT, "version": 1} | contents.header).encode(),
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
        raise InputError(
            f"{source} is not a blendjax model. Name the run folder, or the {NAME} in it, first."
        )
    with refusing_damage(source), zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
            raise InputError(f"{source} unpacks to over {MAX_BYTES:,} bytes, so it is not a blendjax model.")
        header = json.loads(_read(archive, "model.json")) if "model.json" in archive.namelist() else {}
        if not isinstance(header, dict) or header.get("format") != FORMAT:
            raise InputError(f"{source} is a zip file, but not a blendjax model. Give a {NAME} file.")
        if header["version"] > VERSION:
            raise InputError(
                f"{source} has format version {header['version']}, and this blendjax reads up to {VERSION}. "
                "Upgrade blendjax."
            )
        pieces = _read(archive, "pieces.txt").decode().split("\n")
        arrays = safetensors.numpy.load(_read(archive, "arrays.safetensors"))
        _check_header(header, pieces)
        values = 1 + sum(map(len, header.get("features", {}).values()))
        _check_arrays(
            arrays, {"classes": len(header["classes"]), "pieces": len(pieces), "values": values, "one": 1}
        )
        return Contents(header, pieces, arrays, _read(archive, "stack.onnx"))


def _read(archive: zipfile.ZipFile, name: str) -> bytes:
    """A member may understate its size. zipfile stops there only for deflate, and only if given a count."""
    member = archive.getinfo(name)
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError(f"{name} is not deflated")
    with archive.open(member) as stream:
        return stream.read(member.file_size + 1)


def _check_header(header: dict[str, Any], pieces: list[str]) -> None:
    flags, limits = (
        (("paired", "multilabel"), ("max_length", "max_tokens")) if header["task"] != "tag" else ((), ())
    )
    if not (
        pieces[:2] == [START, UNKNOWN]
        and isinstance(header["classes"], list)
        and all(isinstance(label, str | int | float) for label in header["classes"])
        and all(isinstance(header[name], bool) for name in flags)
        and all(isinstance(header[name], int) and header[name] > 0 for name in limits)
    ):
        raise ValueError("the header or the first pieces are not those of a model")


def _check_arrays(arrays: dict[str, np.ndarray], sizes: dict[str, int]) -> None:
    """NumPy would broadcast many wrong shapes, and a wrong row would show only on the texts that use it."""
    for name, array in arrays.items():
        if not np.isfinite(array).all():
            raise ValueError(f"{name} is not finite")
        for axis, size in zip(AXES[name].split(), array.shape, strict=True) if name in AXES else ():
            if sizes.setdefault(axis, size) != size:
                raise ValueError(f"{name} has {size} {axis}, not {sizes[axis]}")


@contextmanager
def refusing_damage(source: str) -> Iterator[None]:
    """Turn what a damaged file makes its readers raise into one message."""
    try:
        yield
    except (InputError, ImportError, MemoryError):
        raise
    except Exception as error:  # The errors of safetensors and onnxruntime have no narrower base.
        raise InputError(f"{source} is damaged or cut short. Copy it again, or train it again.") from error
