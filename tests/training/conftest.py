import pytest

from blendjax.data.examples import Examples
from blendjax.recipes import configure
from blendjax.training import pipeline
from blendjax.training.checkpoints import Checkpoints
from blendjax.training.problem import pose
from blendjax.training.trainer import Trainer


@pytest.fixture(scope="session")
def examples():
    def make(texts, labels=None, pairs=None):
        return Examples(texts, range(len(texts)), pairs, labels and [(label,) for label in labels])

    return make


@pytest.fixture(scope="session")
def fitted(teacher):
    """`fitted(train, test=..., **settings)` gives the validated fit and its configuration."""

    def fit(train, unlabelled=None, dev=None, test=None, **settings):
        config = configure({"teacher": teacher, "stack": "none", "filters": 8, "units": 8} | settings)
        problem = pose(train, config.schedule, unlabelled, dev, test)
        return pipeline.fit(problem, config, Trainer(Checkpoints(), config.schedule.chunk)), config

    return fit
