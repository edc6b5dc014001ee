"""Entry point of `python -m blendjax`."""

from blendjax.cli import main

if __name__ == "__main__":
    main()
