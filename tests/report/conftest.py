import numpy as np
import pytest
from scipy.special import expit, softmax

from blendjax.analysis.energy import Amount, Energy
from blendjax.analysis.record import Dynamics, Record
from blendjax.data.examples import Examples


def synthetic(classes=("neg", "pos"), rows=60, scored=200, seeds=3, skill=1.5, multilabel=False, **changes):
    """A run whose logits are `skill` for the right label, plus noise."""
    random = np.random.default_rng(0)

    def examples(name, count):
        labels = [(classes[row % len(classes)],) for row in range(count)]
        if multilabel:
            labels = [tuple(label for label in classes if random.random() < 0.4) for _ in range(count)]
        texts = [f"{name} text number {row}" for row in range(count)]
        return Examples(
            texts, range(2, count + 2), labels=labels, multilabel=multilabel, source=f"{name}.csv"
        )

    def guess(examples, skill, repeats):
        logits = skill * (2 * examples.truth(classes) - 1) / 2 + random.normal(
            size=(len(examples), len(classes))
        )
        logits = np.float32(logits) + 0.3 * random.standard_normal((repeats, *logits.shape), np.float32)
        return expit(2 * logits) if multilabel else softmax(logits, axis=-1)

    train, test = examples("train", rows), examples("test", scored)
    epochs = np.linspace(0.3, 2, 8)
    gold = expit(epochs[:, None] * random.normal(1, 1, rows) + random.normal(0, 0.5, (seeds, 8, rows)))
    fields = {
        "settings": {
            "dim": 8,
            "static": None,
            "watts_per_core": 10.0,
            "overhead": 1.5,
            "grid_intensity": 0.4,
        },
        "classes": tuple(classes),
        "train": train,
        "scored": test,
        "scored_on": "test",
        "probabilities": guess(test, skill, seeds),
        "seeds": range(seeds),
        "baselines": {
            "majority": np.tile(train.truth(classes).mean(axis=0), (scored, 1)),
            "TF-IDF": guess(test, 1.4, 1)[0],
        },
        "dynamics": Dynamics(gold, gold > 0.5),
        "out_of_fold": guess(train, skill, 1)[0],
        "curves": {"pooled/loss": 0.2 / epochs + 0.05 * random.random((seeds, 8))},
        "candidates": {"pooled path": 0.8, "pooled path + cnn+lstm": 0.79},
        "shipped": "pooled path",
        "tokens": ["[PAD]", "text", "number", "##s"],
        "table": random.normal(size=(4, 8)),
        "model_bytes": 3_210_000,
        "texts_per_second": 251_234.0,
        "truncated": 0,
        "energy": {"training": Energy(4.0, Amount(71.5, False), Amount(0.5, False))},
    }
    return Record(**fields | changes)


@pytest.fixture(scope="session")
def make_record():
    return synthetic
