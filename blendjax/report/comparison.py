"""A comparison of runs or models, as plain text."""

from blendjax.analysis.comparison import Comparison
from blendjax.data.output import printable, some
from blendjax.report import words
from blendjax.report.terminal import paragraphs, table


def describe(compared: Comparison) -> str:
    systems = compared.systems
    overall = [
        (
            f"({number}) {system.name}",
            words.points(system.accuracy),
            "-" if system.std is None else words.points(system.std),
            words.span(system.interval),
            system.seeds,
            f"{system.macro_f1:.3f}",
        )
        for number, system in enumerate(systems, 1)
    ]
    by_class = [
        (label, f"{rows:,}", *(f"{system.f1.get(label, 0):.3f}" for system in systems))
        for label, rows in compared.support.items()
    ]
    fair = compared.without_trained_rows
    return paragraphs(
        table(
            (
                f"On {compared.rows:,} rows",
                "accuracy",
                "std",
                "95% interval",
                "seeds",
                "first seed's macro-F1",
            ),
            overall,
        ),
        _verdicts(compared),
        table(("class", "rows", *(f"F1 ({number + 1})" for number in range(len(systems)))), by_class),
        _trained_on(compared),
        f"On the {words.counted(fair.rows, 'row')} that none is known to be trained on:\n{_verdicts(fair)}"
        if fair
        else "",
    )


def _verdicts(compared: Comparison) -> str:
    first = compared.systems[0].name
    return "\n".join(
        printable(f"{system.name} is {system.difference.verdict} {first}: {words.gap(system.difference)}.")
        for system in compared.systems
        if system.difference
    )


def _trained_on(compared: Comparison) -> str:
    lines = []
    for system in compared.systems:
        if system.trained_on_lines is None:
            lines.append(f"{system.name} does not record its training rows; only its run folder does.")
        elif seen := system.trained_on_lines:
            lines.append(
                f"! {system.name} was trained on {len(seen):,} of these rows, which flatters it: "
                f"line{'s' * (len(seen) > 1)} {some(seen)}."
            )
    return "\n".join(map(printable, lines))
