"""Sentences for tagging: CoNLL-U, two columns of word and tag, or raw text."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, chain, groupby
from pathlib import Path

from blendjax.data.options import is_conllu
from blendjax.data.text import chunks, lines_of, name_of
from blendjax.errors import InputError

_NOT_A_WORD = re.compile(r"[0-9]+[-.][0-9]+")
"""The id of a multiword range or of an empty node."""
_TABBED = re.compile(r"\ufeff? *+(?P<word>[^\t]++)\t *(?P<tag>\S+)\s*")
_SPACED = re.compile(r"\ufeff?[ \t]*(?P<word>[^ \t]+)[ \t]+(?P<tag>\S+)\s*")
_HEADER = re.compile(r"(word|token|form)s?\s+([ux]?pos([-_]?tag)?|tag|label)s?", re.IGNORECASE)
_IN_COLUMNS = re.compile(r"\.(conllu?|tsv|tab|csv)(\.gz)?$", re.IGNORECASE)


@dataclass(frozen=True)
class Sentence:
    words: tuple[str, ...]
    tags: tuple[str | None, ...]
    """None where the file has `_`."""
    line: int
    """The line of the first word, from 1."""
    around_tags: tuple[str, ...]
    """The sentence's part of the file, comments and blank lines included, with the tags cut out."""

    @property
    def lines(self) -> list[int]:
        """Each word's line."""
        steps = (part.count("\n") or part.count("\r") for part in self.around_tags[1:-1])
        return list(accumulate(steps, initial=self.line))

    def written(self, tags: Sequence[str | None]) -> str:
        """The sentence as it was read, but with these tags. Write it with `newline=""`."""
        pieces = zip(self.around_tags[:-1], (tag or "_" for tag in tags), strict=True)
        return "".join(chain.from_iterable(pieces)) + self.around_tags[-1]


def read_sentences(path: str | Path, encoding: str | None = None) -> list[Sentence]:
    path = Path(path)
    sentences = list(_parse(name_of(path), lines_of(chunks(path, encoding, whole=True, verbatim=True))))
    if not sentences:
        raise InputError(f"{name_of(path)} has no sentences. Check the file.")
    return sentences


def stream_sentences(path: str | Path, encoding: str | None = None) -> Iterator[Sentence]:
    """Like `read_sentences`, in flat memory. `-` is standard input."""
    path = Path(path)
    return _parse(name_of(path), lines_of(chunks(path, encoding, whole=False, verbatim=True)))


def stream_any(
    path: str | Path, tags: Collection[str], encoding: str | None = None, whole: bool = False
) -> Iterator[Sentence]:
    """Either form of tagged words, or else raw text: an untagged sentence for each line that is not blank.

    The first line that is not a comment decides. With `whole`, the limits of a file in memory apply.
    """
    # The format prescribes UTF-8, and guessing would take a fifth of a tagger's memory.
    encoding = encoding or ("utf-8" if is_conllu(path) and not whole else None)
    lines = lines_of(chunks(Path(path), encoding, whole=whole, verbatim=True))
    seen, first = [], ""
    for line in lines:
        seen.append(line)
        if (first := line.removeprefix("\ufeff").strip()) and not first.startswith("#"):
            break
    lines, cells = chain(seen, lines), first.split()
    paired = _TABBED.fullmatch(first) or (len(cells) == 2 and cells[1] in {"_", *tags})
    numbered = re.match(r"1(-\d+)?(\t.*\t|\s+\S+\s.*\s_\s)", first)
    if paired or numbered or _IN_COLUMNS.search(str(path)):
        return _parse(name_of(Path(path)), lines)
    texts = (line.removeprefix("\ufeff") for line in lines)
    return (from_text(text, line) for line, text in enumerate(texts, 1) if text.strip())


def in_batches(sentences: Iterable[Sentence], words: int = 8000) -> Iterator[list[Sentence]]:
    batch, size = [], 0
    for sentence in sentences:
        batch.append(sentence)
        if (size := size + len(sentence.words)) >= words:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def from_text(text: str, line: int = 1) -> Sentence:
    """Split at white space, then part punctuation from both ends of each piece; `...` stays together."""
    words: list[str] = []
    around = [f"# sent_id = {line}\n# text = {' '.join(text.split())}\n"]
    for piece in text.split():
        parts = _part_punctuation(piece)
        for index, word in enumerate(parts, 1):
            words.append(word)
            around[-1] += f"{len(words)}\t{word}\t_\t"
            around.append("\t_" * 5 + ("\t_\n" if index == len(parts) else "\tSpaceAfter=No\n"))
    around[-1] += "\n"
    return Sentence(tuple(words), (None,) * len(words), line, tuple(around))


def _part_punctuation(piece: str) -> list[str]:
    inner = [index for index, char in enumerate(piece) if not unicodedata.category(char).startswith("P")]
    start, end = (inner[0], inner[-1] + 1) if inner else (0, 0)
    before, after = (["".join(run) for _, run in groupby(edge)] for edge in (piece[:start], piece[end:]))
    return [*before, *filter(None, [piece[start:end]]), *after]


def _parse(source: str, lines: Iterator[str]) -> Iterator[Sentence]:
    words: list[str] = []
    tags: list[str | None] = []
    around: list[str] = []
    between: list[str] = []
    finished = None  # Held back, so that whatever follows the last sentence can be added to it.
    form, first = None, 0
    for number, line in enumerate(chain(lines, [""]), 1):
        bare = line.removeprefix("\ufeff").strip()
        if not bare:
            between.append(line)
            if words:
                if finished:
                    yield finished
                finished = Sentence(tuple(words), tuple(tags), first, (*around, "".join(between)))
                words, tags, around, between = [], [], [], []
            continue
        comment = _is_comment(bare, form) if bare[0] == "#" else number == 1 and _HEADER.fullmatch(bare)
        if form is None and not comment:
            form = "conllu" if _starts_conllu(bare) else "tabbed" if "\t" in bare else "spaced"
        try:
            if comment:
                word = None
            elif form == "conllu":
                word = _conllu_word(line, len(words) + 1)
            else:
                word = _paired_word(line, _TABBED if form == "tabbed" else _SPACED)
        except InputError as error:
            raise InputError(f"{source}, line {number}, {error}") from None
        if word is None:
            between.append(line)
            continue
        text, start, end = word
        first = first if words else number
        words.append(text)
        tags.append(None if line[start:end] == "_" else line[start:end])
        around.append("".join(between) + line[:start])
        between = [line[end:]]
    if finished:
        *most, last = finished.around_tags
        yield replace(finished, around_tags=(*most, last + "".join(between)))


def _starts_conllu(line: str) -> bool:
    return re.match(r"[0-9][-.0-9]*\s+\S+\s+\S", line) is not None and line.count("\t") != 1


def _is_comment(line: str, form: str | None) -> bool:
    """Of a line that starts with `#`. In a file of two columns, `#` and `#hashtag` can be words."""
    if form == "spaced":
        return len(line.split()) != 2
    return form == "conllu" or re.fullmatch(r"\S+\t *\S+", line) is None


def _conllu_word(line: str, due: int) -> tuple[str, int, int] | None:
    """The word on a line and the span of its tag, or None if the line holds no word."""
    cells = line.rstrip().split("\t")
    if len(cells) != 10:
        raise InputError(f"has {len(cells)} tab-separated columns; CoNLL-U has 10. Correct the line.")
    number = cells[0].removeprefix("\ufeff")
    if number != str(due):
        if _NOT_A_WORD.fullmatch(number):
            return None
        raise InputError(
            f"has the id {number[:20]!r} where {due} is due. "
            "Number each sentence's words from 1, and put a blank line between sentences."
        )
    tag = cells[3].strip()
    if not cells[1] or not tag:
        raise InputError("has an empty FORM or UPOS column. Write _ for a missing tag.")
    start = len(cells[0]) + len(cells[1]) + len(cells[2]) + 3 + cells[3].index(tag)
    return cells[1], start, start + len(tag)


def _paired_word(line: str, pattern: re.Pattern[str]) -> tuple[str, int, int]:
    if (found := pattern.fullmatch(line)) is None:
        raise InputError(
            "is neither CoNLL-U nor a word and its tag. Write _ for a missing tag, "
            "or give raw text to a tagger in a .txt file, one sentence a line."
        )
    return found["word"].strip(), *found.span("tag")
