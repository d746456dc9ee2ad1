"""What scikit-learn allows and the engine does not, so that its scripts and grids run unchanged."""

import math
from functools import cache
from typing import Any

import numpy as np

Values = dict[str, Any]

# The parameters that scikit-learn's manual gives to some solvers only.
_OF_STEPS = ("batch_size", "learning_rate", "learning_rate_init", "shuffle")
_OF_SGD = ("momentum", "nesterovs_momentum", "power_t")
_OF_ADAM = ("beta_1", "beta_2", "epsilon")
_UNUSED = {
    "adam": (*_OF_SGD, "max_fun"),
    "sgd": (*_OF_ADAM, "max_fun"),
    "lbfgs": (*_OF_STEPS, *_OF_SGD, *_OF_ADAM),
}
_THEIR_SCHEDULES = ("adaptive", "invscaling")

# What the engine cannot vary, each with the value that is so anyway.
_FIXED = {
    "epsilon": (1e-8, "Adam's epsilon is always 1e-8"),
    "nesterovs_momentum": (False, "the momentum is classical"),
    "power_t": (0.5, "there is no 'invscaling'"),
    "max_fun": (15000, "max_iter and max_time limit a run"),
}


def adapted(given: Values, stream: bool) -> tuple[Values, list[str]]:
    """The values for the engine, with None for those left out, and what to warn of."""
    values = dict(given)
    notes = []
    for name, reason in _unused(given).items():
        if given[name] is not None and not np.array_equal(given[name], _their_defaults()[name]):
            notes.append(f"{name}={given[name]!r} has no effect {reason}, as in scikit-learn")
        values[name] = None
    for name, (usual, reason) in _FIXED.items():
        if values[name] not in (None, usual):
            notes.append(f"{name}={values[name]!r} is ignored: {reason}")
    if (schedule := values["learning_rate"]) in _THEIR_SCHEDULES:
        values["learning_rate"] = "constant" if stream else "cosine"
        notes.append(f"there is no learning_rate={schedule!r}; using {values['learning_rate']!r}")
    if values["batch_size"] == "auto":
        values["batch_size"] = None
    if values["n_iter_no_change"] == math.inf:
        values["n_iter_no_change"] = 2**53
    if stream:  # these end a run of fit
        values |= dict.fromkeys(("max_iter", "tol", "n_iter_no_change", "validation_fraction"))
    return values, notes


def solver_of(given: Values) -> str:
    """Says "adam" also where "auto" stands in for that default of scikit-learn's."""
    solver: str = given["solver"]
    return "adam" if solver == "auto" and not given["eager_updates"] else solver


@cache
def _their_defaults() -> Values:
    from sklearn.neural_network import MLPRegressor  # takes 40 ms, and most runs never ask

    return dict(MLPRegressor().get_params())


def _unused(given: Values) -> dict[str, str]:
    """What scikit-learn would pass over in silence, and why."""
    solver = solver_of(given)
    unused = dict.fromkeys(_UNUSED.get(solver, ()), f"on {solver}")
    if solver == "adam" and given["learning_rate"] in _THEIR_SCHEDULES:
        unused["learning_rate"] = "on adam"
    if given["early_stopping"] is not None and not given["early_stopping"]:
        unused["validation_fraction"] = "with early_stopping=False"
    if np.size(given["hidden_layer_sizes"]) == 0:
        unused["activation"] = "without a hidden layer"
    return unused
