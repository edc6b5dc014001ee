import numpy as np

from blendjax.baselines import tfidf


def test_classes_fitted_in_processes_give_the_results_of_one(monkeypatch):
    random = np.random.default_rng(0)
    answers = random.integers(3, size=2100)
    texts = [" ".join([f"class{answer}", *map(str, random.integers(500, size=12))]) for answer in answers]
    features, truth = tfidf.features([texts], 2000, 3), np.eye(3, dtype=bool)[answers[:2000]]
    assert features[:2000].data.nbytes > 2**20  # joblib then shares it read-only.
    alone = tfidf.predict(features[:2000], truth, features[2000:], False)
    assert (alone.argmax(axis=1) == answers[2000:]).mean() > 0.9
    monkeypatch.setattr(tfidf, "MOST_FOR_ONE_PROCESS", 0)
    np.testing.assert_array_equal(tfidf.predict(features[:2000], truth, features[2000:], False), alone)
