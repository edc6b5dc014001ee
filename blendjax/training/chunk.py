"""Members that share one vmapped program, and the batches that it is fed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import jax
import numpy as np
from jaxtyping import Float, Int, Real

from blendjax.analysis.cartography import trace
from blendjax.networks.shapes import round_up
from blendjax.training import batching, member
from blendjax.training.calibration import probabilities


@dataclass(frozen=True)
class Job:
    """A network, its inputs and its optimiser."""

    name: str
    create: Callable[[np.random.Generator], Any]
    inputs: Any
    lengths: Real[np.ndarray, " examples"]
    prior: Float[np.ndarray, "*time classes"]
    multilabel: bool
    optimizer: str
    batch_size: int
    rate: Callable[[int], float]
    """The step size in each epoch."""
    most_epochs: int
    cut: Callable[[Any, np.ndarray], Any] = lambda inputs, rows: inputs
    """The inputs, perhaps in a cheaper form that serves these batches of examples as well."""


class Member(NamedTuple):
    seed: int
    rows: Int[np.ndarray, " rows"]
    """The examples that it trains on."""
    targets: Float[np.ndarray, "rows *time classes"]
    weights: Float[np.ndarray, " rows"]
    watched: Int[np.ndarray, " watched"]
    """The examples that it predicts."""


class Chunk:
    def __init__(self, job: Job, members: Sequence[Member], size: int) -> None:
        self._job, self._real = job, len(members)
        # A short chunk repeats a member, which is cheaper than compiling for its size.
        self._members = [*members, *[members[0]] * (size - len(members))]
        self._room = round_up(-(-len(job.lengths) // job.batch_size), 4)
        networks = [job.create(np.random.default_rng(each.seed)) for each in self._members]
        self.state = member.start(jax.tree.map(lambda *leaves: np.stack(leaves), *networks), job.optimizer)

    def train(self, epoch: int) -> list[float]:
        """Each member's mean loss."""
        job, members = self._job, self._members
        dealt = [
            batching.shuffled(job.lengths[each.rows], job.batch_size, each.seed, epoch) for each in members
        ]
        places, rows, shared = self._laid_out(dealt, [each.rows for each in members])
        targets = np.stack([each.targets[at] for each, at in zip(members, places, strict=True)])
        weights = np.stack([each.weights[at] * (at >= 0) for each, at in zip(members, places, strict=True)])
        # The average looks back about an epoch, whichever chunk a member is in.
        pace = np.array([[job.rate(epoch), 1 / min(len(own), 100), epoch] for own in dealt], np.float32)
        seeds = np.array([each.seed for each in members], np.uint32)
        batches = member.Batches(rows, targets, weights)
        self.state, loss = member.compiled(member.epoch, "optimizer", "multilabel")(
            self.state, batches, seeds, pace, shared, job.optimizer, job.multilabel
        )
        return loss.tolist()[: self._real]

    def predict(self) -> list[Float[np.ndarray, "watched classes"]]:
        return self._logits([each.watched for each in self._members])

    def trace(self, factor: float, labelled: int) -> list[Float[np.ndarray, "rows 2"]]:
        """Of each member's examples below `labelled`, or of their words."""
        job, traces = self._job, []
        logits = self._logits([each.rows[each.rows < labelled] for each in self._members])
        for each, own in zip(self._members, logits, strict=False):
            truth = each.targets[each.rows < labelled] > 0.5
            found = probabilities(job.prior + factor * np.nan_to_num(own), job.multilabel)
            traces.append(trace(truth, found, job.multilabel))
        return traces

    def networks(self) -> list[Any]:
        return [jax.tree.map(lambda x, i=i: np.asarray(x)[i], self.state.average) for i in range(self._real)]

    def _logits(self, examples: list[np.ndarray]) -> list[np.ndarray]:
        dealt = [batching.in_order(self._job.lengths[rows], self._job.batch_size) for rows in examples]
        places, rows, shared = self._laid_out(dealt, examples)
        logits = np.asarray(member.compiled(member.logits)(self.state.average, rows, shared))[: self._real]
        return [own[at >= 0][np.argsort(at[at >= 0])] for own, at in zip(logits, places, strict=False)]

    def _laid_out(
        self, dealt: list[np.ndarray], examples: list[np.ndarray]
    ) -> tuple[np.ndarray, np.ndarray, member.Shared]:
        """Each batch's places among its member's examples, and the examples there."""
        job = self._job
        places = np.full((len(dealt), self._room, job.batch_size), -1)
        for index, batches in enumerate(dealt):
            places[index, : len(batches)] = batches
        filler = job.lengths.argmin()
        rows = np.array(
            [np.append(own, filler)[at] for own, at in zip(examples, places, strict=True)], np.int32
        )
        steps = job.lengths[rows].max(axis=(0, 2)).astype(np.int32)
        used = np.int32(max(map(len, dealt)))
        return places, rows, member.Shared(job.cut(job.inputs, rows[:, :used]), job.prior, steps, used)
