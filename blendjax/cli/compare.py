"""`blendjax compare`: whether one run or model beats another."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Annotated

import tyro

from blendjax.cli.flags import Switch, parse
from blendjax.data.options import Reading
from blendjax.errors import InputError


@dataclass(frozen=True)
class Arguments:
    """Test each run or model against the first, on the same rows."""

    models: Annotated[list[str], tyro.conf.Positional, tyro.conf.arg(metavar="RUN RUN [RUN ...]")]
    """Run folders; with --test, model files too."""
    test: str | None = None
    """Score the saved models on this labelled file, in place of the scores that the runs recorded."""
    json: Switch = False
    """Write JSON."""
    reading: Reading = field(default_factory=Reading)

    def __post_init__(self) -> None:
        if len(self.models) < 2:
            raise InputError("Name two or more runs, as in: blendjax compare runs/old runs/new")


def main(argv: list[str]) -> None:
    arguments = parse(Arguments, "compare", argv)

    from blendjax.analysis import comparison, scorecard
    from blendjax.cli.scoring import predictions
    from blendjax.report.comparison import describe

    def card(model: str) -> scorecard.Scorecard:
        if arguments.test is None:
            return scorecard.load(Path(model))
        examples, right, probabilities = predictions(model, arguments.test, arguments.reading)
        return scorecard.score(examples, right, probabilities[None], scorecard.training_rows(Path(model)))

    compared = comparison.compare([(model, card(model)) for model in arguments.models])
    print(json.dumps(asdict(compared), indent=2) if arguments.json else describe(compared))
