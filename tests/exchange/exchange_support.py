"""Runs the command line, and the tools that prove its exports."""

import csv
import importlib
import io
import os
import shutil
import subprocess
from pathlib import Path
from typing import Any, NoReturn

import numpy as np
import pytest
from numpy.typing import NDArray
from places import PROGRAM

Array = NDArray[np.float64]


def lacking(what: str) -> NoReturn:
    if os.environ.get("CI"):
        raise AssertionError(f"{what} is not installed")
    raise pytest.skip.Exception(f"{what} is not installed", allow_module_level=True)


def tool(name: str) -> str:
    return shutil.which(name) or lacking(name)


def package(name: str) -> Any:  # noqa: ANN401
    try:
        return importlib.import_module(name)
    except ImportError:
        lacking(f"the Python package {name}")


def run(*words: object, code: int = 0, **options: Any) -> subprocess.CompletedProcess[str]:  # noqa: ANN401
    done = subprocess.run([str(word) for word in words], capture_output=True, text=True, **options)
    assert done.returncode == code, done.stdout + done.stderr
    return done


def vecprop(*words: object) -> subprocess.CompletedProcess[str]:
    return run(PROGRAM, *words)


def refusal(*words: object, code: int = 1) -> str:
    return run(PROGRAM, *words, code=code).stderr


def predicted_cells(model: Path, table: Path, *options: str) -> list[list[str]]:
    text = vecprop("predict", model, table, "--verbatim", *options).stdout
    return list(csv.reader(io.StringIO(text)))[1:]


def predictions(model: Path, rows: Array) -> Array:
    """For a model that finds its columns by position."""
    table = model.with_suffix(".npy")
    np.save(table, rows)
    return np.array(predicted_cells(model, table), dtype=float)


def difference(found: Any, expected: Array) -> float:  # noqa: ANN401
    """The largest one, as a share of its output's range, or of 1 if that is smaller."""
    assert np.shape(found) == expected.shape
    return float(np.max(np.abs(found - expected) / np.maximum(np.ptp(expected, axis=0), 1)))
