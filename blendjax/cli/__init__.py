"""The `blendjax` command. Each subcommand is a module here with a `main(argv)`, imported only when called."""

import atexit
import gc
import importlib
import io
import logging
import os
import sys
from typing import NoReturn

from blendjax.errors import InputError

COMMANDS = {
    "train": "Train a classifier or a tagger, and report on it.",
    "predict": "Label new texts, or tag their words.",
    "evaluate": "Score a model on labelled texts.",
    "inspect": "Show how a file is read, before any training.",
    "embed": "Write a blended table as word vectors.",
    "sweep": "Run a grid of settings on the same draws and seeds.",
    "study": "Train and measure many taggers on the same treebanks.",
    "compare": "Test whether one run or model beats another.",
    "measure": "Measure the memory, size, speed and energy of prediction.",
    "skyline": "Keep the rows of a table that no other row beats.",
    "export": "Write a model as ONNX.",
}


def main(argv: list[str] | None = None) -> None:
    command, *rest = (sys.argv[1:] if argv is None else argv) or ["--help"]
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    if command in ("-h", "--help"):
        lines = (f"  {name:10}{purpose}" for name, purpose in COMMANDS.items())
        print("usage: blendjax COMMAND [--help], or blendjax --version\n", *lines, sep="\n")
        return
    if command == "--version":
        from importlib.metadata import version

        print(f"blendjax {version('blendjax')}")
        return
    if command not in COMMANDS:
        _fail(f"There is no command {command!r}. Choose one of: {', '.join(COMMANDS)}.")

    # Python would search the libraries' objects for cycles many times while importing, and again at exit.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    notes = logging.getLogger("blendjax")
    notes.handlers, notes.propagate = [logging.StreamHandler()], False
    notes.setLevel(logging.INFO)
    try:
        importlib.import_module(f"blendjax.cli.{command}").main(rest)
        sys.stdout.flush()
    except BrokenPipeError:  # The reader, such as `head`, has all it wants.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except (InputError, OSError) as error:
        _fail(str(error))
    except ModuleNotFoundError as error:  # The smallest install has only what prediction needs.
        _fail(f"This needs the module {error.name}. Install blendjax with its dependencies.")
    except KeyboardInterrupt:
        sys.exit(130)
    finally:
        notes.handlers, notes.propagate = [], True


def _fail(message: str) -> NoReturn:
    print(f"blendjax: {message}", file=sys.stderr)
    sys.exit(2)
