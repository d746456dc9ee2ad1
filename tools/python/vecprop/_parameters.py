"""The estimators' parameters, and the engine's options that they stand for."""

from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from numbers import Integral

import numpy as np
from sklearn.utils import check_random_state

from ._core import UsageError
from ._model import Model, Path
from ._scikit import adapted, solver_of
from ._wording import OPTIONS

_SYNONYMS = {
    "logistic": "sigmoid",
    "identity": "linear",
    "squared_error": "mse",
    "absolute_error": "mae",
    "log_loss": "cross-entropy",
}


@dataclass(eq=False, repr=False)
class Parameters:
    """None leaves the choice to the engine, as on the command line."""

    hidden_layer_sizes: int | Sequence[int] | None = None
    activation: str | Sequence[str] | None = None
    _: KW_ONLY
    solver: str = "auto"
    loss: str | None = None
    alpha: float | None = None
    batch_size: int | str = "auto"
    learning_rate: str | None = None
    learning_rate_init: float | Sequence[float] | None = None
    max_iter: int | None = None
    shuffle: bool = True
    random_state: int | np.random.RandomState | None = 0
    tol: float | None = None
    verbose: bool | int = False
    warm_start: bool = False
    momentum: float | None = None
    early_stopping: bool | None = None
    validation_fraction: float | None = None
    beta_1: float | None = None
    beta_2: float | None = None
    n_iter_no_change: int | None = None
    epsilon: float | None = None
    nesterovs_momentum: bool | None = None
    power_t: float | None = None
    max_fun: int | None = None

    output_activation: str | None = None
    init: str | None = None
    scale: str | None = None
    precision: str | None = None
    ensemble: int | None = None
    restarts: int | None = None
    bias_rate: float | Sequence[float] | None = None
    weight_decay: float | None = None
    input_rate: float | None = None
    input_lasso: float | None = None
    averaging: int | None = None
    damping: float | None = None
    eager_updates: bool = False
    goal: float | None = None
    max_time: float | None = None
    rotate_validation: bool = False
    keep_last: bool = False
    test_fraction: float | None = None
    from_model: Model | Path | None = None
    checkpoint: Path | None = None
    report: Path | None = None
    n_jobs: int | None = None
    backend: str = "auto"


def options_of(given: Parameters, stream: bool) -> tuple[dict[str, str], list[str]]:
    """The options as the command line spells them, and what to warn of. The engine checks them."""
    values, notes = adapted(vars(given), stream)
    if values["beta_1"] is not None and solver_of(values) != "adam":
        raise UsageError("beta_1 is only for adam; other solvers take momentum")
    options = {
        option: _spelt(values[name]) for name, option in OPTIONS.items() if values[name] is not None
    }
    if values["shuffle"] is not None and not given.shuffle:
        options["no-shuffle"] = "true"
    options["seed"] = str(_seed_of(given.random_state))

    if given.early_stopping:
        if given.validation_fraction == 0:
            raise UsageError("early_stopping=True contradicts validation_fraction=0")
        options.setdefault("validation", "0.1")
        options.setdefault("patience", "10")
    elif given.early_stopping is not None:
        options["validation"] = "0"
    elif "patience" in options and not given.rotate_validation:
        # --patience alone holds out rows, even of four; n_iter_no_change alone does not.
        options.setdefault("validation", "0")
    if "patience" in options and float(options.get("validation", 1)) == 0:
        options.setdefault("tolerance", "0")  # which has the training loss watched
    return options, notes


def _spelt(value: object) -> str:
    if isinstance(value, str):
        return _SYNONYMS.get(value, value)
    if isinstance(value, Iterable):
        return ",".join(map(_spelt, value)) or "none"
    return str(value).lower()


def _seed_of(state: int | np.random.RandomState | None) -> int:
    if isinstance(state, Integral):
        return int(state)
    return int(check_random_state(state).randint(2**31))
