"""The rows that a classifier is scored on, and the baselines' predictions for them."""

from dataclasses import dataclass

import numpy as np

from blendjax.data.examples import Examples
from blendjax.training.problem import Problem, Split


@dataclass(frozen=True)
class Scoring:
    """The rows behind the headline, and the splits whose members predict them, in that order."""

    name: str
    examples: Examples
    splits: list[Split]

    @property
    def trained(self) -> int:
        """The rows that a member trains on, on average."""
        return round(np.mean([len(split.trained) for split in self.splits]))


def scoring(problem: Problem, set_aside: bool) -> Scoring:
    for name in ("test", "dev"):
        if examples := getattr(problem, name):
            return Scoring(
                "held-out" if set_aside else name,
                examples,
                [Split(problem.rows("train"), problem.rows(name))],
            )
    name = "cross-validation" if len(problem.validation) > 1 else "held-out"
    return Scoring(name, problem.train.take(problem.validated.tolist()), problem.validation)


def baselines(problem: Problem, scored: Scoring, max_length: int) -> dict[str, np.ndarray]:
    from blendjax.baselines import tfidf

    rows = np.union1d(problem.rows("train"), np.concatenate([split.watched for split in scored.splits]))
    sides = [[side[row][:max_length] for row in rows.tolist()] for side in problem.sides]
    features = tfidf.features(sides, len(problem.train), len(problem.classes))
    truth, multilabel = problem.truth.astype(bool), problem.train.multilabel
    return {
        "majority": tfidf.majority(truth[: len(problem.train)], len(scored.examples)),
        "TF-IDF": np.concatenate(
            [
                tfidf.predict(
                    features[trained], truth[trained], features[np.searchsorted(rows, watched)], multilabel
                )
                for trained, watched in scored.splits
            ]
        ),
    }
