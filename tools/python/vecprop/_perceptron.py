"""What the two estimators share: from scikit-learn's calls to the engine's, and back."""

import os
import warnings
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from numbers import Number
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from . import _core
from ._inputs import (
    Array,
    Inputs,
    Rows,
    dense,
    inputs_of,
    is_frame,
    names_of,
    shape_of,
    with_names,
)
from ._labels import texts_of, with_labels
from ._model import Model, Path, execution_of, load
from ._parameters import Parameters, options_of
from ._running import run
from ._wording import reworded

# A going-on run keeps these from its model.
_NETWORK = {name for name, group in _core.train_options().items() if group == "Network"}
_NETWORK.remove("precision")
# A piece of up to so many rows is over too soon to need a thread for Ctrl-C.
_FEW_ROWS = 2048


@dataclass
class Targets:
    values: Array
    """Amounts, or class numbers."""
    labels: Array | None = None
    options: dict[str, str] = field(default_factory=dict)
    """What these targets need, unless a parameter says otherwise."""
    class_weights: dict[str, float] = field(default_factory=dict)


@dataclass
class Job:
    data: _core.Data
    targets: Targets
    options: _core.Options
    execution: _core.Execution
    rows: int
    going_on: bool
    # The rest is kept from the first call.
    width: int
    names: list[str] | None
    network: dict[str, str]


class Perceptron(Parameters, BaseEstimator):  # type: ignore[misc]
    def save(self, path: Path) -> None:
        """Writes the file that `vecprop.load` and the command line read."""
        check_is_fitted(self)
        self.model_.save(path)

    @property
    def coefs_(self) -> tuple[Array, ...]:
        """A copy of the first member's weights, for unscaled inputs and targets."""
        return tuple(_read_only(layer.weights) for layer in self._fitted().layers())

    @property
    def intercepts_(self) -> tuple[Array, ...]:
        return tuple(_read_only(layer.biases) for layer in self._fitted().layers())

    @property
    def n_layers_(self) -> int:
        return 1 + len(self._fitted().layers())

    @property
    def n_outputs_(self) -> int:
        return len(self._fitted().layers()[-1].biases)

    @property
    def out_activation_(self) -> str:
        name = self._fitted().layers()[-1].activation
        return {"linear": "identity", "sigmoid": "logistic"}.get(name, name)

    @property
    def best_loss_(self) -> float:
        check_is_fitted(self)
        return min(self.loss_curve_, default=self.loss_)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "model_")

    def __sklearn_tags__(self) -> Any:  # noqa: ANN401
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.sparse = True
        return tags

    def _targets_of(self, y: Array, start: Model | None, classes: Rows) -> Targets:
        raise NotImplementedError

    def _fit(self, X: Rows, y: Rows, sample_weight: Rows) -> None:
        def keep(result: "_core.Result") -> None:
            self._adopt(job, result["model"], b"", result["losses"], result["loss"])
            self.n_iter_ = result["epochs"]
            self.t_ += result["epochs"] * result["metrics"]["train"]["rows"]
            self.stop_: str = result["stop"]
            self.metrics_: dict[str, Any] = result["metrics"]
            self.validation_loss_curve_: list[float] = result["validation_losses"]
            scores = result["metrics"]["validation"] or {}
            self.best_validation_score_: float | None = scores.get("accuracy", scores.get("r2"))
            for failure in result["failures"]:
                _warn(failure, 6, RuntimeWarning)
            if self.stop_ == "interrupted":
                return
            doubts.extend(result["warnings"])
            if self.goal is not None and self.stop_ != "goal":
                doubts.append(
                    f"the goal of {self.goal} was not reached: the loss is {self.loss_:g}"
                )

        doubts: list[str] = []
        files = os.fspath(self.checkpoint or ""), os.fspath(self.report or "")
        job = self._job(X, y, sample_weight, None, self.warm_start, stream=False)
        run(
            lambda monitor: job.data.train(job.options, job.execution, monitor, *files),
            keep,
            bool(self.verbose),
        )
        columns = set(self.model_.feature_names)
        unused = [name for name in job.names or () if name.strip() not in columns]
        if unused and not job.going_on and self.from_model is None:
            _warn(f"not learned from, as identifiers, free text or empty: {', '.join(unused)}", 4)
        for doubt in doubts:
            _warn(doubt, 4, ConvergenceWarning)

    def _partial_fit(self, X: Rows, y: Rows, sample_weight: Rows, classes: Rows) -> None:
        def learn(monitor: _core.Monitor) -> tuple[_core.Model, bytes, float] | None:
            memory = self._memory if job.going_on else b""
            return job.data.increment(job.options, job.execution, monitor, memory)

        def keep(result: tuple[_core.Model, bytes, float] | None) -> None:
            if result is None:
                return
            model, memory, loss = result
            self._adopt(job, model, memory, [loss], loss)
            self.n_iter_ = len(self.loss_curve_)
            self.t_ += job.rows
            for name in ("stop_", "metrics_", "validation_loss_curve_", "best_validation_score_"):
                self.__dict__.pop(name, None)  # they were of the model that fit made
            if self.verbose:
                print(f"Iteration {self.n_iter_}, loss = {loss:.8f}")

        if self.early_stopping or self.checkpoint or self.report:
            raise _core.UsageError("partial_fit takes no early_stopping=True, checkpoint or report")
        job = self._job(X, y, sample_weight, classes, True, stream=True)
        if job.rows <= _FEW_ROWS:
            keep(learn(_core.Monitor(False)))
        else:
            run(learn, keep, False)

    def _job(
        self, X: Rows, y: Rows, sample_weight: Rows, classes: Rows, warm: bool, stream: bool
    ) -> Job:
        """Checks a call. The estimator stays as it is until `_adopt`."""
        if y is None:
            name = type(self).__name__
            raise ValueError(f"{name} requires y to be passed, but the target y is None")
        options, notes = options_of(self, stream)
        network = {name: options[name] for name in _NETWORK & options.keys()}
        going_on = warm and self.__sklearn_is_fitted__()
        start: Model | None = None
        if going_on:
            start, inputs = self.model_, self._known_inputs(X)
            if changed := sorted(dict(network.items() ^ self._network.items())):
                name = reworded(f"--{changed[0]}")
                raise _core.UsageError(f"{name} has changed, so this model cannot go on")
        else:
            inputs = self._inputs(X)
            if self.from_model is not None:
                given = self.from_model
                start = given if isinstance(given, Model) else load(given)

        targets = self._targets_of(np.asarray(dense(y, "y")), start, classes)
        options = targets.options | options
        if going_on:
            options = {name: text for name, text in options.items() if name not in _NETWORK}
        rows, width = shape_of(inputs)
        if len(targets.values) != rows:
            raise _core.DataError(f"X has {rows} rows, but y has {len(targets.values)}")

        execution = execution_of(self.n_jobs, self.backend)
        own_name = getattr(y, "name", None)
        data = _core.Data(
            inputs,
            targets.values,
            weights_of(sample_weight, rows),
            names_of(y) or ([own_name] if isinstance(own_name, str) and own_name else []),
            [] if targets.labels is None else texts_of(targets.labels),
            None if start is None else start._core,
            going_on,  # warm_start often trains in steps, so its rate must not fall
            stream,
            execution,
        )
        for warning in notes + data.warnings:
            _warn(warning, 5)
        chosen = _core.Options(options, targets.class_weights)
        return Job(data, targets, chosen, execution, rows, going_on, width, names_of(X), network)

    def _adopt(
        self, job: Job, model: _core.Model, memory: bytes, losses: list[float], loss: float
    ) -> None:
        if job.targets.labels is not None:
            model = with_labels(model, job.targets.labels)
        if not job.going_on:
            self.n_features_in_: int = job.width
            self.__dict__.pop("feature_names_in_", None)
            if job.names:
                self.feature_names_in_: Array = np.array(job.names, dtype=object)
            self.loss_curve_: list[float] = []
            self.t_: int = 0
            self._network: dict[str, str] = job.network
        self.loss_curve_ += losses
        self.loss_: float = loss
        self._memory: bytes = memory
        self.model_: Model = Model(model, self.n_jobs, self.backend)

    def _fitted(self) -> Model:
        if not self.__sklearn_is_fitted__():
            check_is_fitted(self)
        return self.model_

    def _answer(self, X: Rows, classes: bool = False) -> Array:
        core = self._fitted()._core
        ask = core.classify if classes else core.predict
        return ask(self._known_inputs(X), execution_of(self.n_jobs, self.backend))

    def _inputs(self, X: Rows, wanted: Sequence[str] = ()) -> Inputs:
        usual = type(X) is np.ndarray and X.ndim == 2 and X.size > 0 and X.dtype.kind == "f"
        if (names := names_of(X)) and len(set(names)) < len(names):
            raise _core.DataError(
                f"X has two columns called {Counter(names).most_common(1)[0][0]!r}"
            )
        if not usual and not is_frame(X):
            X = dense(X, "X")
            # The engine looks for infinity while it has the rows in cache.
            X = check_array(X, dtype=None, ensure_all_finite=False, estimator=self, input_name="X")
        return inputs_of(X, wanted)

    def _known_inputs(self, X: Rows) -> Inputs:
        """A frame that has the model's columns goes by their names, whatever else it has."""
        core = self.model_._core
        names, trained = names_of(X), getattr(self, "feature_names_in_", None)
        if names and core.named and {name.strip() for name in names} >= set(core.columns):
            return self._inputs(X, core.columns)
        inputs = self._inputs(X)
        if names or trained is not None or shape_of(inputs)[1] != self.n_features_in_:
            validate_data(self, X, reset=False, skip_check_array=True)
        if trained is not None and not names and len(core.columns) != len(trained):
            return with_names(inputs, trained.tolist())
        return inputs


def _read_only(copy: Array) -> Array:
    """A script that writes to scikit-learn's weights must learn that it changes no model here."""
    copy.flags.writeable = False
    return copy


def weights_of(sample_weight: Rows, rows: int) -> Array | None:
    if sample_weight is None:
        return None
    if isinstance(sample_weight, Number):
        sample_weight = np.full(rows, sample_weight)
    weights: Array = check_array(sample_weight, ensure_2d=False, input_name="sample_weight")
    if weights.shape != (rows,):
        raise _core.DataError(f"sample_weight has the shape {weights.shape}, not ({rows},)")
    if not weights.any():
        raise _core.DataError("every sample_weight is zero")
    return weights


def _warn(message: str, depth: int, category: type[Warning] = UserWarning) -> None:
    warnings.warn(reworded(message), category, stacklevel=depth)
