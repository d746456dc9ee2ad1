"""Arrays and data frames in the forms that the engine takes."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._core import DataError, find_distinct

Array: TypeAlias = NDArray[Any]
Rows: TypeAlias = Any
"""A matrix, a list of rows, a sparse matrix, or a frame of pandas or Polars."""

# A small sparse matrix can stand for more cells than any memory holds.
_MOST_DENSE_BYTES = 4 * 10**9
# Up to here, pandas takes longer to hand out a column than to copy it.
_FEW_ROWS = 10_000
# How pandas and NumPy spell what is missing.
_GAPS = {"nan", "<NA>", "NaT"}


class Column(NamedTuple):
    name: str
    values: Array
    """Numbers, or each cell's position in `texts`."""
    texts: list[str] | None = None
    truths: bool = False
    categorical: bool = False


Inputs: TypeAlias = Array | list[Column]


def is_frame(X: Rows) -> bool:
    return hasattr(type(X), "columns") and hasattr(type(X), "dtypes")


def is_sparse(X: Rows) -> bool:
    return hasattr(type(X), "toarray")


def names_of(X: Rows) -> list[str] | None:
    """As in scikit-learn, only strings count as names."""
    names = list(X.columns) if is_frame(X) else []
    strings = sum(isinstance(name, str) for name in names)
    if 0 < strings < len(names):
        raise TypeError("only some column names are strings; convert them with astype(str)")
    return names if strings else None


def dense(rows: Rows, name: str) -> Rows:
    """A sparse matrix as an array, and anything else as it is."""
    if not is_sparse(rows):
        return rows
    dtype = np.result_type(rows.dtype, np.float32)
    if (size := math.prod(rows.shape) * dtype.itemsize) > _MOST_DENSE_BYTES:
        raise DataError(
            f"{name} is sparse, and would take {size / 1e9:.1f} GB as an array; pass fewer rows or "
            f"columns at a time or, if memory allows, {name}.toarray()"
        )
    return rows.astype(dtype, copy=False).toarray(order="C")


def inputs_of(X: Rows, wanted: Sequence[str] = ()) -> Inputs:
    """A matrix of numbers stays as it is. What has names or texts becomes columns.

    If a frame has all the `wanted` names, its other columns may be left blank.
    """
    if isinstance(X, list) and X and isinstance(X[0], Column):
        return X
    if is_frame(X):
        return _columns_of_frame(X, set(wanted))
    array = np.asarray(dense(X, "X"))
    if array.ndim != 2:
        raise DataError(
            f"X must have two dimensions, not the shape {array.shape}; for one row, "
            "use X.reshape(1, -1), and for one column, X.reshape(-1, 1)"
        )
    if array.dtype.kind in "biuf":
        return array
    if array.dtype.kind == "O":
        try:
            return array.astype(np.float64)
        except ValueError:
            pass  # some cells hold text
    return [_column("", values) for values in array.T]


def with_names(inputs: Inputs, names: Sequence[str]) -> list[Column]:
    columns = inputs if isinstance(inputs, list) else [Column("", values) for values in inputs.T]
    return [column._replace(name=name) for column, name in zip(columns, names, strict=True)]


def shape_of(inputs: Inputs) -> tuple[int, int]:
    if isinstance(inputs, list):
        return len(inputs[0].values), len(inputs)
    return inputs.shape[0], inputs.shape[1]


def distinct(cells: Array) -> tuple[Array, Array]:
    """The values that a vector holds, and each cell's position among them."""
    # The bytes of NumPy's variable-width strings only point to them.
    first_rows, positions = find_distinct(
        cells.astype(object) if cells.dtype.kind == "T" else cells
    )
    return cells[first_rows], positions


def is_gap(cell: object) -> bool:
    return cell is None or str(cell) in _GAPS


def _columns_of_frame(frame: Rows, wanted: set[str]) -> Inputs:
    if 0 in frame.shape:
        raise DataError(f"X is empty: its shape is {frame.shape}")
    names = names_of(frame)
    dtypes = list(frame.dtypes)
    if all(isinstance(dtype, np.dtype) and dtype.kind in "iuf" for dtype in dtypes):
        if names and len(frame) > _FEW_ROWS:
            common = np.result_type(*set(dtypes))
            return [Column(name, series.to_numpy(common)) for name, series in frame.items()]
        matrix: Array = frame.to_numpy()
        return [Column(*pair) for pair in zip(names, matrix.T, strict=True)] if names else matrix

    names = names or [""] * len(dtypes)
    if hasattr(type(frame), "get_columns"):
        convert, columns = _column_of_polars, frame.get_columns()
    else:
        convert, columns = _column_of_pandas, [series for _, series in frame.items()]
    # A blank keeps the numbers of the other columns, which messages give.
    blank = np.zeros(len(frame), np.float32)
    needed = wanted if wanted and wanted <= set(names) else set(names)
    return [
        convert(name, series) if name in needed else Column(name, blank)
        for name, series in zip(names, columns, strict=True)
    ]


def _column_of_pandas(name: str, series: Rows) -> Column:
    if getattr(series.dtype, "tz", None) is not None:
        series = series.dt.tz_convert(None)  # to UTC, as the engine would
    if isinstance(series.dtype, np.dtype):
        return _column(name, series.to_numpy())
    if series.dtype.kind in "iuf":
        return _column(name, np.asarray(series))
    # As an array, every cell would become an object.
    positions, values = series.factorize(use_na_sentinel=False)
    column = _choices(name, np.asarray(values), positions)
    return column._replace(categorical=series.dtype.name == "category")


def _column_of_polars(name: str, series: Rows) -> Column:
    kind = type(series.dtype).__name__
    if kind not in ("String", "Categorical", "Enum"):
        return _column(name, series.to_numpy())
    values = series.unique(maintain_order=True)
    positions = series.replace_strict(values, np.arange(len(values)), return_dtype=int).to_numpy()
    return _choices(name, values.to_numpy(), positions)._replace(categorical=kind != "String")


def _column(name: str, cells: Array) -> Column:
    if cells.dtype.kind in "biuf":
        return Column(name, cells, truths=cells.dtype.kind == "b")
    return _choices(name, *distinct(cells))


def _choices(name: str, values: Array, positions: Array) -> Column:
    """The column whose cells are `values[positions]`."""
    kind = values.dtype.kind
    if kind in "biuf":
        return _column(name, values[positions])
    if kind not in "OUTM":
        place = f"the column {name!r} of X" if name else "X"
        raise TypeError(f"{place} holds {values.dtype}; vecprop takes real numbers, text and dates")
    cells = (np.datetime_as_string(values, unit="auto") if kind == "M" else values).tolist()
    texts = ["" if is_gap(cell) else str(cell) for cell in cells]
    if all(isinstance(cell, bool) for cell, text in zip(cells, texts, strict=True) if text):
        truths = [cell if text else np.nan for cell, text in zip(cells, texts, strict=True)]
        return Column(name, np.array(truths, np.float64)[positions], truths=True)
    return Column(name, positions, texts)
