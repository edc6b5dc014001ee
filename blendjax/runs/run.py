"""One run of `blendjax train`."""

import logging
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Literal

from blendjax.config import Config, Task
from blendjax.runs import folder as folders
from blendjax.runs.inputs import Inputs, read_inputs
from blendjax.runs.treebanks import Treebanks, read_treebanks

log = logging.getLogger(__name__)

_TASKS: dict[Task, tuple[Callable[[Config], Inputs | Treebanks], str]] = {
    "classify": (read_inputs, "classifying"),
    "tag": (read_treebanks, "tagging"),
}
"""Each one's reader, and its module here with `posed`, `settle` and `observe`, which imports JAX."""


def run(
    config: Config,
    out: Path | None = None,
    overwrite: bool = False,
    resume: bool = False,
    plots: Literal["svg", "pdf"] | None = None,
) -> str:
    """Train, fill the run's folder, and return the summary."""
    if out:
        folders.check_free(out, overwrite, resume)
        folders.check_inputs(out, [config.file, config.data.test, config.data.dev, config.data.unlabelled])
    read, module = _TASKS[config.task]
    inputs = read(config)
    for note in inputs.notes:
        log.info(note)

    from blendjax.analysis.energy import Meter
    from blendjax.runs.identity import anchored, of_run
    from blendjax.runtime.file import NAME
    from blendjax.training.checkpoints import Checkpoints
    from blendjax.training.devices import prepare_jax
    from blendjax.training.trainer import Trainer

    task, gpus = import_module(f"blendjax.runs.{module}"), prepare_jax()
    problem = task.posed(config, inputs)
    identity = of_run(config, inputs, task.settle(problem, config)[0])
    if out and resume and not overwrite and folders.finished(out):
        folders.check_unchanged(out, identity)
        return f"{out} is finished already. Its report is {out / 'report.html'}."
    out = out or folders.fresh(folders.default_name(config.file))
    with folders.claimed(out, anchored(config), identity, overwrite, resume) as folder:
        log.info("Training on %s into %s.", problem.amount, out)
        if any((folder / "checkpoints").glob("stage-*")):
            inputs.notes.append("This run was resumed. Its time and energy are those of the last part alone.")
        trainer = Trainer(Checkpoints(folder / "checkpoints"), config.schedule.chunk)
        model, record = task.observe(
            config, inputs, problem, trainer, Meter(config.energy.watts_per_core, gpus)
        )
        for note in record.notes[len(inputs.notes) :]:
            log.info(note)
        model.save(folder / NAME, overwrite=True)

        from blendjax.report.run import write

        return write(record, folder, plots, shown=out)
