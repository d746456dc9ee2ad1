"""Rows to learn from, and the command line."""

import subprocess
from typing import Any

import numpy as np
import pandas as pd
import pytest
from places import PROGRAM

QUICK: dict[str, Any] = {"hidden_layer_sizes": (16,), "max_iter": 30}

# Short runs give rise to doubts.
brief_runs = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


def command(*words: object) -> str:
    done = subprocess.run([PROGRAM, *map(str, words)], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def smooth(rows: int = 300, seed: int = 0) -> tuple[Any, Any]:
    X = np.random.default_rng(seed).normal(size=(rows, 3))
    return X, np.sin(X[:, 0]) + X[:, 1] * X[:, 2] / 2


def clusters(rows: int = 150, seed: int = 0) -> tuple[Any, Any]:
    y = np.arange(rows) % 3
    return np.random.default_rng(seed).normal(size=(rows, 3)) + 8 * np.eye(3)[y], y


def houses(rows: int = 300) -> tuple[Any, Any]:
    """A frame with an identifier, gaps, text and dates."""
    random = np.random.default_rng(0)
    area, town = random.uniform(30, 200, rows).round(1), random.integers(3, size=rows)
    frame = pd.DataFrame(
        {
            "id": np.arange(rows) + 1000,
            "area": np.where(np.arange(rows) % 17 == 3, np.nan, area),
            "town": np.array(["北京", "Oslo", "a, b"], object)[town],
            "sold": pd.Timestamp("2020-01-01") + pd.to_timedelta(np.arange(rows), "D"),
        }
    )
    frame.loc[5, "town"] = None
    return frame, pd.Series(area * (1 + town), name="price")
