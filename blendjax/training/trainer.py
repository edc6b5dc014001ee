"""Many members trained together: in vmapped chunks, with the chunks spread over cores."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from functools import partial
from threading import Event
from typing import Any, NamedTuple

import jax
import numpy as np
from jaxtyping import Bool, Float
from joblib import cpu_count
from tqdm import tqdm

from blendjax.training.calibration import Calibration
from blendjax.training.checkpoints import Checkpoints, Stage
from blendjax.training.chunk import Chunk, Job, Member

PATIENCE = 5
"""Epochs without a better validation loss, after which a stage ends. It grows with the best epoch."""
CHECKPOINT_SECONDS = 20

Judge = Callable[[list[np.ndarray]], Calibration]
"""Calibrates the members' logits for their watched rows."""


class Tracing(NamedTuple):
    """A request to follow the examples below `labelled` from epoch to epoch, for the data map."""

    labelled: int
    factors: Float[np.ndarray, " epochs"]
    """Calibrate each epoch's logits. Without that, the easiest rows would vary most, as the weights grow."""
    stride: int = 1
    """Follow them after every so many epochs."""


class Course(NamedTuple):
    """Members that train together, as one stage of a run."""

    job: Job
    members: Sequence[Member]
    epochs: int
    judge: Judge | None = None
    tracing: Tracing | None = None
    keep: int = 0
    """The first so many members' networks are returned."""


class Outcome(NamedTuple):
    epochs: int
    """The best epoch if there was a judge, or else the last. 0 if none had a finite loss."""
    logits: list[Float[np.ndarray, "watched classes"]]
    """Each member's, after that epoch and without the prior."""
    judged: Float[np.ndarray, " epochs"]
    factors: Float[np.ndarray, " epochs"]
    loss: Float[np.ndarray, "members epochs"]
    gold: list[Float[np.ndarray, "epochs traced"]]
    correct: list[Bool[np.ndarray, "epochs traced"]]
    networks: list[Any]
    """After the last epoch."""


@dataclass
class Trainer:
    checkpoints: Checkpoints
    chunk: int | None = None

    @property
    def chunk_size(self) -> int:
        """On a CPU one member's work fits the cache and several do not; a GPU needs many to be busy."""
        return self.chunk or (1 if jax.default_backend() == "cpu" else 50)

    def train(self, course: Course) -> Outcome:
        return self.train_all([course])[0]

    def train_all(self, courses: Sequence[Course]) -> list[Outcome]:
        """Courses with too few members to fill a CPU's cores run side by side."""
        stages, stop = [self.checkpoints.next_stage() for _ in courses], Event()
        work, widest = (
            partial(self._train, stop=stop),
            max((len(each.members) for each in courses), default=1),
        )
        threads = min(len(courses), 2 * cpu_count() // widest)
        if threads < 2 or jax.default_backend() != "cpu":
            return list(map(work, courses, stages))
        with ThreadPoolExecutor(threads) as pool:
            try:
                running = [pool.submit(work, *pair) for pair in zip(courses, stages, strict=True)]
                for finished in as_completed(running):
                    finished.result()
            finally:  # After an error or Ctrl-C, the others end with their epoch.
                stop.set()
                pool.shutdown(cancel_futures=True)
        return [each.result() for each in running]

    def _train(self, course: Course, stage: Stage, stop: Event) -> Outcome:
        job, members, epochs, _, tracing, keep = course
        saved = stage.restore()
        watched = [len(each.watched) for each in members]
        labelled, _, stride = tracing or Tracing(0, np.empty(0))
        traced = [int((each.rows < labelled).sum()) * job.prior[..., 0].size for each in members]
        log = saved.get("log") or {
            "done": np.array(0),
            "best": np.array(0),
            "judged": np.full((epochs, 2), np.inf),
            "loss": np.zeros((epochs, len(members))),
            # Orbax cannot store an empty array.
            "traces": np.zeros((epochs // stride, sum(traced) + 1, 2), np.float16),
            "logits": np.full((sum(watched), *job.prior.shape), np.nan, np.float32),
        }
        if "networks" not in saved:
            chunks = self._chunks(job, members, saved.get("states"))
            _run(course, chunks, log, stage, stop)
            networks = [network for chunk in chunks[:keep] for network in chunk.networks()]
            saved = {"networks": jax.tree.leaves(networks[:keep])}
            stage.save(epochs + 1, log=log, **saved)
        done = int(log["done"])
        traces = np.split(log["traces"][: done // stride], np.cumsum(traced), axis=1)[:-1]
        structure = jax.tree.structure([job.create(np.random.default_rng(0))] * keep)
        return Outcome(
            epochs=int(log["best"]),
            logits=np.split(log["logits"], np.cumsum(watched)[:-1]),
            judged=log["judged"][:done, 0],
            factors=log["judged"][:done, 1],
            loss=log["loss"][:done].T,
            gold=[each[..., 0] for each in traces],
            correct=[each[..., 1] > 0 for each in traces],
            networks=jax.tree.unflatten(structure, saved["networks"]),
        )

    def _chunks(self, job: Job, members: Sequence[Member], states: list | None) -> list[Chunk]:
        size = min(len(members), self.chunk_size)
        chunks = [Chunk(job, members[start : start + size], size) for start in range(0, len(members), size)]
        if states:
            structure = jax.tree.structure([chunk.state for chunk in chunks])
            for chunk, state in zip(chunks, jax.tree.unflatten(structure, states), strict=True):
                chunk.state = state
        return chunks


def _run(course: Course, chunks: list[Chunk], log: dict, stage: Stage, stop: Event) -> None:
    """Train the epochs that `log` still lacks, and fill it in."""
    name, judge, tracing = course.job.name, course.judge, course.tracing
    # With a few more threads than cores, the cores are shared evenly among five folds.
    workers = len(chunks) if len(chunks) < 3 * cpu_count() else cpu_count()
    epochs, saved_at = len(log["judged"]), time.monotonic()
    bar = tqdm(desc=name, total=epochs, initial=int(log["done"]), unit="epoch", leave=False, disable=None)
    with bar, ThreadPoolExecutor(workers) as pool:

        def gathered(work: Callable[..., list], **arguments: Any) -> list:
            return [result for results in pool.map(partial(work, **arguments), chunks) for result in results]

        for epoch in range(int(log["done"]), epochs):
            if stop.is_set():
                raise CancelledError
            if judge and epoch - log["best"] >= PATIENCE + log["best"] // 4:
                break
            log["loss"][epoch] = gathered(Chunk.train, epoch=epoch)
            if tracing and (epoch + 1) % tracing.stride == 0:
                traces = gathered(Chunk.trace, factor=tracing.factors[epoch], labelled=tracing.labelled)
                log["traces"][epoch // tracing.stride, :-1] = np.concatenate(traces)
            if judge or epoch == epochs - 1:
                logits = gathered(Chunk.predict)
                (factor,), loss = judge(logits) if judge else ((1,), 0)
                log["judged"][epoch] = loss, factor
                if loss < np.min(log["judged"][:epoch, 0], initial=np.inf):
                    log["best"], log["logits"] = np.array(epoch + 1), np.concatenate(logits)
            log["done"] = np.array(epoch + 1)
            bar.update()
            if time.monotonic() - saved_at > CHECKPOINT_SECONDS:
                stage.save(epoch + 1, log=log, states=jax.tree.leaves([chunk.state for chunk in chunks]))
                saved_at = time.monotonic()
