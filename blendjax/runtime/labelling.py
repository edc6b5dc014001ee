"""A file of any length, written again with a model's predictions."""

import io
import json
import logging
from typing import TextIO

from blendjax.data.conllu import Sentence, in_batches, stream_any
from blendjax.data.options import Reading
from blendjax.data.output import CsvWriter, printable
from blendjax.data.stream import Stream, stream
from blendjax.runtime.model import Model
from blendjax.runtime.results import Results
from blendjax.runtime.tagger import TaggerModel
from blendjax.runtime.wanted import Wanted

log = logging.getLogger(__name__)

_DOUBTS = {
    "no_evidence": "were empty or wholly unknown, and got the largest class",
    "truncated": "were longer than the model reads",
}


def label(model: Model, source: str, reading: Reading, file: TextIO, wanted: Wanted, as_csv: bool) -> None:
    results = Results(model, wanted, as_text=as_csv)
    with stream(source, reading, like=model.layout, pairs=model.paired) as rows:
        (_write_csv if as_csv else _write_jsonl)(file, _header(rows.header, results.names), rows, results)
    for flag, meaning in _DOUBTS.items():
        if results.counts[flag] and not wanted.flags:
            log.warning("%s of the texts %s. --flags marks them.", f"{results.counts[flag]:,}", meaning)


def tag(model: TaggerModel, source: str, encoding: str | None, file: TextIO) -> None:
    if isinstance(file, io.TextIOWrapper):
        file.reconfigure(newline="")
    for batch in in_batches(stream_any(source, model.classes_, encoding)):
        tags = model.predict([sentence.words for sentence in batch])
        file.write("".join(map(Sentence.written, batch, tags)))


def _header(given: list[str], added: list[str]) -> list[str]:
    """The input's columns give way to ours, and to each other, so that no name has two meanings."""
    taken, header = set(added), []
    for name in given:
        new = name
        while new in taken or (new != name and new in given):
            new = f"input_{new}"
        if new != name:
            log.warning(printable(f"The input's column {name!r} is written as {new!r}."))
        taken.add(new)
        header.append(new)
    return header + added


def _write_csv(file: TextIO, header: list[str], batches: Stream, results: Results) -> None:
    writer = CsvWriter(file)
    writer.writerow(header)
    for batch in batches:
        writer.write_columns([*batch.columns, *results.columns(batch.inputs).values()])


def _write_jsonl(file: TextIO, header: list[str], batches: Stream, results: Results) -> None:
    encode = json.JSONEncoder(ensure_ascii=False).encode
    for batch in batches:
        rows = zip(*batch.columns, *results.columns(batch.inputs).values(), strict=True)
        text = "".join([encode(dict(zip(header, row, strict=True))) + "\n" for row in rows])
        # JSON allows these inside a string, but many readers end a line there.
        file.write(text.replace("\x85", "\\u0085").replace("\u2028", "\\u2028").replace("\u2029", "\\u2029"))
