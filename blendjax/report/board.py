"""A run for TensorBoard: curves per seed and their mean, settings, plots and the table."""

import re
import struct
import time
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import fields
from pathlib import Path

import numpy as np
from google.protobuf import text_format
from tensorboard.compat.proto.event_pb2 import Event
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.plugins.hparams.summary_v2 import hparams_pb
from tensorboard.plugins.projector import ProjectorConfig
from tensorboard.summary.writer.record_writer import RecordWriter

from blendjax.analysis.findings import Findings
from blendjax.analysis.metrics import Scores
from blendjax.analysis.record import Record
from blendjax.data.output import printable

PROJECTED_TOKENS = 2000
TEXTS_SEARCHED = 5000

Steps = defaultdict[int, list[Summary.Value]]


def write(folder: Path, name: str, record: Record, found: Findings, images: Mapping[str, bytes]) -> None:
    """Fill `folder` with the runs `mean` and `seed-N`. `images` are PNG files; `name` heads the settings."""
    mean = _steps(
        {tag: curve.mean(axis=0) for tag, curve in record.curves.items() if curve.size}, found, found
    )
    settings = {
        flag: value if isinstance(value, bool | int | float) else printable(str(value))
        for flag, value in record.settings.items()
    }
    mean[0] += hparams_pb(settings, trial_id=printable(name)).value
    mean[0] += [_image(tag, png) for tag, png in images.items()]
    _write_events(folder / "mean", mean)
    _write_projector(folder / "mean", record)
    for index, seed in enumerate(found.seeds):
        # A curve with fewer rows than there are seeds is shared by them, so it is shown as the mean alone.
        own = {tag: curve[index] for tag, curve in record.curves.items() if len(curve) == len(found.seeds)}
        _write_events(folder / f"seed-{seed.seed}", _steps(own, seed, found))


def _steps(curves: Mapping[str, np.ndarray], scores: Scores, found: Findings) -> Steps:
    steps: Steps = defaultdict(list)
    for score in fields(Scores):
        tag = f"{found.scored_on}/{score.name}"
        steps[0].append(Summary.Value(tag=tag, simple_value=getattr(scores, score.name)))
    for tag, curve in curves.items():
        for epoch, value in enumerate(curve.tolist(), 1):
            steps[epoch].append(Summary.Value(tag=tag, simple_value=value))
    return steps


def _image(tag: str, png: bytes) -> Summary.Value:
    width, height = struct.unpack_from(">II", png, 16)
    image = Summary.Image(width=width, height=height, colorspace=4, encoded_image_string=png)
    return Summary.Value(tag=tag, image=image)


def _write_events(run: Path, steps: Steps) -> None:
    # EventFileWriter would start a thread for each seed, and put the machine's name in the file's.
    run.mkdir(parents=True)
    now = time.time()
    with (run / f"events.out.tfevents.{now:.0f}.blendjax").open("wb") as file:
        writer = RecordWriter(file)
        writer.write(Event(wall_time=now, file_version="brain.Event:2").SerializeToString())
        for step, values in sorted(steps.items()):
            writer.write(Event(wall_time=now, step=step, summary=Summary(value=values)).SerializeToString())


def _write_projector(run: Path, record: Record) -> None:
    rows = _projected(record.tokens, record.train.texts)
    vectors = np.asarray(record.table[rows], np.float32)
    vectors.tofile(run / "table.bytes")
    lines = ["token\trow", *(f"{printable(record.tokens[row])}\t{row}" for row in rows)]
    (run / "tokens.tsv").write_text("\n".join(lines) + "\n", encoding="utf-8", newline="")
    config = ProjectorConfig()
    config.embeddings.add(
        tensor_name="table", tensor_path="table.bytes", tensor_shape=vectors.shape, metadata_path="tokens.tsv"
    )
    (run / "projector_config.pbtxt").write_text(text_format.MessageToString(config), encoding="utf-8")


def _projected(tokens: Sequence[str], texts: Sequence[str]) -> list[int]:
    """The words common in the training texts, then tokens spread evenly over the table."""
    sample = texts[:: 1 + len(texts) // TEXTS_SEARCHED]
    frequency = Counter(word for text in sample for word in set(re.findall(r"\w+", text[:2000].lower())))
    counts = np.array([frequency.get(token.lstrip("▁Ġ").lower(), 0) for token in tokens])
    # A word of a single text would give that text away.
    common = np.argsort(-counts, kind="stable")[: min(np.count_nonzero(counts > 1), PROJECTED_TOKENS)]
    others = np.setdiff1d(np.arange(len(tokens)), common)
    spare = min(PROJECTED_TOKENS - len(common), len(others))
    return [*common.tolist(), *others[np.linspace(0, len(others) - 1, spare).astype(int)].tolist()]
