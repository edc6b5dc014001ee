"""What a run or a trial is known by when it is resumed: its settings, and hashes of what it reads."""

import os
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

from blendjax.config import Blend, Config
from blendjax.data.examples import Examples
from blendjax.data.treebank import Treebank
from blendjax.embedding import hub
from blendjax.embedding.cache import checksum, digest
from blendjax.embedding.vector_files import locate
from blendjax.runs.inputs import Inputs, is_named
from blendjax.runs.treebanks import Treebanks

_PATHS = ("file", "test", "dev", "unlabelled")


def anchored(config: Config) -> Config:
    """With absolute paths, so that `config.toml` replays from any folder."""

    def absolute(source: Any) -> Any:
        is_path = source and not is_named(source) and Path(source).exists()
        return os.fspath(Path(source).resolve()) if is_path else source

    blend = config.blend
    files = {"static": absolute(blend.static), "sent2vec": absolute(blend.sent2vec)}
    return replace(
        config,
        file=absolute(config.file),
        data=replace(config.data, **{name: absolute(getattr(config.data, name)) for name in _PATHS[1:]}),
        blend=replace(blend, teacher=tuple(map(absolute, blend.teacher)), **files),
    )


def of_run(config: Config, inputs: Inputs | Treebanks, settled: Blend) -> dict[str, Any]:
    """The settings, with the contents of files in place of their paths. The rows tell the task."""
    identity = {
        name: value for name, value in anchored(config).flat().items() if name not in (*_PATHS, "task")
    }
    identity["the training rows"] = of_rows(inputs.train)
    for name, rows in {"test": inputs.test, "dev": inputs.dev, "unlabelled": inputs.unlabelled}.items():
        identity[f"the {name} rows"] = rows and of_rows(rows)
    for contents, _ in filter(None, map(of_vectors, (settled.static, settled.sent2vec))):
        identity.setdefault("the vector files", []).append(contents)
    return identity | {
        "the teacher": list(map(hub.revision, settled.teacher)),
        "the blendjax version": version("blendjax"),
    }


def of_rows(rows: Examples | Treebank | None) -> str:
    if isinstance(rows, Treebank):
        return digest([rows.words, rows.tags])
    return digest([rows.texts, rows.pairs, rows.labels, rows.groups] if rows else [])


def of_vectors(name: str | None) -> tuple[str, str | None] | None:
    """Of the file, and the name of the member if it is an archive."""
    if name is None:
        return None
    found = locate(name)
    with found.path.open("rb") as file:
        return checksum(file), found.member
