"""The package and the command line make and read the same models."""

# ruff: noqa: ANN401

import io
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pytest
import vecprop
from places import ROOT, TEST_DATA
from problems import QUICK, brief_runs, clusters, command, houses, smooth
from sklearn import neural_network
from vecprop import MLPClassifier, MLPRegressor, _core

pytestmark = brief_runs

# Each set of parameters, and the same on the command line.
SPELLINGS: list[tuple[dict[str, Any], str]] = [
    ({}, ""),
    ({"solver": "lbfgs", "activation": "logistic"}, "--trainer lbfgs --activation sigmoid"),
    (
        {"hidden_layer_sizes": [8, 6], "activation": ("identity", "relu"), "init": "uniform:0.3"},
        "--hidden 8,6 --activation linear,relu --init uniform:0.3",
    ),
    (
        {"output_activation": "tanh", "scale": "minmax", "precision": "f64", "loss": "huber"},
        "--output-activation tanh --scale minmax --precision f64 --loss huber",
    ),
    (
        {"ensemble": 2, "validation_fraction": 0.2, "rotate_validation": True, "keep_last": True},
        "--ensemble 2 --validation 0.2 --rotate-validation --keep-last",
    ),
    (
        {"solver": "adam", "beta_1": 0.8, "beta_2": 0.99, "input_rate": 0.01, "averaging": 9},
        "--trainer adam --momentum 0.8 --beta2 0.99 --input-rate 0.01 --averaging 9",
    ),
    (
        {"solver": "adam", "input_rate": 0.02, "input_lasso": 0.1},
        "--trainer adam --input-rate 0.02 --input-lasso 0.1",
    ),
    (
        {"solver": "sgd", "momentum": 0.5, "batch_size": 20, "learning_rate": "one-cycle"},
        "--trainer sgd --momentum 0.5 --batch 20 --schedule one-cycle",
    ),
    (
        {"learning_rate_init": (0.01, 0.02), "bias_rate": 0.03, "weight_decay": 0.1, "alpha": 2},
        "--rate 0.01,0.02 --bias-rate 0.03 --weight-decay 0.1 --l2 2",
    ),
    ({"eager_updates": True, "shuffle": False}, "--eager-updates --no-shuffle"),
    ({"damping": 2, "goal": 0.05, "restarts": 2}, "--damping 2 --goal 0.05 --restarts 2"),
    (
        {"early_stopping": True, "tol": 0.01, "test_fraction": 0.2, "max_time": 600},
        "--validation 0.1 --patience 10 --tolerance 0.01 --test 0.2 --time 600",
    ),
    (
        {"early_stopping": False, "n_iter_no_change": 2, "random_state": 7, "backend": "scalar"},
        "--validation 0 --patience 2 --tolerance 0 --seed 7 --backend scalar",
    ),
]


def trained(folder: Path, X: object, y: object, *words: object) -> vecprop.Model:
    pd.DataFrame(X).rename(
        columns=lambda name: name if isinstance(name, str) else f"x{name}"
    ).assign(price=y).to_csv(folder / "rows.csv", index=False)
    command("train", folder / "rows.csv", "-o", folder / "model", *words)
    return vecprop.load(folder / "model")


def assert_same(ours: vecprop.Model, theirs: vecprop.Model) -> None:
    assert ours.members == theirs.members
    for member in range(ours.members):
        np.testing.assert_equal(ours.layers(member), theirs.layers(member))
    for option in _core.train_options():
        assert ours.settings.get(option) == theirs.settings.get(option)


def quickly(words: str) -> list[str]:
    return f"--epochs 30 {'' if '--hidden' in words else '--hidden 16'} {words}".split()


@pytest.mark.parametrize(("parameters", "words"), SPELLINGS)
def test_options_give_the_same_weights(tmp_path: Path, parameters: Any, words: str) -> None:
    X, y = smooth()
    ours = MLPRegressor(**QUICK | parameters).fit(X, y).model_
    assert_same(ours, trained(tmp_path, X, y, *quickly(words)))


def test_every_option_is_covered() -> None:
    spelt = {word for _, words in SPELLINGS for word in quickly(words)} | {"--class-weights"}
    assert {f"--{option}" for option in _core.train_options()} <= spelt


def test_every_parameter_of_scikit_learn_is_known() -> None:
    for theirs in (neural_network.MLPRegressor, neural_network.MLPClassifier):
        assert theirs().get_params().keys() <= {field.name for field in fields(MLPRegressor)}


def test_defaults_are_the_same(tmp_path: Path) -> None:
    X, y = clusters(270)
    assert_same(MLPClassifier().fit(X, y).model_, trained(tmp_path, X, y, "--task", "classify"))


def test_weights_of_rows_and_classes_are_the_same(tmp_path: Path) -> None:
    X, y = clusters()
    weights = np.arange(len(y)) % 4
    ours = MLPClassifier(**QUICK, class_weight={1.0: 3}).fit(X, y, weights).model_
    words = quickly("--task classify --weights x3 --class-weights 1=3")
    assert_same(ours, trained(tmp_path, np.c_[X, weights], y, *words))


def test_gaps_in_an_array_are_treated_the_same(tmp_path: Path) -> None:
    X, y = smooth()
    X[::7, 1] = np.nan
    ours, theirs = MLPRegressor(**QUICK).fit(X, y), trained(tmp_path, X, y, *quickly(""))
    assert_same(ours.model_, theirs)
    np.testing.assert_array_equal(ours.predict(X), theirs.predict(X))


def test_going_on_from_a_model_is_the_same(tmp_path: Path) -> None:
    X, y = smooth()
    first = MLPRegressor(**QUICK).fit(X, y)
    first.save(tmp_path / "first")
    theirs = trained(tmp_path, X, y, "--from", tmp_path / "first", "--epochs", 30)
    assert_same(MLPRegressor(max_iter=30, from_model=tmp_path / "first").fit(X, y).model_, theirs)
    rate = first.model_.settings["rate"]
    theirs = trained(tmp_path, X, y, "--from", tmp_path / "first", "--epochs", 30, "--rate", rate)
    assert_same(first.set_params(warm_start=True).fit(X, y).model_, theirs)


def test_a_frame_makes_the_model_of_its_file(tmp_path: Path) -> None:
    X, y = houses()
    with pytest.warns(UserWarning, match="not learned from.*: id"):
        ours = MLPRegressor(**QUICK).fit(X, y)
    assert_same(ours.model_, trained(tmp_path, X, y, *quickly("")))
    ours.save(tmp_path / "saved")
    text = command("predict", tmp_path / "saved", tmp_path / "rows.csv")
    np.testing.assert_allclose(pd.read_csv(io.StringIO(text))["price"], ours.predict(X), rtol=1e-6)
    assert "RMSE" in command("eval", tmp_path / "saved", tmp_path / "rows.csv")


def test_a_model_of_a_file_keeps_its_markers_and_truths(tmp_path: Path) -> None:
    X, y = smooth()
    frame = pd.DataFrame({"a": np.where(X[:, 0] > 1, -999, X[:, 0]), "b": X[:, 1] > 0})
    model = trained(tmp_path, frame, y, *quickly("--missing=-999"))
    text = command("predict", tmp_path / "model", tmp_path / "rows.csv")
    np.testing.assert_allclose(pd.read_csv(io.StringIO(text))["price"], model.predict(frame), 1e-6)


def test_penguins_are_predicted_by_name(tmp_path: Path) -> None:
    file = TEST_DATA / "tables/penguins.csv"
    if not file.exists():
        pytest.skip(f"there is no {file}; set VECPROP_TEST_DATA")
    command("train", file, "--target", "species", "-o", tmp_path / "model", *quickly(""))
    text = command("predict", tmp_path / "model", file, "--probabilities")
    theirs = pd.read_csv(io.StringIO(text))

    model, frame = vecprop.load(tmp_path / "model"), pd.read_csv(file)
    np.testing.assert_array_equal(model.predict(frame.iloc[:, ::-1]), theirs.iloc[:, 0])
    np.testing.assert_allclose(model.predict_proba(frame), theirs.iloc[:, 1:], rtol=1e-6)
    ours = MLPClassifier(**QUICK).fit(frame.drop(columns="species"), frame["species"])
    assert_same(ours.model_, model)


def test_a_weights_json_loads() -> None:
    model = vecprop.load(ROOT / "data/classic/sphere-published.json")
    rows = pd.read_csv(ROOT / "data/classic/sphere-test.csv")
    published = pd.read_csv(ROOT / "data/classic/sphere-published-predictions.csv").iloc[:, -1]
    np.testing.assert_allclose(model.predict(rows), published, atol=0.002)
    with pytest.raises(vecprop.DataError, match="row 1, column 2.*none to fill"):
        model.predict([[1, np.nan]])


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_exports_are_the_same(tmp_path: Path) -> None:
    model = trained(tmp_path, *smooth(), *quickly(""))
    command("export", tmp_path / "model", "--format", "onnx", "-o", tmp_path / "theirs")
    for name, form in [("ours.onnx", None), ("ours", "onnx")]:
        model.export(tmp_path / name, form)
        assert (tmp_path / name).read_bytes() == (tmp_path / "theirs").read_bytes()
