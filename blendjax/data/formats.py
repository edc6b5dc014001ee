"""From a path to a table, whatever the format."""

import json
import re
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from itertools import chain
from pathlib import Path

from blendjax.data import names
from blendjax.data.delimited import SEPARATORS, read_delimited, take_lines
from blendjax.data.examples import Layout
from blendjax.data.options import Reading
from blendjax.data.records import read_json, read_parquet
from blendjax.data.table import Row, Table, in_blocks
from blendjax.data.text import STDIN, check_size, chunks, lines_of, name_of
from blendjax.errors import InputError

_PREFIX = "__label__"
_TABLES = (".csv", ".tsv", ".tab", ".psv")
_JSON = (".json", ".jsonl", ".ndjson")
_FOREIGN = (
    ".xls",
    ".ods",
    ".numbers",
    ".zip",
    ".tar",
    ".tgz",
    ".bz2",
    ".xz",
    ".7z",
    ".pdf",
    ".docx",
    ".pkl",
    ".bjx",
)


@contextmanager
def open_table(
    path: Path, options: Reading, like: Layout | None, *, labelled: bool, whole: bool
) -> Iterator[Table]:
    """`whole` says that all rows will be kept in memory, so that the size limits apply."""
    like = like or Layout()
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    with ExitStack() as stack:
        if path != STDIN and path.is_dir():
            yield _read_folder(path, options.encoding, labelled, whole)
        elif suffix in (".parquet", ".pq") and path.exists():
            yield read_parquet(path, whole=whole)
        elif suffix in (".xlsx", ".xlsm") and path.exists():
            from blendjax.data.workbook import read_workbook

            yield read_workbook(path, options, _expected_names(options, like), stack)
        elif suffix == ".conllu":
            raise InputError(f"{path} holds tagged words, which are for a tagger. Give a table of texts.")
        elif suffix in _FOREIGN:
            raise InputError(f"{path}: {suffix} files are not read. Give the table as CSV or xlsx.")
        else:
            notes: list[str] = []
            text = chunks(path, options.encoding, whole=whole, long_lines=suffix == ".json", notes=notes)
            lines = lines_of(stack.enter_context(closing(text)))
            table = _read_text(name_of(path), suffix, lines, options, like, labelled)
            yield replace(table, notes=notes + table.notes)


def _read_text(
    source: str,
    suffix: str,
    lines: Iterator[str],
    options: Reading,
    like: Layout,
    labelled: bool,
) -> Table:
    head = take_lines(lines)
    lines = chain(head, lines)
    used = [line for line in head[:100] if line.strip()]
    start = "".join(used)[:1000]
    if start.count("\0") * 50 > len(start) + 100:
        raise InputError(f"{source} is not text. Give it its format's suffix, or name its --encoding.")
    if options.separator is None:
        if suffix in _JSON or (suffix not in _TABLES and re.match(r'\s*(\[\s*)?\{\s*"', start)):
            return read_json(source, lines)
        marked = sum(bool(re.search(rf"(^|\s){_PREFIX}[^\s,;]+,?(\s|$)", line)) for line in used)
        if marked * 2 > len(used) and (_PREFIX in used[0] or suffix not in _TABLES):
            return Table(source, ["text", "label"], in_blocks(enumerate(map(_fasttext_row, lines), 1)))
    if not labelled and suffix not in _TABLES and _is_plain(used, options, like):
        options = replace(options, separator="none")
    return read_delimited(source, lines, options, _expected_names(options, like))


def _expected_names(options: Reading, like: Layout) -> list[str]:
    others = (
        options.pair_column,
        options.label_column,
        options.group_column,
        like.pair_column,
        like.label_column,
    )
    return [
        name for name in (*options.text_column, *like.text_columns, *others) if name and not name.isdecimal()
    ]


def _is_plain(lines: list[str], options: Reading, like: Layout) -> bool:
    """Whether a file with no table's suffix holds one text a line. It does, unless something says not."""
    if options.separator or options.header == "yes" or options.pair_column or like.pair_column:
        return False
    if any(map(str.isdecimal, options.text_column)):
        return False
    if any(map(str.isdecimal, like.text_columns)) and all("\t" in line for line in lines):
        return False
    cells = re.split(f"[{SEPARATORS}]", lines[0].strip()) if lines else []
    wanted = set(map(names.key, [*options.text_column, *like.text_columns]))
    if any(names.key(cell) in wanted and not cell.isdecimal() for cell in cells):
        # "Text, or call me if you can" is no header.
        return any(cell.startswith(" ") and len(cell.split()) > 2 for cell in cells)
    return len(cells) < 2 or not any(map(names.is_text, cells)) or any(" " in cell for cell in cells)


def _fasttext_row(line: str) -> Row:
    words = line.split()
    labels = [word.removeprefix(_PREFIX) for word in words if word.startswith(_PREFIX)]
    text = " ".join(word for word in words if not word.startswith(_PREFIX))
    return [text, json.dumps(labels, ensure_ascii=False) if len(labels) > 1 else "".join(labels)]


def _read_folder(folder: Path, encoding: str | None, labelled: bool, whole: bool) -> Table:
    """One text per file, labelled by the subfolder that it is in."""
    files = sorted(
        relative
        for relative in (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
        if not any(part.startswith((".", "__MACOSX")) for part in relative.parts)
        and relative.name.lower() not in ("thumbs.db", "desktop.ini")
    )
    for file in files:
        if Path(file.name.lower().removesuffix(".gz")).suffix in (
            *_TABLES,
            *_JSON,
            ".xlsx",
            ".parquet",
            ".conllu",
        ):
            if len(file.parts) > 1 or all(len(other.parts) == 1 for other in files):
                raise InputError(
                    f"{folder} holds tables, not one text per file. Name one, such as {folder / file}."
                )
        elif labelled and len(file.parts) > 2:
            raise InputError(
                f"{folder} has folders inside its class folders. Name the one whose subfolders are the "
                f"classes, such as {folder / file.parent.parent}."
            )
    if whole:
        check_size(folder, sum((folder / file).stat().st_size for file in files), len(files))

    def row(file: Path) -> Row:
        label = file.parts[0] if len(file.parts) > 1 else ""
        text = "".join(chunks(folder / file, encoding, whole=True)) if label or not labelled else ""
        return [file.as_posix(), text, label]

    return Table(
        str(folder), ["file", "text", "label"], in_blocks(enumerate(map(row, files), 1)), unit="file"
    )
