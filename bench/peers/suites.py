"""The cells of each suite, with their targets."""

import math
import random
from collections.abc import Iterator
from dataclasses import dataclass, replace

from cases import Case
from workers import PEERS

# Sizes, hidden activation, and rows whose inputs take at least 4 MiB.
SHAPES = {
    "tiny": ("2-9-1", "sigmoid", 524288),
    "small": ("8-32-32-1", "tanh", 131072),
    "medium": ("64-128-128-10", "relu", 16384),
    "wide": ("784-256-10", "relu", 8192),
}

# Rows times units. Past this, NumPy and the slowest peers take seconds over a pass.
MOST_VALUES = 100_000_000

# By job and batch: the least ratio to the fastest peer, for each shape in turn.
GRID_TARGETS = {
    ("predict", 1): (4, 1.8, 1.2, 1.07),
    ("gradient", 1): (5.5, 2.1, 1.35, 1.08),
    ("adam", 32): (5, 2, 1.7, 1.35),
    ("adam", 256): (5.5, 2.1, 1.35, 1.05),
}


@dataclass(frozen=True)
class Entry:
    """One library on one case."""

    case: Case
    peer: str = "vecprop"
    threads: int = 1


@dataclass(frozen=True)
class Cell:
    """vecprop against the fastest of some rivals, which may be vecprop on another case."""

    topic: str
    shape: str
    ours: Entry
    rivals: tuple[Entry, ...]
    target: float


def case_of(shape: str, job: str, batch: int = 1) -> Case:
    sizes, activation, rows = SHAPES[shape]
    return Case(sizes, activation, job, rows, batch)


def against(peers: tuple[str, ...], topic: str, shape: str, ours: Entry, target: float) -> Cell:
    """A peer may use fewer threads than vecprop if that makes it faster."""
    rivals = tuple(Entry(ours.case, peer, n) for peer in peers for n in sorted({1, ours.threads}))
    return Cell(topic, shape, ours, rivals, target)


def grid() -> Iterator[Cell]:
    for column, shape in enumerate(SHAPES):
        for (job, batch), targets in GRID_TARGETS.items():
            for threads in (1, 2):
                ours = Entry(case_of(shape, job, batch), threads=threads)
                yield against(PEERS, "grid", shape, ours, targets[column])


def beside() -> Iterator[Cell]:
    for shape, row_target in zip(SHAPES, (2, 1.5, 1, 1), strict=True):
        row = replace(case_of(shape, "row"), rows=256)
        yield against(
            ("eigen", "openblas", "fann"), "one row a call", shape, Entry(row), row_target
        )
        online = case_of(shape, "online")
        online = replace(online, rows=online.rows // 8)
        yield against(("fann",), "online training", shape, Entry(online), 5)
        for job, batch in (("error", 1), *GRID_TARGETS):
            case = case_of(shape, job, batch)
            plain = (Entry(case),)
            target = 0.95 if case.trains else 1.85
            yield Cell("two threads against one", shape, Entry(case, threads=2), plain, target)
            if job != "error":
                yield Cell(
                    "f64 against f32", shape, Entry(replace(case, precision="f64")), plain, 0.4
                )
            if case.trains and shape != "tiny":
                shuffled = Entry(replace(case, shuffle=True))
                yield Cell("shuffled against file order", shape, shuffled, plain, 1 / 1.15)
    for shape in ("tiny", "small"):
        for job, batch in (("predict", 1), ("gradient", 1), ("adam", 250)):
            case = replace(case_of(shape, job, batch), rows=100_000)
            for rows, words in ((10**6, "1 million"), (10**7, "10 million")):
                many = Entry(replace(case, rows=rows))
                yield Cell(f"{words} rows against 100,000", shape, many, (Entry(case),), 0.9)


def log_uniform(draw: random.Random, low: int, high: int) -> int:
    return round(math.exp(draw.uniform(math.log(low), math.log(high))))


def affordable(case: Case) -> bool:
    """Whether the slowest peers still do a pass in a fraction of a second."""
    steps = case.rows // case.batch if case.trains else 1
    products = (case.rows + 8 * steps) * case.parameter_count
    return products <= 6e8 and case.rows * sum(case.widths) <= MOST_VALUES and steps <= 20_000


def random_case(draw: random.Random, job: str, activation: str, softmax: bool, rows: int) -> Case:
    while True:
        # A common scale, or else nearly every deep network would have some very wide layer.
        widest = log_uniform(draw, 4, 16384)
        widths = [min(2048, log_uniform(draw, 1, widest)) for _ in range(draw.randint(2, 9))]
        if softmax:
            widths[-1] = max(3, widths[-1])
        batch = log_uniform(draw, 1, min(rows, 1024)) if job == "adam" else 1
        sizes = "-".join(map(str, widths))
        case = Case(sizes, activation, job, rows // batch * batch, batch, softmax)
        if affordable(case):
            return case


def random_cells(seed: int, count: int = 36) -> Iterator[Cell]:
    """Row counts rise evenly in the logarithm from 1 to 10 million, and the jobs, activations,
    heads and thread counts take turns, so that every seed covers them all."""
    draw = random.Random(seed)
    for i in range(count):
        job = ("gradient", "adam", "predict")[i % 3]
        activation = ("sigmoid", "tanh", "relu", "silu", "linear")[i % 5]
        rows = round(10 ** (7 * i / (count - 1)))
        case = random_case(draw, job, activation, i % 7 in (1, 4), rows)
        yield against(PEERS, "random", case.sizes, Entry(case, threads=1 + i % 2), 0.9)


def suites(seed: int) -> dict[str, list[Cell]]:
    return {"grid": list(grid()), "beside": list(beside()), "random": list(random_cells(seed))}
