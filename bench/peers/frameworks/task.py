"""What the Python peers share. Task is the counterpart of the one in bench/common/task.hpp."""

import statistics
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from cases import Array, Case, Problem

# An epoch can take an interpreted loop seconds, so a step of training is this many batches.
BATCHES_A_STEP = 32


@dataclass
class Task:
    step: Callable[[], int]  # does the job on the next rows and returns their number
    result: Callable[[], Array]

    def rate(self, seconds: float) -> float:
        rates: list[float] = []
        end = time.perf_counter() + seconds
        while not rates or time.perf_counter() < end:
            start = time.perf_counter()
            rates.append(self.step() / (time.perf_counter() - start))
        return statistics.median_high(rates)


Settings = dict[str, Callable[[], Task]]
Maker = Callable[[Problem, int], Task]


def chunk_settings(problem: Problem, make: Maker, sizes: tuple[int, ...]) -> Settings:
    return {f"chunks of {n}": partial(make, problem, n) for n in chunks(problem.case, sizes)}


def chunks(case: Case, sizes: tuple[int, ...]) -> list[int]:
    """Leaves out chunks so small that the calls are sure to cost more than the arithmetic."""
    useful = [n for n in sizes if n * case.parameter_count >= 100_000] or [max(sizes)]
    return sorted({min(n, case.rows) for n in useful})


def split_settings(problem: Problem, make: Maker, sizes: tuple[int, ...], threads: int) -> Settings:
    """Shares the rows among Python threads, for libraries that release the interpreter's lock."""
    if threads == 1 or problem.case.rows < 64 * threads:
        return {}
    return {
        f"chunks of {n}, rows split": partial(split_task, problem, make, n, threads)
        for n in chunks(replace(problem.case, rows=problem.case.rows // threads), sizes)
    }


def split_task(problem: Problem, make: Maker, chunk: int, threads: int) -> Task:
    inputs = np.array_split(problem.inputs, threads)
    targets = np.array_split(problem.targets, threads)
    tasks = [
        make(Problem(replace(problem.case, rows=len(x)), problem.parameters, x, y), chunk)
        for x, y in zip(inputs, targets, strict=True)
    ]
    pool = ThreadPoolExecutor(threads - 1)

    def step() -> int:
        others = [pool.submit(task.step) for task in tasks[1:]]
        return tasks[0].step() + sum(other.result() for other in others)

    def result() -> Array:
        results = [task.result() for task in tasks]
        if problem.case.job == "predict":
            return np.concatenate(results)
        return np.asarray(np.average(results, axis=0, weights=[len(x) for x in inputs]))

    return Task(step, result)
