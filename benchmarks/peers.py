"""Other systems, each as `(train, test) -> predicted labels`, with its defaults unless it says why."""

import tempfile
from functools import cache
from pathlib import Path

import numpy as np

from benchmarks.common import joined, labels

MINILM, DISTILBERT = "sentence-transformers/all-MiniLM-L6-v2", "distilbert/distilbert-base-uncased"


def largest_class(train, test):
    return [max(train.classes, key=labels(train).count)] * len(test)


def tfidf(train, test):
    from blendjax.baselines import tfidf

    sides = [[*train.texts, *test.texts]] + ([[*train.pairs, *test.pairs]] if train.pairs else [])
    features, truth = tfidf.features(sides, len(train), len(train.classes)), train.truth(train.classes)
    probabilities = tfidf.predict(features[: len(train)], truth, features[len(train) :], False)
    return np.array(train.classes)[probabilities.argmax(axis=1)]


def character_tfidf(train, test):
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import GridSearchCV
    from sklearn.pipeline import Pipeline

    steps = [
        ("grams", TfidfVectorizer(analyzer="char", sublinear_tf=True)),
        ("head", LogisticRegression(max_iter=300)),
    ]
    grid = {"grams__ngram_range": [(1, 2), (1, 4)], "head__C": [1, 3, 10, 100]}
    return GridSearchCV(Pipeline(steps), grid, cv=3).fit(train.texts, labels(train)).predict(test.texts)


def fasttext(train, test):
    import re

    import fasttext

    def plain(text):
        return " ".join(re.findall(r"\w+|[^\w\s]", text.lower()))

    with tempfile.TemporaryDirectory() as folder:
        numbers = map(train.classes.index, labels(train))
        lines = [
            f"__label__{number} {plain(text)}\n" for number, text in zip(numbers, joined(train), strict=True)
        ]
        Path(folder, "train").write_text(
            "".join(np.random.default_rng(0).permutation(lines)), encoding="utf-8"
        )
        # Its default of five slow epochs learns nothing from a few hundred rows.
        model = fasttext.train_supervised(
            f"{folder}/train", epoch=50, lr=1, wordNgrams=2, thread=1, verbose=0
        )
    found = model.predict(list(map(plain, joined(test))))[0]
    return [train.classes[int(each[0].removeprefix("__label__"))] for each in found]


@cache
def distilled():
    from model2vec.distill import distill

    return distill(MINILM)


def model2vec(train, test):
    from model2vec.train import StaticModelForClassification

    model = StaticModelForClassification.from_static_model(model=distilled())
    return model.fit(joined(train), labels(train)).predict(joined(test))


def save_model2vec(train, folder):
    """For timing its prediction, which one epoch serves as well as many."""
    from model2vec.train import StaticModelForClassification

    model = StaticModelForClassification.from_static_model(model=distilled())
    model.fit(joined(train), labels(train), max_epochs=1).to_pipeline().save_pretrained(folder)


def frozen_minilm(train, test):
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import GridSearchCV
    from sklearn.preprocessing import normalize

    from blendjax.embedding import sentences
    from blendjax.embedding.teacher import Teacher

    def features(rows):
        u, *v = (
            normalize(sentences.encode(Teacher(MINILM), side)) for side in (rows.texts, rows.pairs) if side
        )
        return np.hstack([u, v[0], np.abs(u - v[0]), u * v[0], (u * v[0]).sum(1, keepdims=True)]) if v else u

    search = GridSearchCV(LogisticRegression(max_iter=500), {"C": [0.3, 1, 3, 10, 30, 100]})
    return search.fit(features(train), labels(train)).predict(features(test))


def setfit(train, test):
    from datasets import Dataset
    from setfit import SetFitModel, Trainer, TrainingArguments

    model, numbers = SetFitModel.from_pretrained(MINILM), list(map(train.classes.index, labels(train)))
    with tempfile.TemporaryDirectory() as folder:
        # The default, every pair of rows, takes hours on a CPU.
        arguments = TrainingArguments(folder, num_iterations=5, save_strategy="no", report_to="none")
        Trainer(model, arguments, Dataset.from_dict({"text": joined(train), "label": numbers})).train()
    return np.array(train.classes)[np.asarray(model.predict(joined(test)))]


def distilbert(train, test):
    import torch
    import transformers

    torch.manual_seed(0)
    tokenizer = transformers.AutoTokenizer.from_pretrained(DISTILBERT)
    model = transformers.AutoModelForSequenceClassification.from_pretrained(
        DISTILBERT, num_labels=len(train.classes)
    )

    def encoded(rows):
        return tokenizer(
            rows.texts, rows.pairs, padding=True, truncation=True, max_length=128, return_tensors="pt"
        )

    epochs = 12 if len(train.classes) > 20 else 4
    batches = [part for _ in range(epochs) for part in torch.randperm(len(train)).split(16)]
    targets = torch.tensor(list(map(train.classes.index, labels(train))))
    optimizer = torch.optim.AdamW(model.parameters(), 5e-5, fused=True)
    schedule = transformers.get_linear_schedule_with_warmup(optimizer, len(batches) // 10, len(batches))
    model.train()
    for batch in batches:
        optimizer.zero_grad()
        model(**encoded(train.take(batch.tolist())), labels=targets[batch]).loss.backward()
        optimizer.step()
        schedule.step()
    model.eval()
    with torch.inference_mode():
        logits = [
            model(**encoded(test.take(part.tolist()))).logits for part in torch.arange(len(test)).split(32)
        ]
    return np.array(train.classes)[torch.cat(logits).argmax(dim=1).numpy()]
