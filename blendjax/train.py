"""Entry point of `python -m blendjax.train`."""

import sys

from blendjax.cli import main

if __name__ == "__main__":
    main(["train", *sys.argv[1:]])
