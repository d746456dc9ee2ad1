"""Estimators for scikit-learn."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.metrics import accuracy_score
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets, is_multilabel
from sklearn.utils.validation import check_array, check_consistent_length, column_or_1d

from . import _core
from ._inputs import Array, Rows, distinct, is_gap
from ._labels import numbers_of, texts_of
from ._model import Model
from ._perceptron import Job, Perceptron, Targets, weights_of


def _takes_steps(estimator: Perceptron) -> bool:
    if estimator.solver not in ("auto", "adam", "sgd", "online"):
        raise AttributeError(f"partial_fit needs adam, sgd or online, not {estimator.solver!r}")
    return True


class MLPRegressor(RegressorMixin, Perceptron):  # type: ignore[misc]
    """A multilayer perceptron for one or more amounts.

    It takes scikit-learn's parameters, and the other options of `vecprop train`. Those left at None
    are chosen from the data, and `model_.settings` tells how. Inputs and targets are scaled for
    you. X may have gaps and, in a data frame, text and dates. See docs/python.md.
    """

    def fit(self, X: Rows, y: Rows, sample_weight: Rows = None) -> Self:
        """Trains a new model or, with `warm_start`, goes on from the last."""
        self._fit(X, y, sample_weight)
        return self

    @available_if(_takes_steps)  # type: ignore[untyped-decorator]
    def partial_fit(self, X: Rows, y: Rows, sample_weight: Rows = None) -> Self:
        """One epoch over these rows, going on from the last call."""
        self._partial_fit(X, y, sample_weight, None)
        return self

    def predict(self, X: Rows) -> Array:
        """A vector for one target, or else one column a target."""
        return self._answer(X)

    def __sklearn_tags__(self) -> Any:  # noqa: ANN401
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags

    def _targets_of(self, y: Array, start: Model | None, classes: Rows) -> Targets:
        if start is not None and start.classes is not None:
            raise _core.UsageError("from_model has classes, so it needs an MLPClassifier")
        return Targets(
            check_array(y, dtype=[np.float64, np.float32], ensure_2d=False, input_name="y")
        )


@dataclass(eq=False, repr=False, kw_only=True)
class MLPClassifier(ClassifierMixin, Perceptron):  # type: ignore[misc]
    """A multilayer perceptron for classes, or for several labels a row as columns of 0 and 1.

    It takes the parameters of `MLPRegressor`, and `class_weight`: "balanced", or a weight for some
    labels. See docs/python.md.
    """

    class_weight: str | Mapping[Any, float] | None = None

    def fit(self, X: Rows, y: Rows, sample_weight: Rows = None) -> Self:
        """Trains a new model or, with `warm_start`, goes on from the last."""
        self._fit(X, y, sample_weight)
        return self

    @available_if(_takes_steps)  # type: ignore[untyped-decorator]
    def partial_fit(
        self, X: Rows, y: Rows, sample_weight: Rows = None, classes: Rows = None
    ) -> Self:
        """One epoch over these rows, going on from the last call. The first needs all `classes`."""
        if classes is None and not self.__sklearn_is_fitted__() and self.from_model is None:
            raise _core.UsageError("classes must be passed on the first call to partial_fit")
        self._partial_fit(X, y, sample_weight, classes)
        return self

    def predict(self, X: Rows) -> Array:
        """Each row's most probable label, in the type that y had."""
        if self._fitted().classes is None:
            return (self._answer(X) > 0.5).astype(int)
        return self.classes_.take(self._answer(X, classes=True))

    def predict_proba(self, X: Rows) -> Array:
        """One column for each of `classes_`."""
        chances = self._answer(X)
        if chances.dtype == np.float64 and self.model_.classes is not None:
            # An f32 network's add up to 1 only roughly, and log_loss or np.random.choice objects.
            chances /= np.einsum("ij->i", chances)[:, None]
        return chances

    def predict_log_proba(self, X: Rows) -> Array:
        logarithms: Array = np.log(self.predict_proba(X))
        return logarithms

    def score(self, X: Rows, y: Rows, sample_weight: Rows = None) -> float:
        """The share of the rows that it gets right."""
        if self._fitted().classes is None or np.ndim(y) != 1:
            return float(super().score(X, y, sample_weight))
        # accuracy_score sorts all labels, so it gets each pair of true and predicted label once.
        present, positions = distinct(np.asarray(y))
        numbers, count = self._answer(X, classes=True), len(self.classes_)
        check_consistent_length(positions, numbers)
        pairs, positions = distinct(positions * count + numbers)
        totals = np.bincount(positions, weights_of(sample_weight, len(numbers)))
        true, predicted = present[pairs // count], self.classes_[pairs % count]
        return float(accuracy_score(true, predicted, sample_weight=totals))

    def __sklearn_tags__(self) -> Any:  # noqa: ANN401
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = True
        return tags

    def _targets_of(self, y: Array, start: Model | None, classes: Rows) -> Targets:
        if y.ndim != 1:
            y = check_array(y, dtype=None, ensure_2d=False, input_name="y")
        several = y.ndim == 2 and is_multilabel(y)
        known = None if start is None else start.classes
        if start is not None and several != (known is None):
            raise _core.UsageError("y is not of the kind that the model to go on from has learned")
        if several:
            if self.class_weight:
                raise _core.UsageError("class_weight needs one label a row; give sample_weight")
            return Targets(y, None, {"loss": "cross-entropy"})

        # scikit-learn's checks sort what they get, so they get only the labels that occur.
        present, positions = distinct(y if y.ndim == 1 else column_or_1d(y, warn=True))
        # Among objects, scikit-learn would not say that the gap is in y, and X may have some.
        if y.dtype == object and any(not isinstance(x, str) and is_gap(x) for x in present):
            raise _core.DataError("y has missing labels; drop those rows")
        present = check_array(present, dtype=None, ensure_2d=False, input_name="y")
        if known is None:
            # It warns if there are fewer than two rows a class.
            check_classification_targets(np.resize(present, min(len(y), 2 * len(present))))
            labels = np.unique(present if classes is None else classes)
        else:
            labels = self.classes_ if start is getattr(self, "model_", None) else known
            if classes is not None and set(np.asarray(classes).tolist()) != set(labels.tolist()):
                raise _core.UsageError(f"classes={classes} differs from the model's {labels}")
        if len(labels) < 2:
            raise _core.DataError("y has 1 class, and a classifier needs two")
        numbers = numbers_of(present, labels).take(positions)
        given = self.class_weight or {}
        if isinstance(given, str):
            return Targets(numbers, labels, {"class-weights": given})
        texts = dict(zip(labels.tolist(), texts_of(labels), strict=True))
        weights = {texts.get(label, str(label)): float(weight) for label, weight in given.items()}
        return Targets(numbers, labels, class_weights=weights)

    def _adopt(
        self, job: Job, model: _core.Model, memory: bytes, losses: list[float], loss: float
    ) -> None:
        labels = job.targets.labels
        self.classes_: Array = np.arange(len(model.targets)) if labels is None else labels
        super()._adopt(job, model, memory, losses, loss)
