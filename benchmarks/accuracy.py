"""Test accuracy on the eight tasks. Arguments pick tasks and systems; `slow` adds the fine-tuned peers."""

from functools import partial

import numpy as np

from benchmarks import peers
from benchmarks.common import TASKS, labels, rows, show

SLOW = {"setfit": peers.setfit, "distilbert": peers.distilbert}
PEERS = {
    "largest-class": peers.largest_class,
    "tfidf": peers.tfidf,
    "fasttext": peers.fasttext,
    "model2vec": peers.model2vec,
    "frozen-minilm": peers.frozen_minilm,
}


def ours(task, unlabelled=False, **settings):
    """Accuracy of the saved file, and its size."""
    from blendjax import Classifier
    from blendjax.training.devices import prepare_jax

    prepare_jax()
    train, test = rows(task, "train"), rows(task, "test")
    more = rows(task, "unlabelled").inputs if unlabelled else None
    model = Classifier(**settings).fit(train.inputs, labels(train), unlabelled=more)
    return model.score(test.inputs, labels(test)), len(model.model_.data)


def theirs(peer, task):
    test = rows(task, "test")
    return float(np.mean(np.array(peer(rows(task, "train"), test)) == labels(test))), None


OURS = {
    "blendjax": ours,
    "blendjax-unlabelled": partial(ours, unlabelled=True),
    "blendjax-1MB": partial(ours, max_size="1MB"),
}


def table(systems, tasks):
    """Print one line for each system, and return the first one's accuracy in per cent by task."""
    lines = []
    for name, system in systems.items():
        scores, sizes = zip(*map(system, tasks), strict=True)
        percent = (100 * np.array(scores)).tolist()
        lines.append([name, *percent, np.mean(percent), sizes[0] and f"{max(sizes):,}"])
        print(name, np.round(percent, 1).tolist(), flush=True)
    show(lines, ["", *tasks, "mean", "largest file"], ".1f")
    return {task: round(float(score), 2) for task, score in zip([*tasks, "mean"], lines[0][1:], strict=False)}


def run(*chosen):
    systems = OURS | {name: partial(theirs, peer) for name, peer in (PEERS | SLOW).items()}
    if unknown := set(chosen) - {*systems, *TASKS, "slow"}:
        raise SystemExit(f"{unknown.pop()} is none of: {', '.join([*TASKS, *systems, 'slow'])}.")
    names = [name for name in systems if name in chosen] or [
        *OURS,
        *PEERS,
        *(SLOW if "slow" in chosen else ()),
    ]
    return table({name: systems[name] for name in names}, [task for task in TASKS if task in chosen] or TASKS)
