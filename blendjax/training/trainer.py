"""Many members trained together: in vmapped chunks, with the chunks spread over cores."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import jax
import numpy as np
from jaxtyping import Float, Int
from joblib import cpu_count
from tqdm import tqdm

from blendjax.networks.shapes import round_up
from blendjax.training import batching, member
from blendjax.training.checkpoints import Checkpoints

PATIENCE = 5
"""Epochs without a better validation loss, after which a stage ends."""
CHECKPOINT_SECONDS = 20


@dataclass(frozen=True)
class Job:
    """A network, its inputs and its optimiser."""

    name: str
    create: Callable[[np.random.Generator], Any]
    inputs: Any
    lengths: Int[np.ndarray, " examples"]
    prior: Float[np.ndarray, " classes"]
    multilabel: bool
    optimizer: str
    batch_size: int
    rate: Callable[[int], float]
    """The step size in each epoch."""
    most_epochs: int


class Member(NamedTuple):
    seed: int
    rows: Int[np.ndarray, " rows"]
    """The examples that it trains on."""
    targets: Float[np.ndarray, "rows classes"]
    weights: Float[np.ndarray, " rows"]
    watched: Int[np.ndarray, " watched"]
    """The examples that it predicts."""


class Outcome(NamedTuple):
    epochs: int
    """The best epoch if there was a judge, or else the last. 0 if none had a finite loss."""
    logits: list[Float[np.ndarray, "watched classes"]]
    """Each member's, after that epoch and without the prior."""
    judged: Float[np.ndarray, " epochs"]
    loss: Float[np.ndarray, "members epochs"]
    gold: list[Float[np.ndarray, "epochs rows"]]
    correct: list[Float[np.ndarray, "epochs rows"]]
    networks: list[Any]
    """After the last epoch."""


class _Chunk:
    """Members that share one vmapped program."""

    def __init__(self, job: Job, members: Sequence[Member], size: int) -> None:
        # A short chunk repeats a member, which is cheaper than compiling for its size.
        self.job, self.real, self.members = (
            job,
            len(members),
            [*members, *[members[0]] * (size - len(members))],
        )
        self.room = round_up(-(-len(job.lengths) // job.batch_size), 4)
        networks = [job.create(np.random.default_rng(each.seed)) for each in self.members]
        self.state = member.start(jax.tree.map(lambda *leaves: np.stack(leaves), *networks), job.optimizer)

    def train(self, epoch: int) -> list[np.ndarray]:
        """Each member's loss, gold probability and correctness, by row."""
        job, members = self.job, self.members
        dealt = [
            batching.shuffled(job.lengths[each.rows], job.batch_size, each.seed, epoch) for each in members
        ]
        places, rows, shared = self._laid_out(dealt, [each.rows for each in members])
        targets = np.stack([each.targets[at] for each, at in zip(members, places, strict=True)])
        weights = np.stack([each.weights[at] * (at >= 0) for each, at in zip(members, places, strict=True)])
        # The average looks back about an epoch, whichever chunk a member is in.
        pace = np.array(
            [[job.rate(epoch), 1 / min(len(batches), 100), epoch] for batches in dealt], np.float32
        )
        seeds = np.array([each.seed for each in members], np.uint32)
        batches = member.Batches(rows, targets, weights)
        self.state, seen = member.epoch(
            self.state, batches, seeds, pace, shared, job.optimizer, job.multilabel
        )
        return self._by_row(np.stack(seen, axis=-1), places)

    def predict(self) -> list[np.ndarray]:
        watched = [each.watched for each in self.members]
        dealt = [batching.in_order(self.job.lengths[rows], self.job.batch_size) for rows in watched]
        places, rows, shared = self._laid_out(dealt, watched)
        return self._by_row(np.asarray(member.logits(self.state.average, rows, shared)), places)

    def _laid_out(
        self, dealt: list[np.ndarray], examples: list[np.ndarray]
    ) -> tuple[np.ndarray, np.ndarray, member.Shared]:
        places = np.full((len(dealt), self.room, self.job.batch_size), -1)
        for index, batches in enumerate(dealt):
            places[index, : len(batches)] = batches
        shortest = self.job.lengths.argmin()
        rows = np.array(
            [np.append(own, shortest)[at] for own, at in zip(examples, places, strict=True)], np.int32
        )
        steps, count = self.job.lengths[rows].max(axis=(0, 2)), max(map(len, dealt))
        return (
            places,
            rows,
            member.Shared(self.job.inputs, self.job.prior, np.array(steps, np.int32), np.int32(count)),
        )

    def _by_row(self, values: np.ndarray, places: np.ndarray) -> list[np.ndarray]:
        pairs = zip(values[: self.real], places, strict=False)
        return [value[at >= 0][np.argsort(at[at >= 0])] for value, at in pairs]

    def networks(self) -> list[Any]:
        return [jax.tree.map(lambda x, i=i: np.asarray(x)[i], self.state.average) for i in range(self.real)]


@dataclass
class Trainer:
    checkpoints: Checkpoints
    chunk: int | None = None

    @property
    def chunk_size(self) -> int:
        """On a CPU one member's work fits the cache and several do not; a GPU needs many to be busy."""
        return self.chunk or (1 if jax.default_backend() == "cpu" else 50)

    def train(
        self,
        job: Job,
        members: Sequence[Member],
        epochs: int,
        judge: Callable[[list[np.ndarray]], float] | None = None,
        keep: int = 0,
    ) -> Outcome:
        """`judge` gives the loss of the members' logits after each epoch. `keep` networks are returned."""
        stage = self.checkpoints.next_stage()
        saved = stage.restore()
        log = saved.get("log") or _blank_log(members, epochs, len(job.prior))
        template = job.create(np.random.default_rng(0))
        if "networks" not in saved:
            networks = self._run(job, members, judge, log, stage, saved.get("states"))[:keep]
            saved = {"networks": jax.tree.leaves(networks)}
            stage.save(epochs + 1, log=log, **saved)
        done = int(log["done"])
        cuts = np.cumsum([len(each.rows) for each in members])[:-1]
        return Outcome(
            int(log["best"]),
            np.split(log["logits"], np.cumsum([len(each.watched) for each in members])[:-1]),
            log["judged"][:done],
            log["loss"][:, :done],
            np.split(log["gold"][:done], cuts, axis=1),
            np.split(log["correct"][:done], cuts, axis=1),
            jax.tree.unflatten(jax.tree.structure([template] * keep), saved["networks"]),
        )

    def _run(
        self, job: Job, members: Sequence[Member], judge: Any, log: dict, stage: Any, states: list | None
    ) -> list[Any]:
        size = min(len(members), self.chunk_size)
        chunks = [_Chunk(job, members[start : start + size], size) for start in range(0, len(members), size)]
        if states:
            structure = jax.tree.structure([chunk.state for chunk in chunks])
            for chunk, state in zip(chunks, jax.tree.unflatten(structure, states), strict=True):
                chunk.state = state
        # With a few more threads than cores, the system shares the cores evenly among five folds.
        workers = len(chunks) if len(chunks) < 3 * cpu_count() else cpu_count()
        epochs, saved_at = len(log["judged"]), time.monotonic()
        bar = tqdm(
            desc=job.name, total=epochs, initial=int(log["done"]), unit="epoch", leave=False, disable=None
        )
        with bar, ThreadPoolExecutor(workers) as pool:

            def gathered(work: Callable[[_Chunk], list[np.ndarray]]) -> list[np.ndarray]:
                return [result for results in pool.map(work, chunks) for result in results]

            for epoch in range(int(log["done"]), epochs):
                if judge and epoch - log["best"] >= PATIENCE + log["best"] // 4:
                    break
                seen = gathered(partial(_Chunk.train, epoch=epoch))
                log["loss"][:, epoch] = [rows[:, 0].mean() for rows in seen]
                _, log["gold"][epoch], log["correct"][epoch] = np.concatenate(seen).T
                if judge or epoch == epochs - 1:
                    logits = gathered(_Chunk.predict)
                    log["judged"][epoch] = loss = judge(logits) if judge else 0
                    if loss < np.min(log["judged"][:epoch], initial=np.inf):
                        log["best"], log["logits"] = np.array(epoch + 1), np.concatenate(logits)
                log["done"] = np.array(epoch + 1)
                bar.update()
                if time.monotonic() - saved_at > CHECKPOINT_SECONDS:
                    stage.save(epoch + 1, log=log, states=jax.tree.leaves([chunk.state for chunk in chunks]))
                    saved_at = time.monotonic()
        return [network for chunk in chunks for network in chunk.networks()]


def _blank_log(members: Sequence[Member], epochs: int, classes: int) -> dict[str, np.ndarray]:
    rows, watched = (sum(len(getattr(each, name)) for each in members) for name in ("rows", "watched"))
    return {
        "done": np.array(0),
        "best": np.array(0),
        "judged": np.full(epochs, np.inf),
        "loss": np.zeros((len(members), epochs)),
        "gold": np.zeros((epochs, rows), np.float16),
        "correct": np.zeros((epochs, rows), bool),
        "logits": np.full((watched, classes), np.nan, np.float32),
    }
