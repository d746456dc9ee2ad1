"""Times every feature through every interface, on a tiny input and on a large one.

Needs the Python package, pandas, Polars and XlsxWriter. The files are made in FOLDER, and are used
again if they are there.
"""

import argparse
import contextlib
import math
import re
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path

from features import FEATURES, Feature
from samples import Samples
from timing import job_seconds, least_seconds, process_seconds

SIZES = {"tiny": Samples(60, (7, 5)), "large": Samples(500_000, (900, 1100))}
INTERFACES = ["C++", "C", "Command line", "Python"]
ROUNDS = 2


def measure(feature: Feature, samples: Samples, build: Path) -> dict[str, float]:
    programs = build / "bench/interfaces"
    timers: dict[str, Callable[[], float]] = {}
    if feature.job:
        timers["C++"] = partial(job_seconds, programs / "through_cpp", feature.job)
    if feature.in_c:
        timers["C"] = partial(job_seconds, programs / "through_c", feature.job)
    if feature.command:
        words = feature.command.split()
        timers["Command line"] = partial(process_seconds, build / "vecprop", *words, "-q")
    if feature.python:
        timers["Python"] = partial(least_seconds, feature.python(samples))
    # In turns, so that a slow spell of the machine falls on all.
    rounds = [{name: timer() for name, timer in timers.items()} for _ in range(ROUNDS)]
    return {name: min(times[name] for times in rounds) for name in timers}


def milliseconds(seconds: float) -> str:
    """With two digits, or all that are whole."""
    value = 1000 * seconds
    return f"{value:,.{max(0, 1 - math.floor(math.log10(value)))}f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="configured with -DVECPROP_BENCHMARKS=ON")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", default="", help="a regular expression for the features' names")
    arguments = parser.parse_args()
    build = arguments.build.resolve()
    warnings.simplefilter("ignore")  # one epoch gives rise to doubts
    for size, samples in SIZES.items():
        if not (arguments.folder / size / "wide").exists():  # which is written last
            (arguments.folder / size).mkdir(parents=True, exist_ok=True)
            with contextlib.chdir(arguments.folder / size):
                samples.write(build / "vecprop")

    print(f"| ms, tiny / large | {' | '.join(INTERFACES)} |\n" + "|---" * 5 + "|")
    for feature in FEATURES:
        if not re.search(arguments.only, feature.name):
            continue
        found = []
        for size, samples in SIZES.items():
            with contextlib.chdir(arguments.folder / size):
                found.append(measure(feature, samples, build))
        cells = [
            " / ".join(milliseconds(times[name]) for times in found) if name in found[0] else "–"
            for name in INTERFACES
        ]
        print("|", " | ".join([feature.name, *cells]), "|", flush=True)


if __name__ == "__main__":
    main()
