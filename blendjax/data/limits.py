"""The largest inputs that are read. docs/data.md states them."""

MAX_TEXT = 5_000_000
"""Characters in one text."""
MAX_LINE = 16_000_000
"""Characters in one line, or in one quoted row that spans lines."""
MAX_BYTES = 1_000_000_000
"""Decompressed size of a file that is held in memory. A streamed file has no such limit."""
MAX_ROWS = 5_000_000
"""Lines or rows of a file that is held in memory."""
MAX_CLASSES = 1_000
