"""The rows and models that the features work on, as files and in Python's memory."""

import subprocess
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
from numpy.typing import NDArray

Array = NDArray[Any]

INPUTS = 11
SMALL = "--hidden 14 --activation tanh --epochs 1 --validation 0"


@dataclass
class Samples:
    rows: int
    wide: tuple[int, int]
    """The inputs and hidden units of the model that is saved and exported."""

    @cached_property
    def X(self) -> Array:
        return np.random.default_rng(7).normal(size=(self.rows, INPUTS)).round(3).astype(np.float32)

    @cached_property
    def y(self) -> Array:
        amounts: Array = np.cos(self.X[:, 0]) * self.X[:, 1] + np.abs(self.X[:, 2])
        return amounts

    @cached_property
    def classes(self) -> Array:
        return np.digitize(self.y, [0.3, 1.2])

    @cached_property
    def labels(self) -> Any:  # noqa: ANN401
        return pd.Series(np.array(["low", "middle", "high"])[self.classes])

    @cached_property
    def numbers(self) -> pd.DataFrame:
        return pd.DataFrame(self.X, columns=[f"x{i + 1}" for i in range(INPUTS)])

    @cached_property
    def mixed(self) -> pl.DataFrame:
        """With gaps, text and dates."""
        random = np.random.default_rng(8)
        shops = np.array([f"shop {number}" for number in range(12)])
        gappy = np.where(np.arange(self.rows) % 19 == 0, np.nan, self.X[:, 3])
        return pl.DataFrame(self.X, schema=list(self.numbers)).with_columns(
            x4=pl.Series(gappy, nan_to_null=True),
            shop=pl.Series(random.choice(shops, self.rows)),
            day=pl.Series(np.datetime64("2015-03-01") + random.integers(3000, size=self.rows)),
        )

    @cached_property
    def mixed_pandas(self) -> pd.DataFrame:
        return pd.DataFrame({column.name: column.to_numpy() for column in self.mixed})

    @cached_property
    def wide_row(self) -> Array:
        return np.zeros((1, self.wide[0]), np.float32)

    def write(self, program: Path) -> None:
        """Into the current folder."""
        self._write_tables()
        inputs, units = self.wide
        np.save("wide.npy", np.random.default_rng(9).normal(size=(50, inputs + 1)))
        np.save("row.npy", self.wide_row)
        for command in (
            "convert rows.csv -o rows.table",
            "convert labels.csv -o labels.table",
            "convert mixed.csv -o mixed.table",
            f"train rows.csv {SMALL} -o amounts.model",
            f"train rows.csv {SMALL} --ensemble 5 -o ensemble.model",
            f"train labels.table {SMALL} -o labels.model",
            f"train mixed.csv {SMALL} -o mixed.model",
            f"train wide.npy --hidden {units} --epochs 1 --validation 0 -o wide.model",
            "export wide.model -o wide.json",
            "export wide.model --format text -o wide",
        ):
            subprocess.run([program, *command.split(), "-q"], check=True)

    def _write_tables(self) -> None:
        self.X.tofile("x.f32")
        self.y.tofile("y.f32")
        self.classes.astype(np.float32).tofile("classes.f32")
        np.save("rows.npy", np.c_[self.X, self.y])
        np.save("classes.npy", np.c_[self.X, self.classes].astype(np.float32))
        inputs = pl.DataFrame(self.X, schema=list(self.numbers))
        table = inputs.with_columns(y=self.y)
        table.write_csv("rows.csv")
        table.head(20_000).write_excel("rows.xlsx")
        with open("rows.fann", "wb") as file:
            file.write(f"{self.rows} {INPUTS} 1\n".encode())
            file.flush()
            table.write_csv(file, include_header=False, separator=" ")
        inputs.with_columns(y=pl.Series(self.labels.tolist())).write_csv("labels.csv")
        self.mixed.with_columns(y=self.y).write_csv("mixed.csv")
