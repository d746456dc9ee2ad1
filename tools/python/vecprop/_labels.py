"""Class labels, which a model file holds as text."""

import numpy as np

from . import _core
from ._inputs import Array

_SETTING = "label-type"


def texts_of(labels: Array) -> list[str]:
    return [str(label) for label in labels]


def labels_of(model: _core.Model) -> Array:
    """In the type that they were given in, or else in the one that their spelling suggests."""
    texts = np.array(model.classes, dtype=str)
    dtype = model.settings.get(_SETTING) or _suggested_type(model.classes)
    labels: Array = texts == "True" if dtype == "bool" else texts.astype(dtype)
    return labels


def with_labels(model: _core.Model, labels: Array) -> _core.Model:
    """Notes the labels' type in the model, unless their spelling tells it."""
    dtype = labels.dtype.name if labels.dtype.kind in "biufM" else "str"
    return model if dtype == _suggested_type(model.classes) else model.with_setting(_SETTING, dtype)


def numbers_of(present: Array, labels: Array) -> Array:
    """The position of each among the labels."""
    positions = {label: number for number, label in enumerate(labels.tolist())}
    if unknown := [label for label in present.tolist() if label not in positions]:
        raise _core.DataError(f"y has {unknown[0]!r}, which is none of the classes {labels}")
    return np.array([positions[label] for label in present.tolist()], np.float32)


def _suggested_type(texts: list[str]) -> str:
    if set(texts) == {"False", "True"}:
        return "bool"
    for dtype in (np.int64, np.float64):
        try:
            # A code such as 007 is no number.
            if all(
                text in (str(dtype(text)), str(dtype(text)).removesuffix(".0")) for text in texts
            ):
                return np.dtype(dtype).name
        except (ValueError, OverflowError):
            continue
    return "str"
