"""A trained model, which needs only NumPy."""

import os
import warnings
from numbers import Integral
from typing import NamedTuple, TypeAlias

from . import _core
from ._inputs import Array, Rows
from ._labels import labels_of

Path: TypeAlias = str | os.PathLike[str]


class Layer(NamedTuple):
    """Its values are `activation(inputs @ weights + biases)`."""

    weights: Array
    biases: Array
    activation: str


def execution_of(n_jobs: int | None, backend: str) -> _core.Execution:
    if n_jobs is None:
        # joblib sets this in its workers, so that together they take each core once.
        limit = os.environ.get("OMP_NUM_THREADS", "")
        return _core.Execution(backend, int(limit) if limit.isdecimal() else 0)
    if not isinstance(n_jobs, Integral) or n_jobs == 0:
        raise _core.UsageError(f"n_jobs must be None or a whole number but 0, not {n_jobs!r}")
    threads = n_jobs if n_jobs > 0 else _core.Execution(backend, 0).threads + 1 + n_jobs
    return _core.Execution(backend, max(int(threads), 1))


class Model:
    """What `load` returns. It never changes, and many threads may use it at once.

    A data frame's columns are matched by name, and others are ignored. An array must have the
    columns of `feature_names`, in that order. NaN is a missing value.
    """

    def __init__(self, core: _core.Model, n_jobs: int | None = None, backend: str = "auto") -> None:
        self._core = core
        self._choices = n_jobs, backend
        self._execution = execution_of(n_jobs, backend)
        self._labels = labels_of(core) if core.classes else None

    def predict(self, X: Rows) -> Array:
        """Labels, or values in the targets' units: a vector for one target, or else a matrix."""
        if self._labels is None:
            return self._core.predict(X, self._execution)
        return self._labels.take(self._core.classify(X, self._execution))

    def predict_proba(self, X: Rows) -> Array:
        """One column for each of `classes`."""
        if self._labels is None:
            raise _core.UsageError("this model fits numbers and has no classes; use predict")
        return self._core.predict(X, self._execution)

    def spread(self, X: Rows) -> Array:
        """The standard deviation of an ensemble's members, for each output."""
        return self._core.spread(X, self._execution)

    def derivatives(self, X: Rows) -> Array:
        """`[row, output, input]`: the slopes of the outputs by `input_names`, in raw units."""
        return self._core.derivatives(X, self._execution)

    def up_to_layer(self, layer: int) -> "Model":
        """The model that predicts the first member's values in a hidden layer, counted from 1."""
        return Model(self._core.up_to_layer(layer), *self._choices)

    def layers(self, member: int = 0) -> list[Layer]:
        """One network, with the scaling of `input_names` and of linear outputs folded in."""
        return [Layer(*layer) for layer in self._core.layers(range(self.members)[member])]

    def save(self, path: Path) -> None:
        """Writes the file that `load` and the command line read."""
        self._core.save(path)

    def export(self, path: Path, format: str | None = None) -> None:
        """Writes "c", "onnx", "matlab", "json" or "text"; by default as the name's ending says."""
        for note in self._core.export(path, format or ""):
            warnings.warn(note, stacklevel=2)

    @property
    def feature_names(self) -> list[str]:
        """The columns that it reads."""
        return self._core.columns

    @property
    def input_names(self) -> list[str]:
        """The network's inputs: also one for each category, and for the gaps of a column."""
        return self._core.inputs

    @property
    def target_names(self) -> list[str]:
        return self._core.targets

    @property
    def classes(self) -> Array | None:
        return None if self._labels is None else self._labels.copy()

    @property
    def members(self) -> int:
        """How many networks it averages."""
        return self._core.members

    @property
    def settings(self) -> dict[str, str]:
        """The options that trained it, given or chosen, as the command line spells them."""
        return self._core.settings

    def __repr__(self) -> str:
        return f"<vecprop.Model: {self.members} × {self._core.shape}>"

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return Model, (self._core, *self._choices)


def load(path: Path, *, n_jobs: int | None = None, backend: str = "auto") -> Model:
    """Reads a model file or a weights JSON."""
    os.stat(path)  # for Python's own FileNotFoundError
    return Model(_core.load(path), n_jobs, backend)
