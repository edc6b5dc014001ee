"""The classifier as an estimator."""

import logging
from numbers import Real
from typing import Any, Self

import numpy as np
from sklearn.base import ClassifierMixin
from sklearn.preprocessing import MultiLabelBinarizer
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from blendjax.data.checks import check_trainable
from blendjax.data.examples import Examples, Layout
from blendjax.errors import InputError
from blendjax.estimator.base import Estimator
from blendjax.recipes import configure
from blendjax.runtime.inputs import columns
from blendjax.runtime.model import Inputs

log = logging.getLogger(__name__)


class Classifier(ClassifierMixin, Estimator):
    """Takes the flags of `blendjax train` that shape a model, as keywords. None leaves the recipe's default.

    >>> model = Classifier(merge="log_div", dim=75).fit(texts, labels)
    >>> model.save("reviews.bjx")

    After `fit`, `model_` is the `blendjax.Model`, and `validation_accuracy_` its cross-validated accuracy.
    """

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.one_d_array = tags.classifier_tags.multi_label = True
        return tags

    def fit(self, X: Inputs, y: Any, unlabelled: Inputs | None = None, groups: Any = None) -> Self:
        """`X` holds texts or pairs of texts. `y` holds labels, lists of labels or rows of 0 and 1."""
        config = configure(self._given())
        names, marks, self._form = _marks(y)
        classes, sides = tuple(map(str, names)), columns(X)
        if len(marks) != len(sides[0]) or (groups is not None and len(groups) != len(marks)):
            raise InputError(
                f"There are {len(sides[0]):,} texts and {len(marks):,} labels, or groups. Give one each."
            )
        train = _examples(
            sides,
            labels=[tuple(classes[index] for index in np.flatnonzero(row)) for row in marks],
            groups=None if groups is None else list(map(str, groups)),
            multilabel=self._form != "single",
            layout=_layout(X, len(sides)),
        )
        check_trainable(train)

        from blendjax.training import packaging, pipeline
        from blendjax.training.checkpoints import Checkpoints
        from blendjax.training.problem import pose
        from blendjax.training.trainer import Trainer

        more = None if unlabelled is None else _examples(columns(unlabelled))
        problem = pose(train, config.schedule, unlabelled=more, classes=classes, names=names)
        fit = pipeline.fit(problem, config, Trainer(Checkpoints(), config.schedule.chunk))
        for note in fit.notes:
            log.info(note)
        self.model_ = packaging.package(fit, fit.refit([problem.seed])[0][0], config.network)
        self.classes_, self.validation_accuracy_ = self.model_.classes_, fit.candidates[fit.shipped]
        return self

    def predict(self, X: Inputs) -> Any:
        """In the form that `y` had."""
        check_is_fitted(self)
        return (
            (self.predict_proba(X) >= 0.5).astype(int) if self._form == "matrix" else self.model_.predict(X)
        )

    def predict_proba(self, X: Inputs) -> np.ndarray:
        check_is_fitted(self)
        return self.model_.predict_proba(X)

    def score(self, X: Inputs, y: Any, sample_weight: Any = None) -> float:
        """Accuracy. With several labels to a row, all must be right."""
        check_is_fitted(self)
        if self._form != "lists":
            return super().score(X, y, sample_weight)
        right = [set(ours) == set(theirs) for ours, theirs in zip(self.predict(X), y, strict=True)]
        return float(np.average(right, weights=sample_weight))

    def explain(self, text: str | tuple[str, str], top: int = 5) -> list[tuple[str, float]]:
        check_is_fitted(self)
        return self.model_.explain(text, top)


def _examples(sides: list[list[str]], **rest: Any) -> Examples:
    return Examples(sides[0], range(1, len(sides[0]) + 1), sides[1] if len(sides) == 2 else None, **rest)


def _layout(X: Any, sides: int) -> Layout:
    """The names of pandas columns, so that `blendjax predict` finds them in a file."""
    names = [name for name in getattr(X, "columns", [getattr(X, "name", None)]) if isinstance(name, str)]
    return Layout((names[0],), names[1] if sides == 2 else None) if len(names) == sides else Layout()


def _marks(y: Any) -> tuple[list[Any], np.ndarray, str]:
    """The classes, a (rows, classes) array that marks them, and the form that `y` has."""
    y = y.toarray() if hasattr(y, "toarray") else y
    rows = np.asarray(y, object).tolist() if hasattr(y, "shape") else list(y)
    if len(getattr(y, "shape", ())) == 2 and y.shape[1] == 1:
        rows = [row[0] for row in rows]
    if rows and all(isinstance(row, list | tuple | set | frozenset | np.ndarray) for row in rows):
        if len({len(row) for row in rows}) == 1 < len(rows[0]) and all(set(row) <= {0, 1} for row in rows):
            return list(range(len(rows[0]))), np.array([list(row) for row in rows], bool), "matrix"
        binarizer = MultiLabelBinarizer()
        marks = binarizer.fit_transform(rows)
        return np.array(list(binarizer.classes_)).tolist(), marks, "lists"
    for number, label in enumerate(rows):
        if not isinstance(label, str) and (label is None or str(label) in ("nan", "<NA>")):
            raise InputError(f"Row {number} has no label. Leave such rows out, or pass them as `unlabelled`.")
        if not isinstance(label, str | Real | np.bool_):
            raise InputError(
                f"Row {number}'s label is a {type(label).__name__}. Give every row a string or a number, "
                "or else every row a list of them."
            )
    names, numbers = np.unique(np.array(rows), return_inverse=True)
    return names.tolist(), numbers[:, None] == np.arange(len(names)), "single"
