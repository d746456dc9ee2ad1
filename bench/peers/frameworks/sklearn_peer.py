"""scikit-learn's MLP in f32, with its checks of inputs and parameters turned off."""

from functools import partial
from itertools import cycle
from typing import Any

import numpy as np
import sklearn
from cases import LEARNING_RATE, Array, Problem, join
from reference import parts
from sklearn.neural_network import MLPClassifier, MLPRegressor

from frameworks.task import BATCHES_A_STEP, Settings, Task, chunk_settings

sklearn.set_config(assume_finite=True, skip_parameter_validation=True)

VERSION = sklearn.__version__
CHUNKS = (256, 1024, 4096, 16384, 65536)
ACTIVATIONS = {"linear": "identity", "sigmoid": "logistic", "tanh": "tanh", "relu": "relu"}

Estimator = Any


def targets_of(problem: Problem) -> Array:
    return problem.targets[:, 0] if problem.targets.shape[1] == 1 else problem.targets


def estimator(problem: Problem) -> Estimator:
    """A fitted estimator that holds the problem's weights and has taken no step yet."""
    case = problem.case
    # Its Adam adds epsilon before the bias correction, and its squared error has another scale
    # (see `gradient`). This epsilon has about the effect of 1e-8 in the steps that are checked.
    epsilon = 6e-10 * (1 if case.softmax else case.widths[-1] / 2)
    model = (MLPClassifier if case.softmax else MLPRegressor)(
        hidden_layer_sizes=case.widths[1:-1],
        activation=ACTIVATIONS[case.activation],
        alpha=0,
        batch_size=case.batch,
        learning_rate_init=LEARNING_RATE,
        epsilon=epsilon,
        shuffle=False,
    )
    classes = {"classes": np.arange(case.widths[-1], dtype=np.float32)} if case.softmax else {}
    model.partial_fit(problem.inputs[: case.batch], targets_of(problem)[: case.batch], **classes)
    model.coefs_, model.intercepts_ = map(list, zip(*problem.layers(), strict=True))
    del model._optimizer
    return model


def predict(problem: Problem, chunk: int) -> Task:
    model = estimator(problem)
    call = model.predict_proba if problem.case.softmax else model.predict
    chunks = [problem.inputs[rows] for rows in parts(problem.case.rows, chunk)]
    outputs: list[Array] = []

    def step() -> int:
        outputs[:] = map(call, chunks)
        return problem.case.rows

    return Task(step, lambda: np.concatenate(outputs).ravel())


def gradient(problem: Problem, chunk: int) -> Task:
    """No public method gives a gradient: this calls the one that its solvers use."""
    case, model, targets = problem.case, estimator(problem), problem.targets
    if case.softmax:
        targets = (targets == np.arange(case.widths[-1])).astype(np.float32)
    depth = len(case.widths) - 1
    total = np.zeros(1 + case.parameter_count)

    def step() -> int:
        total[:] = 0
        for rows in parts(case.rows, chunk):
            inputs = problem.inputs[rows]
            room = [[inputs] * (depth + 1), *([None] * depth for _ in range(3))]
            loss, weights, biases = model._backprop(inputs, targets[rows], None, *room)
            total[0] += loss * len(inputs)
            total[1:] += join(list(zip(weights, biases, strict=True))) * len(inputs)
        if not case.softmax:  # it halves the squared error, and sums its slopes over the outputs
            total[0] *= 2
            total[1:] *= 2 / case.widths[-1]
        return case.rows

    return Task(step, lambda: total / case.rows)


def adam(problem: Problem) -> Task:
    model, targets = estimator(problem), targets_of(problem)
    # Four times the usual step, since each call has a set-up cost of its own.
    pieces = cycle(parts(problem.case.rows, 4 * BATCHES_A_STEP * problem.case.batch))

    def step() -> int:
        rows = next(pieces)
        model.partial_fit(problem.inputs[rows], targets[rows])
        return int(rows.stop - rows.start)

    return Task(step, lambda: join(list(zip(model.coefs_, model.intercepts_, strict=True))))


def settings(problem: Problem, _threads: int) -> Settings:
    if problem.case.activation not in ACTIVATIONS:
        return {}
    if problem.case.job == "adam":
        return {"partial_fit": partial(adam, problem)}
    make = {"predict": predict, "gradient": gradient}.get(problem.case.job)
    return chunk_settings(problem, make, CHUNKS) if make else {}
