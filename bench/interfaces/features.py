"""Each feature, as each interface asks for it."""

import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import vecprop
from samples import SMALL, Samples

Call = Callable[[], object]

TRAINERS = ["auto", "online", "sgd", "adam", "gd", "gdm", "gda", "gdx", "rprop", "scg", "lbfgs"]
TRAINERS += ["lm", "br"]
EXPORTS = {"json": "out.json", "c": "out.c", "onnx": "out.onnx", "matlab": "out.m", "text": "out"}
READERS = {
    "CSV": "rows.csv",
    "Excel": "rows.xlsx",
    ".npy": "rows.npy",
    "FANN's data": "rows.fann",
    "converted": "rows.table",
}


@dataclass
class Feature:
    name: str
    job: str = ""
    """The words for through_cpp."""
    command: str = ""
    python: Callable[[Samples], Call] | None = None
    """Prepares the call that is timed."""
    in_c: bool = False
    """Whether through_c takes the same job."""


def script(code: str) -> Callable[[Samples], Call]:
    return lambda _: partial(subprocess.run, [sys.executable, "-c", code], check=True)


def estimator(classes: bool = False, **more: Any) -> Any:  # noqa: ANN401
    """With the options of SMALL."""
    kind = vecprop.MLPClassifier if classes else vecprop.MLPRegressor
    return kind(14, "tanh", max_iter=1, early_stopping=False, **more)


def fit(X: str, y: str, **more: Any) -> Callable[[Samples], Call]:  # noqa: ANN401
    return lambda s: partial(estimator(y != "y", **more).fit, getattr(s, X), getattr(s, y))


def ask(model: str, method: str, X: str = "X") -> Callable[[Samples], Call]:
    return lambda s: partial(getattr(vecprop.load(f"{model}.model"), method), getattr(s, X))


def score(y: str) -> Callable[[Samples], Call]:
    return lambda s: partial(
        estimator(y != "y").fit(s.X[:1000], getattr(s, y)[:1000]).score, s.X, getattr(s, y)
    )


def export(form: str) -> Callable[[Samples], Call]:
    return lambda _: partial(vecprop.load("wide.model").export, EXPORTS[form], form)


STARTS = [
    Feature(
        "start, load, predict a row",
        "start wide.model",
        "predict wide.model row.npy",
        script(
            "import vecprop as v; m = v.load('wide.model'); m.predict([[0] * len(m.input_names)])"
        ),
        in_c=True,
    ),
    Feature("start, import an estimator", python=script("from vecprop import MLPRegressor")),
]

TRAINING = [
    *(
        Feature(
            f"train: `{name}`",
            f"train y.f32 {SMALL} --trainer {name}",
            f"train rows.npy {SMALL} --trainer {name}",
            fit("X", "y", solver=name),
            in_c=True,
        )
        for name in TRAINERS
    ),
    Feature(
        "train: class numbers",
        f"train classes.f32 {SMALL} --task classify",
        f"train classes.npy {SMALL} --task classify",
        fit("X", "classes"),
        in_c=True,
    ),
    Feature(
        "train: text labels",
        f"train-table labels.table {SMALL}",
        f"train labels.table {SMALL}",
        fit("X", "labels"),
    ),
    Feature(
        "train: table of numbers",
        f"train-table rows.table {SMALL}",
        f"train rows.table {SMALL}",
        fit("numbers", "y"),
    ),
    Feature(
        "train: mixed table",
        f"train-table mixed.table {SMALL}",
        f"train mixed.table {SMALL}",
        fit("mixed_pandas", "y"),
    ),
    Feature(
        "train: one piece of a stream",
        "increment y.f32 --hidden 14 --activation tanh",
        python=lambda s: lambda: vecprop.MLPRegressor(14, "tanh").partial_fit(s.X, s.y),
    ),
    Feature(
        "train and report",
        f"report y.f32 {SMALL}",
        f"train rows.npy {SMALL} --report page.html",
        fit("X", "y", report="page.html"),
    ),
    Feature(
        "search three sizes",
        "search y.f32 --epochs 1",
        "search rows.npy --epochs 1 --sizes 5,10,20",
    ),
]

USE = [
    Feature(
        "predict: one row",
        "row wide.model",
        python=lambda s: partial(vecprop.load("wide.model").predict, s.wide_row),
        in_c=True,
    ),
    Feature(
        "predict: amounts",
        "predict amounts.model",
        "predict amounts.model rows.npy",
        ask("amounts", "predict"),
        in_c=True,
    ),
    Feature(
        "predict: amounts, by an estimator",
        python=lambda s: partial(estimator().fit(s.X[:1000], s.y[:1000]).predict, s.X),
    ),
    Feature(
        "predict: labels",
        "classify labels.model",
        "predict labels.model rows.npy",
        ask("labels", "predict"),
    ),
    Feature(
        "predict: probabilities",
        "predict labels.model",
        "predict labels.model rows.npy --probabilities",
        ask("labels", "predict_proba"),
        in_c=True,
    ),
    Feature(
        "predict: spread of five",
        "spread ensemble.model",
        "predict ensemble.model rows.npy --spread",
        ask("ensemble", "spread"),
    ),
    Feature(
        "predict: derivatives",
        "derivatives amounts.model",
        "predict amounts.model rows.npy --derivatives",
        ask("amounts", "derivatives"),
        in_c=True,
    ),
    Feature(
        "predict: table of numbers",
        "predict-table amounts.model rows.table",
        "predict amounts.model rows.table",
        ask("amounts", "predict", "numbers"),
    ),
    Feature(
        "predict: mixed table",
        "predict-table mixed.model mixed.table",
        "predict mixed.model mixed.table",
        ask("mixed", "predict", "mixed_pandas"),
    ),
    Feature("predict: mixed table of Polars", python=ask("mixed", "predict", "mixed")),
    Feature(
        "metrics: amounts",
        "evaluate amounts.model y.f32",
        "eval amounts.model rows.npy",
        score("y"),
    ),
    Feature(
        "metrics: classes",
        "evaluate labels.model classes.f32",
        "eval labels.model labels.table",
        score("classes"),
    ),
    Feature("compare with scalar", "compare amounts.model y.f32", "compare amounts.model rows.npy"),
]

FILES = [
    *(
        Feature(
            f"read and score: {name}",
            f"evaluate-file amounts.model {file}",
            f"eval amounts.model {file}",
        )
        for name, file in READERS.items()
    ),
    Feature("convert: mixed CSV", "convert mixed.csv", "convert mixed.csv -o converted.table"),
    Feature(
        "load",
        "load wide.model",
        "info wide.model",
        lambda _: partial(vecprop.load, "wide.model"),
        in_c=True,
    ),
    Feature(
        "save",
        "save wide.model",
        python=lambda _: partial(vecprop.load("wide.model").save, "saved.model"),
        in_c=True,
    ),
    *(
        Feature(
            f"export: `{form}`",
            f"export wide.model {form} {file}",
            f"export wide.model --format {form} -o {file}",
            export(form),
        )
        for form, file in EXPORTS.items()
    ),
    Feature(
        "import: `json`",
        "import wide.json",
        "import wide.json -o saved.model",
        lambda _: lambda: vecprop.load("wide.json").save("saved.model"),
    ),
    Feature("import: `text`", "import wide", "import wide -o saved.model"),
]

FEATURES = STARTS + TRAINING + USE + FILES
