"""The data sets, as splits whose last column is the target."""

import csv
import gzip
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import mean
from typing import Any

import numpy as np
from sklearn.datasets import make_friedman1
from sklearn.model_selection import StratifiedShuffleSplit

Array = Any
REGRESSION = ("yacht", "energy", "concrete", "kin8nm", "power")
FASHION = Path("/usr/share/datasets/fashion-mnist")


@dataclass
class Split:
    train: Array
    test: Array
    seed: int


def regression(data: Path, name: str) -> Iterator[Split]:
    rows = np.loadtxt(data / f"regression/{name}.txt")
    lines = (data / f"regression/{name}.splits").read_text().splitlines()
    for seed, line in enumerate(lines):
        test = np.array(line.split(), dtype=int)
        yield Split(np.delete(rows, test, axis=0), rows[test], seed)


def baseline(data: Path, name: str, column: str) -> float:
    """A stored test RMSE, as the mean over the splits."""
    with (data / "regression/baselines.csv").open() as file:
        return mean(float(row[column]) for row in csv.DictReader(file) if row["set"] == name)


def stratified(rows: Array) -> Iterator[Split]:
    splitter = StratifiedShuffleSplit(20, test_size=0.2, random_state=0)
    for seed, (train, test) in enumerate(splitter.split(rows, rows[:, -1])):
        yield Split(rows[train], rows[test], seed)


def wdbc(data: Path) -> Iterator[Split]:
    cells = np.loadtxt(data / "tables/wdbc.data", delimiter=",", skiprows=1, dtype=str)
    return stratified(np.column_stack([cells[:, 2:].astype(float), cells[:, 1] == "M"]))


def pima(data: Path) -> Iterator[Split]:
    return stratified(np.loadtxt(data / "tables/pima-indians-diabetes.csv", delimiter=","))


def pendigits(data: Path) -> Iterator[Split]:
    train, test = (
        np.loadtxt(data / f"tables/pendigits.{part}", delimiter=",", skiprows=1)
        for part in ("tra", "tes")
    )
    return (Split(train, test, seed) for seed in range(5))


def friedman(rows: int, inputs: int) -> Iterator[Split]:
    """Friedman's first function, which uses five inputs. Its noise alone gives an RMSE of 1."""
    for seed in range(3):
        table = np.column_stack(make_friedman1(rows + 2000, inputs, noise=1, random_state=seed))
        yield Split(table[:rows], table[rows:], seed)


def fashion(seeds: int) -> Iterator[Split]:
    def values(name: str, header: int) -> Array:
        content = gzip.decompress((FASHION / f"{name}-ubyte.gz").read_bytes())
        return np.frombuffer(content, np.uint8, offset=header).astype(np.float32)

    train, test = (
        np.column_stack(
            [values(f"{part}-images-idx3", 16).reshape(-1, 784), values(f"{part}-labels-idx1", 8)]
        )
        for part in ("train", "t10k")
    )
    return (Split(train, test, seed) for seed in range(seeds))
