"""One run of `blendjax sweep`."""

import logging
import time
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import NamedTuple

from tqdm import tqdm

from blendjax.data.output import printable
from blendjax.report import terminal, words
from blendjax.storage import write_whole
from blendjax.sweeps import page, store, summary, tables
from blendjax.sweeps.executors import Executor
from blendjax.sweeps.grid import Sweep
from blendjax.sweeps.plan import Trial, plan
from blendjax.sweeps.result import Result, without_figures
from blendjax.sweeps.worker import attempt

log = logging.getLogger(__name__)


class Ending(NamedTuple):
    text: str
    failed: int
    """Trials that the same command will try again."""


def run(
    sweep: Sweep, out: Path, executor: AbstractContextManager[Executor], overwrite: bool = False
) -> Ending:
    store.check_free(out)
    trials = plan(sweep)
    distinct, failed = {trial.key: trial for trial in trials}, 0
    with executor as opened, store.claimed(out, distinct, overwrite) as results:
        waiting = [trial for key, trial in distinct.items() if key not in results]
        log.info("%s has %s of %s.", out, f"{len(results):,}", words.counted(len(distinct), "trial"))
        for trial, result in _finished(waiting, opened):
            results[trial.key] = result
            # A failure may be the machine's, so it is not kept.
            if result.runs[0]["status"] == "failed":
                failed += 1
            else:
                store.save(out, trial.key, result)
        found = summary.tallies(trials, results)
        cells, effects = list(map(summary.of_cell, found)), summary.effects(found, sweep.axes)
        tables.write(out, found, cells, effects)
        write_whole(out / "report.html", page.render(sweep, found, cells, effects))
    closing = f"Every run is in {out / 'results.csv'}, and the report is {out / 'report.html'}."
    return Ending(terminal.paragraphs(tables.describe(found, cells), closing), failed)


def _finished(trials: Sequence[Trial], executor: Executor) -> Iterator[tuple[Trial, Result]]:
    # Trials of one network follow each other, while its programs are in memory.
    networks = list(dict.fromkeys(trial.config.network for trial in trials))
    ordered = sorted(trials, key=lambda trial: networks.index(trial.config.network))
    started = time.monotonic()
    for done, (trial, future) in enumerate(executor.completed(attempt, ordered), 1):
        if error := future.exception():
            message = " ".join(f"{type(error).__name__}: {error}".split())
            result, news = (
                without_figures(trial.config.schedule.seed_range, "failed", message),
                f"failed ({message})",
            )
        else:
            result = future.result()
            news = words.percent(result.correct.mean()) if result.sound else "diverged"
        yield trial, result
        left = tqdm.format_interval((time.monotonic() - started) / done * (len(trials) - done))
        log.info(
            printable(f"[{done}/{len(trials)}, {left} left] {trial.cell.name}, draw {trial.number}: {news}")
        )
