"""`blendjax evaluate`: a model's scores on labelled texts."""

import json
import logging
from dataclasses import asdict, dataclass, field
from pathlib import Path

from blendjax.cli.flags import File, Source, Switch, parse
from blendjax.data.options import Reading
from blendjax.errors import InputError


@dataclass(frozen=True)
class Arguments:
    """Score a model on labelled texts: overall, class by class, and as a confusion matrix."""

    model: Source
    """A run folder, a model file or a hub id."""
    file: File
    """A labelled table, a folder per class, or the name of a data set."""
    precision: float | None = None
    """Find the lowest --min-confidence at which this share of predictions is right, such as 0.95."""
    json: Switch = False
    """Write JSON."""
    reading: Reading = field(default_factory=Reading)

    def __post_init__(self) -> None:
        if self.precision is not None and not 0 < self.precision <= 1:
            raise InputError(
                f"--precision is {self.precision}. Give a share above 0 and up to 1, such as 0.95."
            )


def main(argv: list[str]) -> None:
    arguments = parse(Arguments, "evaluate", argv)

    from blendjax.analysis import evaluation, metrics, scorecard
    from blendjax.cli.scoring import predictions
    from blendjax.data.output import some
    from blendjax.report import terminal

    examples, right, probabilities = predictions(arguments.model, arguments.file, arguments.reading)
    scored = evaluation.evaluate(right, probabilities)
    result, text = asdict(scored), terminal.evaluation(scored)
    if arguments.precision is not None:
        found = metrics.threshold(
            right.truth, right.widen(probabilities), arguments.precision, right.multilabel
        )
        result["threshold"] = asdict(found) if found else None
        text = terminal.paragraphs(text, terminal.threshold(found, arguments.precision))
    card = scorecard.score(
        examples, right, probabilities[None], scorecard.training_rows(Path(arguments.model))
    )
    if seen := card.lines[card.trained_on].tolist():
        logging.getLogger(__name__).warning(
            f"The model was trained on {len(seen):,} of these rows, which flatters it. Lines: {some(seen)}."
        )
    print(json.dumps(result, indent=2) if arguments.json else text)
