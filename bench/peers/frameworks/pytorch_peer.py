"""PyTorch in eager mode, with fused Adam and the rows cut into views before the timing."""

from collections.abc import Callable
from functools import partial
from itertools import cycle, islice
from typing import Any

import numpy as np
import torch
from cases import LEARNING_RATE, Array, Problem, join
from torch import Tensor
from torch.nn import functional

from frameworks.task import BATCHES_A_STEP, Settings, Task, chunk_settings

VERSION = str(torch.__version__)
CHUNKS = (256, 1024, 4096, 16384, 65536)
ACTIVATIONS: dict[str, Callable[[Tensor], Tensor]] = {
    "linear": lambda sums: sums,
    "sigmoid": torch.sigmoid_,
    "tanh": torch.tanh_,
    "relu": torch.relu_,
    "silu": partial(functional.silu, inplace=True),
}


class Network:
    def __init__(self, problem: Problem, chunk: int) -> None:
        softmax = problem.case.softmax
        self.layers = [
            (torch.tensor(weights, requires_grad=True), torch.tensor(biases, requires_grad=True))
            for weights, biases in problem.layers()
        ]
        self.parameters = [part for layer in self.layers for part in layer]
        self.activation = ACTIVATIONS[problem.case.activation]
        self.loss = functional.cross_entropy if softmax else functional.mse_loss
        targets = torch.from_numpy(problem.labels if softmax else problem.targets)
        inputs = torch.from_numpy(problem.inputs)
        self.chunks = list(zip(inputs.split(chunk), targets.split(chunk), strict=True))

    def last_sums(self, values: Tensor) -> Tensor:
        for weights, biases in self.layers[:-1]:
            values = self.activation(torch.addmm(biases, values, weights))
        return torch.addmm(self.layers[-1][1], values, self.layers[-1][0])

    def flat(self, pick: Callable[[Tensor], Any]) -> Array:
        return join([(pick(w).numpy(), pick(b).numpy()) for w, b in self.layers])


def predict(problem: Problem, chunk: int) -> Task:
    network = Network(problem, chunk)
    outputs: list[Tensor] = []

    def step() -> int:
        outputs.clear()
        with torch.inference_mode():
            for inputs, _ in network.chunks:
                sums = network.last_sums(inputs)
                outputs.append(sums.softmax(1) if problem.case.softmax else sums)
        return problem.case.rows

    return Task(step, lambda: torch.cat(outputs).numpy().ravel())


def gradient(problem: Problem, chunk: int) -> Task:
    network = Network(problem, chunk)
    total = 0.0

    def step() -> int:
        nonlocal total
        total = 0.0
        for parameter in network.parameters:
            parameter.grad = None
        for inputs, targets in network.chunks:
            share = len(inputs) / problem.case.rows
            loss = network.loss(network.last_sums(inputs), targets) * share
            loss.backward()
            total += loss.item()
        return problem.case.rows

    return Task(step, lambda: np.append(total, network.flat(lambda part: part.grad)))


def adam(problem: Problem) -> Task:
    network = Network(problem, problem.case.batch)
    optimiser = torch.optim.Adam(network.parameters, LEARNING_RATE, fused=True)
    batches, count = cycle(network.chunks), min(BATCHES_A_STEP, len(network.chunks))

    def step() -> int:
        for inputs, targets in islice(batches, count):
            optimiser.zero_grad()
            network.loss(network.last_sums(inputs), targets).backward()
            optimiser.step()
        return count * problem.case.batch

    return Task(step, lambda: network.flat(Tensor.detach))


def settings(problem: Problem, threads: int) -> Settings:
    torch.set_num_threads(threads)
    torch.set_flush_denormal(True)
    if problem.case.job == "adam":
        return {"fused": partial(adam, problem)}
    make = {"predict": predict, "gradient": gradient}.get(problem.case.job)
    return chunk_settings(problem, make, CHUNKS) if make else {}
