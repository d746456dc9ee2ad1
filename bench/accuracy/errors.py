"""The default model's test error and time, beside scikit-learn's. See docs/accuracy.md."""

import argparse
import tempfile
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from statistics import geometric_mean

import numpy as np
import sets
from learners import Score, Vecprop, boosting, mean_of, pytorch, scikit_learn
from sets import Split

ROOT = Path(__file__).resolve().parents[2]
BRIEF = "--epochs 30 --rate 0.002 --validation 0"
QUICK_FASHION = (
    "--hidden 256 --activation relu --init glorot --trainer adam --rate 0.003 --beta2 0.95 "
    "--batch 128 --schedule one-cycle --epochs 2 --validation 0"
)


def line(*cells: str | float) -> None:
    texts = [cell if isinstance(cell, str) else f"{cell:.3g}" for cell in cells]
    print("| " + " | ".join(texts) + " |", flush=True)


def heading(*names: str) -> None:
    print()
    line(*names)
    line(*["---"] * len(names))


def both(vecprop: Vecprop, splits: Iterable[Split], task: str) -> tuple[Score, Score]:
    pairs = [(vecprop(split, task), scikit_learn(split, task)) for split in splits]
    return mean_of(pair[0] for pair in pairs), mean_of(pair[1] for pair in pairs)


def regression(vecprop: Vecprop, data: Path) -> None:
    heading("Set", "vecprop", "Published", "MLP", "Boosting", "vecprop, s", "MLP, s")
    table = []
    for name in sets.REGRESSION:
        ours, theirs = both(vecprop, sets.regression(data, name), "regress")
        stored = [sets.baseline(data, name, c) for c in ("published", "sklearn_mlp", "sklearn_hgb")]
        table.append([ours.loss, *stored, ours.whole_seconds, theirs.seconds])
        line(name, *table[-1])
    columns = list(zip(*table, strict=True))
    errors = [geometric_mean(column) for column in columns[:4]]
    line("geometric mean; sum", *errors, *map(sum, columns[4:]))
    line("vecprop's share", "", *[errors[0] / error for error in errors[1:]], "", "")


def classes(vecprop: Vecprop, data: Path) -> None:
    heading("Set", "Errors, %", "MLP's", "Log loss", "MLP's", "Seconds", "MLP's")
    for name, splits in {
        "wdbc": sets.wdbc(data),
        "pima": sets.pima(data),
        "pendigits": sets.pendigits(data),
        "Fashion-MNIST": sets.fashion(1),
    }.items():
        ours, its = both(vecprop, splits, "classify")
        line(name, ours.errors, its.errors, ours.loss, its.loss, ours.whole_seconds, its.seconds)


def irrelevant(vecprop: Vecprop, _data: Path) -> None:
    heading("Rows", "Inputs", "vecprop", "With `--input-lasso 0`", "Boosting")
    for rows, inputs in ((200, 30), (500, 12), (1000, 100), (3000, 300)):
        splits = list(sets.friedman(rows, inputs))
        errors = [
            mean_of(vecprop(split, "regress", options) for split in splits).loss
            for options in ("", "--input-lasso 0")
        ]
        line(f"{rows:,}", str(inputs), *errors, mean_of(map(boosting, splits)).loss)


def quick(vecprop: Vecprop, _data: Path) -> None:
    heading("784-256-10", "Accuracy, %", "Lowest", "Seconds of training", "Of the whole command")
    pairs = [(vecprop(s, "classify", QUICK_FASHION), pytorch(s)) for s in sets.fashion(5)]
    for name, scores in zip(("vecprop", "PyTorch"), zip(*pairs, strict=True), strict=True):
        accuracies = [100 - score.errors for score in scores]
        line(
            name,
            f"{np.mean(accuracies):.2f}",
            f"{min(accuracies):.2f}",
            np.median([score.seconds for score in scores]),
            np.median([score.whole_seconds for score in scores]) if name == "vecprop" else "",
        )


def going_on(vecprop: Vecprop, data: Path) -> None:
    """The new rows of power are the quarter with the highest first input."""
    heading("Run", "Test RMSE", "Seconds of training")
    scores: dict[str, list[Score]] = {}
    for split in islice(sets.regression(data, "power"), 5):
        fresh = split.train[:, 0] > np.quantile(split.train[:, 0], 0.75)
        for name, rows, options in (
            ("the old rows", split.train[~fresh], "-o old.model"),
            ("all rows, from scratch", split.train, ""),
            ("all rows, `--from`", split.train, "--from old.model"),
            (f"all rows, `--from`, `{BRIEF}`", split.train, f"--from old.model {BRIEF}"),
            ("the new rows alone, `--from`", split.train[fresh], "--from old.model"),
        ):
            score = vecprop(Split(rows, split.test, split.seed), "regress", options)
            scores.setdefault(name, []).append(score)
    for name, found in scores.items():
        line(name, mean_of(found).loss, mean_of(found).seconds)


def main() -> None:
    suites = {suite.__name__: suite for suite in (regression, classes, irrelevant, quick, going_on)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds regression/ and tables/")
    parser.add_argument("--program", type=Path, default=ROOT / "build/release/vecprop")
    parser.add_argument("--suites", nargs="+", choices=list(suites), default=list(suites))
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for name in arguments.suites:
            suites[name](Vecprop(arguments.program.resolve(), Path(folder)), arguments.data)


if __name__ == "__main__":
    main()
