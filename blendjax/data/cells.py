"""The fast way through well-formed CSV: a few passes over a whole block, and no loop over its characters.

The `csv` module spends about 10 ns on each character, which is most of the time of reading a large file.
"""

import re

from blendjax.data.output import GUARD
from blendjax.data.table import Grid

_CELL_END, _ROW_END = "\0", "\1"
_GUARD_AT_START = re.compile(f"{GUARD.pattern}(?<={_CELL_END}.)")


def split_rows(text: str, separator: str, width: int, *, quoted: bool) -> Grid | None:
    """The rows of `text`, less formula guards; None unless all are well formed and `width` cells wide."""
    if _CELL_END in text or _ROW_END in text or not text.endswith("\n"):
        return None
    # Pieces lie in turn outside and inside quotes; the outline has one quote in place of each inside.
    pieces = f"\n{text}".split('"') if quoted else [f"\n{text}"]
    outline = '"'.join(pieces[::2])
    edge = f'["\n{re.escape(separator)}]'
    if len(pieces) % 2 == 0 or (len(pieces) > 1 and re.search(f'"(?:(?!{edge})|(?<!{edge}"))', outline)):
        return None
    count = outline.count("\n") - 1
    if separator != "\n":
        outline = outline.replace(separator, _CELL_END)
    outline = outline.replace("\n", _CELL_END + _ROW_END + _CELL_END)
    if len(pieces) > 1:
        pieces[::2] = [piece or '"' for piece in outline.split('"')]  # Nothing lies between a doubled quote.
        outline = "".join(pieces)
    cells = (_GUARD_AT_START.sub("", outline) if quoted else outline).split(_CELL_END)
    step = width + 1
    if len(cells) != count * step + 3 or cells[1::step].count(_ROW_END) != count + 1:
        return None
    return Grid([cells[2 + column : -1 : step] for column in range(width)])
