"""Every job in plain f64 NumPy: the answer that each library's result is held against."""

from collections.abc import Callable

import numpy as np
from cases import LEARNING_RATE, Array, Problem, join, split

CHUNK = 2048

# The largest distance from the reference, as a share of its norm. Adam's is loose because it
# divides by the gradient's size, which magnifies the rounding of a gradient near zero.
TOLERANCE = {
    "predict": 1e-4,
    "row": 1e-4,
    "error": 1e-3,
    "gradient": 2e-3,
    "adam": 2e-2,
    "online": 1e-2,
}


def sigmoid(sums: Array) -> Array:
    return np.asarray(1 / (1 + np.exp(-sums)))


# Each function, and its slope from the sums and the values.
ACTIVATIONS: dict[str, tuple[Callable[[Array], Array], Callable[[Array, Array], Array]]] = {
    "linear": (lambda z: z, lambda z, a: np.ones_like(z)),
    "sigmoid": (sigmoid, lambda z, a: a * (1 - a)),
    "tanh": (np.tanh, lambda z, a: 1 - a * a),
    "relu": (lambda z: np.maximum(z, 0), lambda z, a: np.sign(a)),
    "silu": (lambda z: z * sigmoid(z), lambda z, a: a + sigmoid(z) * (1 - a)),
}


def forward(problem: Problem, flat: Array, rows: slice) -> tuple[list[Array], list[Array]]:
    """Each layer's sums, and the values from the inputs to the outputs."""
    function = ACTIVATIONS[problem.case.activation][0]
    layers = split(problem.case, flat)
    sums: list[Array] = []
    values: list[Array] = [problem.inputs[rows].astype(np.float64)]
    for number, (weights, biases) in enumerate(layers, 1):
        sums.append(values[-1] @ weights + biases)
        values.append(function(sums[-1]) if number < len(layers) else sums[-1])
    if problem.case.softmax:
        powers = np.exp(sums[-1] - sums[-1].max(axis=1, keepdims=True))
        values[-1] = powers / powers.sum(axis=1, keepdims=True)
    return sums, values


def backward(problem: Problem, flat: Array, rows: slice) -> Array:
    """The loss and then its gradient, summed over the rows."""
    sums, values = forward(problem, flat, rows)
    outputs, targets = values.pop(), problem.targets[rows]
    if problem.case.softmax:
        wanted = targets == np.arange(outputs.shape[1])
        loss, deltas = -np.log(outputs[wanted]).sum(), outputs - wanted
    else:
        errors = outputs - targets
        factor = 0.5 if problem.case.job == "online" else 1 / outputs.shape[1]
        loss, deltas = factor * np.square(errors).sum(), 2 * factor * errors
    slope = ACTIVATIONS[problem.case.activation][1]
    gradient = []
    for index, (weights, _) in reversed(list(enumerate(split(problem.case, flat)))):
        gradient.append((values[index].T @ deltas, deltas.sum(axis=0)))
        if index > 0:
            deltas = deltas @ weights.T * slope(sums[index - 1], values[index])
    return np.append(loss, join(gradient[::-1]))


def parts(rows: int, size: int) -> list[slice]:
    return [slice(first, min(first + size, rows)) for first in range(0, rows, size)]


def trained(problem: Problem, flat: Array) -> Array:
    mean, square = np.zeros_like(flat), np.zeros_like(flat)
    for step, rows in enumerate(parts(problem.case.rows, problem.case.batch), 1):
        direction = backward(problem, flat, rows)[1:] / (rows.stop - rows.start)
        if problem.case.job == "adam":
            mean = 0.9 * mean + 0.1 * direction
            square = 0.999 * square + 0.001 * direction**2
            direction = mean / (1 - 0.9**step) / (np.sqrt(square / (1 - 0.999**step)) + 1e-8)
        flat = flat - LEARNING_RATE * direction
    return flat


def expected(problem: Problem) -> Array:
    case, flat = problem.case, problem.parameters.astype(np.float64)
    chunks = parts(case.rows, CHUNK)
    if case.trains:
        return trained(problem, flat)
    if case.job in ("predict", "row"):
        return np.concatenate([forward(problem, flat, rows)[1][-1] for rows in chunks]).ravel()
    total = np.zeros(1 + len(flat))
    for rows in chunks:
        total += backward(problem, flat, rows)
    return total[: 1 if case.job == "error" else None] / case.rows


def distance(problem: Problem, wanted: Array, got: Array) -> float:
    """How far a result lies from the reference, as a share of the reference's norm."""
    if got.shape != wanted.shape or not np.isfinite(got).all():
        return float("inf")
    pairs = [(wanted, got)]
    if problem.case.trains:  # a few steps move the weights little, so compare the moves
        pairs = [(wanted - problem.parameters, got - problem.parameters)]
    elif problem.case.job == "gradient":  # the loss must not drown a small gradient
        pairs = [(wanted[:1], got[:1]), (wanted[1:], got[1:])]
    return max(float(np.linalg.norm(b - a) / np.linalg.norm(a)) for a, b in pairs)
