"""JAX: each job is one compiled call, which scans over chunks of rows or over batches."""

from collections.abc import Callable
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from cases import LEARNING_RATE, Array, Case, Problem, join

from frameworks.task import Settings, Task, chunk_settings, split_settings

# Run a call on the thread that makes it, without a hand-over to a dispatch thread.
jax.config.update("jax_cpu_enable_async_dispatch", False)

VERSION = jax.__version__
CHUNKS = (64, 128, 256, 1024, 4096, 16384, 65536)
ACTIVATIONS: dict[str, Callable[[Any], Any]] = {
    "linear": lambda sums: sums,
    "sigmoid": jax.nn.sigmoid,
    "tanh": jnp.tanh,
    "relu": jax.nn.relu,
    "silu": jax.nn.silu,
}

Tree = Any  # arrays in nested lists and tuples


def last_sums(case: Case, layers: Tree, values: Tree) -> Tree:
    for weights, biases in layers[:-1]:
        values = ACTIVATIONS[case.activation](values @ weights + biases)
    return values @ layers[-1][0] + layers[-1][1]


def loss_share(case: Case, total_rows: int, layers: Tree, rows: Tree) -> Tree:
    """What some rows add to a mean loss over `total_rows`."""
    inputs, targets = rows
    sums = last_sums(case, layers, inputs)
    if case.softmax:
        wanted = targets == jnp.arange(sums.shape[1])
        return -jnp.sum(jnp.where(wanted, jax.nn.log_softmax(sums), 0)) / total_rows
    return jnp.sum(jnp.square(sums - targets)) / (total_rows * sums.shape[1])


def stacked(problem: Problem, chunk: int) -> tuple[Tree, Tree]:
    """The whole chunks along a new first axis, and the rows left over, both on the device."""
    whole = problem.case.rows // chunk * chunk
    tables = (problem.inputs, problem.targets)
    body = [jnp.asarray(table[:whole].reshape(-1, chunk, table.shape[1])) for table in tables]
    return body, [jnp.asarray(table[whole:]) for table in tables]


def compiled_task(
    problem: Problem, chunk: int, run: Callable[..., Tree], flatten: Callable[[Tree], Array]
) -> Task:
    arguments = (jax.device_put(problem.layers()), *stacked(problem, chunk))
    compiled = jax.jit(run).lower(*arguments).compile()
    latest: Tree = None

    def step() -> int:
        nonlocal latest
        latest = None  # lets the allocator use the same memory again
        latest = jax.block_until_ready(compiled(*arguments))
        return problem.case.rows

    return Task(step, lambda: flatten(latest))


def predict(problem: Problem, chunk: int) -> Task:
    def outputs(layers: Tree, rows: Tree) -> Tree:
        sums = last_sums(problem.case, layers, rows[0])
        return jax.nn.softmax(sums) if problem.case.softmax else sums

    def run(layers: Tree, body: Tree, rest: Tree) -> Tree:
        return jax.lax.map(partial(outputs, layers), body), outputs(layers, rest)

    return compiled_task(problem, chunk, run, lambda both: np.append(*both))


def gradient(problem: Problem, chunk: int) -> Task:
    share = jax.value_and_grad(partial(loss_share, problem.case, problem.case.rows))

    def run(layers: Tree, body: Tree, rest: Tree) -> Tree:
        def add(total: Tree, rows: Tree) -> Tree:
            return jax.tree.map(jnp.add, total, share(layers, rows)), None

        return jax.lax.scan(add, share(layers, rest), body)[0]

    return compiled_task(problem, chunk, run, lambda total: np.append(total[0], join(total[1])))


def adam(problem: Problem, unroll: int) -> Task:
    """Each step is an epoch from the first weights."""
    slopes_of = jax.grad(partial(loss_share, problem.case, problem.case.batch))

    def update(state: Tree, rows: Tree) -> Tree:
        layers, mean, square, decay1, decay2 = state
        slopes = slopes_of(layers, rows)
        decay1, decay2 = decay1 * 0.9, decay2 * 0.999
        root = jnp.sqrt(1 - decay2)
        rate, epsilon = LEARNING_RATE * root / (1 - decay1), 1e-8 * root
        mean = jax.tree.map(lambda m, g: 0.9 * m + 0.1 * g, mean, slopes)
        square = jax.tree.map(lambda v, g: 0.999 * v + 0.001 * g * g, square, slopes)
        layers = jax.tree.map(
            lambda w, m, v: w - rate * m / (jnp.sqrt(v) + epsilon), layers, mean, square
        )
        return (layers, mean, square, decay1, decay2), None

    def run(layers: Tree, body: Tree, _rest: Tree) -> Tree:
        zeros = jax.tree.map(jnp.zeros_like, layers)
        return jax.lax.scan(update, (layers, zeros, zeros, 1.0, 1.0), body, unroll=unroll)[0][0]

    return compiled_task(problem, problem.case.batch, run, join)


def settings(problem: Problem, threads: int) -> Settings:
    if problem.case.job == "adam":
        return {f"scan, unrolled {n}": partial(adam, problem, n) for n in (1, 2)}
    make = {"predict": predict, "gradient": gradient}.get(problem.case.job)
    if make is None:
        return {}
    return chunk_settings(problem, make, CHUNKS) | split_settings(problem, make, CHUNKS, threads)
