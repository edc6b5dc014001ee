"""Numbers and conclusions in words, shared by the terminal and the page."""

from pathlib import PurePath
from typing import Any

import numpy as np

from blendjax.analysis.findings import Findings
from blendjax.analysis.paired import Difference

FEW_ROWS = 30


def percent(share: float) -> str:
    return f"{100 * share:.1f}%"


def points(share: float) -> str:
    return f"{100 * share:.1f}"


def span(interval: tuple[float, float]) -> str:
    return f"{points(interval[0])} to {points(interval[1])}"


def figure(value: float) -> str:
    """Three significant digits, with no exponent."""
    if value >= 1000:
        return f"{float(f'{value:.3g}'):,.0f}"
    return np.format_float_positional(value, precision=3, fractional=False, trim="-")


def size(count: float) -> str:
    scale, unit = next(
        (each for each in ((1e9, "GB"), (1e6, "MB"), (1e3, "kB")) if count >= each[0]), (1, "B")
    )
    return f"{figure(count / scale)} {unit}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def gap(difference: Difference) -> str:
    chance = "p < 0.001" if difference.p_value < 0.001 else f"p = {difference.p_value:.3f}"
    return f"{100 * difference.mean:+.1f} points ({span(difference.interval)}), {chance}"


def energy(bill: dict[str, Any]) -> str:
    return (
        f"{figure(bill['joules'])} J, {figure(1000 * bill['kwh'])} Wh, "
        f"{figure(1000 * bill['kg_co2e'])} g CO2e ({bill['basis']})"
    )


def headline(found: Findings) -> str:
    accuracy = f"{'exact-match ' * found.multilabel}accuracy {percent(found.accuracy)}"
    seeds = ""
    if found.variance.std is not None:
        seeds = f"mean of {len(found.seeds)} seeds, standard deviation {points(found.variance.std)}, "
    sentence = f"{accuracy} ({seeds}95% interval {span(found.variance.interval)})"
    if found.sentence_accuracy is not None:
        return f"Token {sentence}, sentence accuracy {percent(found.sentence_accuracy)}"
    if found.skewed or found.multilabel:
        return f"Macro-F1 {found.macro_f1:.3f} and MCC {found.mcc:.3f}; {sentence}"
    return sentence[0].upper() + sentence[1:]


def basis(found: Findings) -> str:
    """What the scores were measured on."""
    rows, source = f"{found.rows:,}", f" of {PurePath(found.source).name}" if found.source else ""
    units = f"{found.unit}{'s' * (found.rows != 1)}"
    return {
        "test": f"Measured on {rows} test {units}{source}, which decided nothing in training.",
        "dev": f"Measured on {rows} dev {units}{source}. They guided training: expect less elsewhere.",
        "held-out": f"Measured on {rows} held-out {units}{source}, by fits that did not train on them.",
        "cross-validation": f"Cross-validated on {rows} rows{source}: each scored by a fit that left it out.",
    }[found.scored_on] + " The figures are the first draw's, unless they say otherwise." * bool(found.draws)


def verdicts(found: Findings) -> list[str]:
    guess = "always guessing the " + ("commoner answer per label" if found.multilabel else "largest class")
    rivals = {
        "majority": guess,
        "pooled path": "the pooled path alone",
        "commonest tag": "giving each word its commonest tag",
    }
    return [
        f"{baseline.difference.verdict.capitalize()} {rivals.get(name, name)}: {gap(baseline.difference)}."
        for name, baseline in found.baselines.items()
    ]


def warnings(found: Findings) -> list[str]:
    """What the user must know before relying on the model."""
    said = []
    # Any two treebanks share a few stock sentences.
    if found.trained_on > (0.01 * found.rows if found.unit == "word" else 0):
        said.append(
            f"The score is flattered: {found.trained_on:,} of its {found.unit}s also occur in training."
        )
    if found.rows < FEW_ROWS:
        said.append(
            f"Only {counted(found.rows, found.unit)} could be scored: too few to rely on any figure here."
        )
    majority = found.baselines.get("majority")
    if majority and majority.difference.verdict != "better than":
        guess = "giving the same answer" if found.multilabel else "guessing the largest class"
        said.append(
            f"In accuracy, this model is no better than always {guess}, "
            f"which scores {percent(majority.accuracy)} on these {found.unit}s."
        )
    if found.diverged:
        seeds = ", ".join(map(str, found.diverged))
        said.append(f"{counted(len(found.diverged), 'seed')} diverged ({seeds}); no figure includes them.")
    if unseen := found.first_seed.unseen_labels:
        said.append(unseen_labels(unseen, found.unit))
    return said


def unseen_labels(unseen: dict[str, int], unit: str) -> str:
    named = ", ".join(f"{label[:40]!r} ({counted(rows, unit)})" for label, rows in list(unseen.items())[:5])
    return f"Labels never seen in training count as wrong: {named}{' and others' * (len(unseen) > 5)}."


def variation(found: Findings) -> dict[str, str]:
    """Each source of chance on its own."""
    said = {
        f"{found.unit.title()}s": f"standard error {points(found.variance.row_error)} "
        f"from scoring only {counted(found.rows, found.unit)}"
    }
    if found.disagreement is None:
        said["Seeds"] = "one, so no standard deviation; --seeds 20 measures it"
    else:
        extremes = min(found.variance.each), max(found.variance.each)
        said["Seeds"] = (
            f"from {span(extremes)}; two seeds disagree on {percent(found.disagreement)} of {found.unit}s"
        )
    if found.draws and found.draws.accuracy.std is not None:
        over = found.draws.accuracy
        said["Draws"] = (
            f"{percent(over.mean)} over {len(over.each)} draws of the training rows, "
            f"standard deviation {points(found.draws.accuracy.std)}, 95% interval {span(over.interval)}"
        )
        if found.draws.draw_std is not None and found.draws.seed_std is not None:
            said["Draws"] += (
                f"; the draw alone has a standard deviation of {points(found.draws.draw_std)}, "
                f"the seed alone of {points(found.draws.seed_std)}"
            )
    return said


def more_labels(found: Findings) -> str | None:
    if found.last_step is None:
        return None
    *_, fewer, most = found.learning_curve
    outlook = "likely to help" if found.last_step.verdict == "better than" else "no clear gain"
    return f"{outlook}: going from {fewer:,} to {most:,} rows in each fit gave {gap(found.last_step)}"


def speed_unit(unit: str) -> str:
    return "words a second" if unit == "word" else "texts a second"


def regions(found: Findings) -> str:
    return ", ".join(f"{share:.0%} {region}" for region, share in found.cartography.items())
