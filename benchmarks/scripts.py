"""What a user of the peers would write in place of each command: `python -m benchmarks.scripts NAME ...`.

Each imports only what it needs, since that is part of its time.
"""

import gzip
import sys
from pathlib import Path


def inspect(table):
    import pandas as pd

    rows = pd.read_csv(table)
    print(
        rows.label.value_counts(), rows.text.str.len().describe(), rows.text.str.split().str.len().describe()
    )
    print(rows.text.str.lower().duplicated().sum())


def skyline(table):
    import pandas as pd

    rows = pd.read_csv(table).sort_values(["bytes", "accuracy"], ascending=[True, False])
    rows[rows.accuracy > rows.accuracy.cummax().shift(fill_value=-1)].to_csv(sys.stdout)


def ppa(x):
    from sklearn.decomposition import PCA

    fitted = PCA(min(7, x.shape[1] // 2), svd_solver="covariance_eigh").fit(x)
    return x - fitted.inverse_transform(fitted.transform(x))


def ppa_pca_ppa(x, dim):
    from sklearn.decomposition import PCA

    return ppa(PCA(dim, svd_solver="covariance_eigh").fit_transform(ppa(x)))


def embed(path, dim):
    from gensim.models import KeyedVectors

    read, narrow = KeyedVectors.load_word2vec_format(path), KeyedVectors(int(dim))
    narrow.add_vectors(read.index_to_key, ppa_pca_ppa(read.vectors, int(dim)))
    narrow.save_word2vec_format("out.vec")


def fit(distilled, texts, labels):
    from model2vec.train import StaticModelForClassification

    return StaticModelForClassification.from_pretrained(path=str(distilled)).fit(texts, labels)


def train(distilled, table):
    import pandas as pd

    rows = pd.read_csv(table, keep_default_na=False)
    fit(distilled, rows.text.tolist(), rows.label.tolist()).to_pipeline().save_pretrained("model")


def _predicted(model, table):
    import pandas as pd
    from model2vec.inference import StaticModelPipeline

    rows, pipeline = pd.read_csv(table, keep_default_na=False), StaticModelPipeline.from_pretrained(model)
    probabilities = pipeline.predict_proba(rows.text.tolist())
    return rows.assign(prediction=pipeline.classes_[probabilities.argmax(1)], confidence=probabilities.max(1))


def predict(model, table):
    _predicted(model, table).to_csv(sys.stdout)


def evaluate(model, table):
    from sklearn.metrics import classification_report, confusion_matrix

    rows = _predicted(model, table)
    print(classification_report(rows.label, rows.prediction), confusion_matrix(rows.label, rows.prediction))


def compare(model, table):
    from scipy.stats import binomtest

    first, second = (rows.label == rows.prediction for rows in (_predicted(model, table) for _ in range(2)))
    print(binomtest((first & ~second).sum(), max((first != second).sum(), 1)))


def measure(model, table):
    import lzma
    import resource

    predict(model, table)
    files = b"".join(path.read_bytes() for path in Path(model).rglob("*") if path.is_file())
    print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, len(files), len(lzma.compress(files)))


def _sentences(path):
    """Each sentence's lines, as lists of cells."""
    with gzip.open(path, "rt", encoding="utf-8") as file:
        return [
            [line.split("\t") for line in block.split("\n")] for block in file.read().strip().split("\n\n")
        ]


def train_tagger(folder, path):
    from types import SimpleNamespace

    from blendjax.baselines.taggers import crfsuite

    words = ([cells for cells in lines if cells[0].isdecimal()] for lines in _sentences(path))
    sentences = [
        SimpleNamespace(words=[row[1] for row in own], tags=[row[3] for row in own]) for own in words
    ]
    crfsuite.train(SimpleNamespace(train=sentences), Path(folder), crfsuite.Settings())


def tag(folder, path):
    from blendjax.baselines.taggers import crfsuite

    tagger = crfsuite.load(Path(folder))
    for lines in _sentences(path):
        words = [cells for cells in lines if cells[0].isdecimal()]
        for cells, found in zip(words, *tagger([[cells[1] for cells in words]]), strict=True):
            cells[3] = found
        print("\n".join(map("\t".join, lines)), end="\n\n")


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
