"""Times a call, a process, or a job of the two compiled programs."""

import math
import subprocess
import timeit
from collections.abc import Callable
from pathlib import Path


def least_seconds(call: Callable[[], object]) -> float:
    """Of the calls that fit into a twentieth of a second, as in timing.hpp."""
    timer = timeit.Timer(call)
    least, total, calls = math.inf, 0.0, 1
    while total < 0.05:
        taken = timer.timeit(calls)
        least = min(least, taken / calls)
        total += taken
        if taken < 1e-4:
            calls *= 2
    return least


def process_seconds(*words: str | Path) -> float:
    return least_seconds(lambda: subprocess.run(words, stdout=subprocess.DEVNULL, check=True))


def job_seconds(program: Path, job: str) -> float:
    if job.startswith("start"):
        return process_seconds(program, *job.split())
    return float(subprocess.check_output([program, *job.split()]))
