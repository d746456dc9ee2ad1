"""What is timed: one job on one network. The C++ driver reads the same fields."""

from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import TypeAlias

import numpy as np
import numpy.typing as npt

Array: TypeAlias = npt.NDArray[np.floating]
Layers = list[tuple[Array, Array]]  # each layer's weights (inputs by units) and biases

LEARNING_RATE = 1e-3  # as learning_rate in bench/common/problem.hpp
JOBS = ("predict", "row", "error", "gradient", "adam", "online")


@dataclass(frozen=True)
class Case:
    sizes: str
    activation: str
    job: str
    rows: int
    batch: int = 1
    softmax: bool = False
    precision: str = "f32"
    shuffle: bool = False

    @property
    def widths(self) -> list[int]:
        return [int(size) for size in self.sizes.split("-")]

    @property
    def parameter_count(self) -> int:
        return sum((inputs + 1) * units for inputs, units in pairwise(self.widths))

    @property
    def trains(self) -> bool:
        return self.job in ("adam", "online")

    @property
    def job_name(self) -> str:
        return f"Adam {self.batch}" if self.job == "adam" else self.job


@dataclass(frozen=True)
class Problem:
    """A case with the weights and rows that the driver has drawn for it."""

    case: Case
    parameters: Array
    inputs: Array
    targets: Array  # one column of class numbers under a softmax

    @staticmethod
    def read(case: Case, file: Path) -> "Problem":
        def part(offset: int, count: int = -1) -> Array:
            return np.fromfile(file, np.float32, count, offset=4 * offset)

        count, values = case.parameter_count, case.rows * case.widths[0]
        inputs = part(count, values).reshape(case.rows, -1)
        return Problem(case, part(0, count), inputs, part(count + values).reshape(case.rows, -1))

    @property
    def labels(self) -> npt.NDArray[np.int64]:
        return self.targets[:, 0].astype(np.int64)

    def layers(self) -> Layers:
        return split(self.case, self.parameters.copy())


def split(case: Case, flat: Array) -> Layers:
    """Views of a flat parameter vector, in which each layer's biases precede its weights."""
    layers = []
    for inputs, units in pairwise(case.widths):
        block, flat = np.split(flat, [(inputs + 1) * units])
        layers.append((block[units:].reshape(inputs, units), block[:units]))
    return layers


def join(layers: Layers) -> Array:
    return np.concatenate([np.ravel(part) for layer in layers for part in reversed(layer)])
