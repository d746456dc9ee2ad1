"""What a user of scikit-learn expects."""

# ruff: noqa: ANN401

import pickle
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pytest
import vecprop
from problems import QUICK, brief_runs, clusters, smooth
from sklearn import neural_network
from sklearn.exceptions import ConvergenceWarning, NotFittedError
from sklearn.linear_model import Ridge
from sklearn.metrics import accuracy_score
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import (
    check_estimator,
    check_sample_weight_equivalence_on_dense_data,
    check_sample_weight_equivalence_on_sparse_data,
)
from vecprop import MLPClassifier, MLPRegressor

pytestmark = brief_runs


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("kind", [MLPRegressor, MLPClassifier])
def test_scikit_learns_checks(kind: Any) -> None:
    reason = "repeated rows fall into other batches and validation sets than weighted ones"
    failures = {f"check_sample_weight_equivalence_on_{x}_data": reason for x in ("dense", "sparse")}
    check_estimator(kind((32,), max_iter=100), expected_failed_checks=failures)
    # Without batches and validation rows, those pass too.
    exact = kind(solver="lbfgs", max_iter=20, early_stopping=False, precision="f64")
    check_sample_weight_equivalence_on_dense_data(kind.__name__, exact)
    check_sample_weight_equivalence_on_sparse_data(kind.__name__, exact)


def test_a_pipeline_is_searched_in_two_processes() -> None:
    X, y = smooth()
    pipeline = make_pipeline(StandardScaler(), MLPRegressor(16, max_iter=100))
    search = GridSearchCV(pipeline, {"mlpregressor__alpha": [100, 1e-4]}, cv=3, n_jobs=2).fit(X, y)
    assert search.best_params_ == {"mlpregressor__alpha": 1e-4}
    assert search.score(*smooth(seed=1)) > 0.9


@pytest.mark.parametrize(
    "labels",
    [
        np.array([10, 20, 30], np.uint8),
        np.array([-1, 1, 7]),
        np.array([1, 2, 3], np.float32),
        np.array([False, True, True]),
        np.array(["1", "10", "9"]),
        np.array(["NA", "a,b", "好瓜"]),
        np.array(["x", "y", "z"], object),
    ],
    ids=str,
)
def test_labels_come_back_as_given(tmp_path: Path, labels: Any) -> None:
    X, numbers = clusters()
    y = labels[numbers]
    fitted = MLPClassifier(**QUICK).fit(X, y)
    assert fitted.predict(X).dtype == fitted.classes_.dtype == y.dtype
    assert fitted.predict(X).tolist() == y.tolist()
    fitted.save(tmp_path / "model")
    loaded = vecprop.load(tmp_path / "model").predict(X)
    assert loaded.tolist() == y.tolist()
    assert y.dtype.kind in "OU" or loaded.dtype == y.dtype


def test_equal_labels_are_one_class() -> None:
    X, numbers = clusters()
    signs = np.where(np.arange(len(X)) % 2, 1.0, -1.0)
    assert MLPClassifier(**QUICK).fit(X, signs * (numbers > 0)).classes_.tolist() == [-1, 0, 1]
    separate_objects = np.array([f"class {number}" for number in numbers], object)
    assert len(MLPClassifier(**QUICK).fit(X[::-1], separate_objects[::-1]).classes_) == 3


def test_the_cost_of_checking_labels_does_not_grow_with_the_rows() -> None:
    comparisons = 0

    class Label(str):
        def __lt__(self, other: str) -> bool:
            nonlocal comparisons
            comparisons += 1
            return str.__lt__(self, other)

    X, numbers = clusters(3000)
    y = np.array([Label(name) for name in "cab"], object)[numbers]
    assert MLPClassifier(**QUICK).fit(X, y).score(X, y) == 1
    assert 0 < comparisons < 300


def test_only_classes_of_a_row_or_so_are_doubted(recwarn: Any) -> None:
    X, _ = smooth(60)
    for classes, doubted in [(30, False), (31, True)]:
        MLPClassifier(**QUICK).fit(X, np.arange(60) % classes)
        assert any("unique classes" in str(found.message) for found in recwarn) == doubted


def test_score_is_scikit_learns_accuracy() -> None:
    X, numbers = clusters()
    fitted = MLPClassifier(**QUICK).fit(X, np.array([*"abc"])[numbers])
    y, weights = np.array([*"abdc"])[np.arange(len(X)) % 4], np.abs(X[:, 0])
    for given in (None, weights):
        expected = accuracy_score(y, fitted.predict(X), sample_weight=given)
        assert fitted.score(X, y, given) == pytest.approx(expected)
    for wrong in (y[1:], numbers, X[:, 0]):
        with pytest.raises(ValueError):
            fitted.score(X, wrong)


def test_any_label_can_have_a_weight() -> None:
    X, numbers = clusters()
    labels = np.array([" <=50K", "a=1,b", "c"])
    expected = MLPClassifier(**QUICK, class_weight={0: 3, 1: 2}).fit(X, numbers)
    fitted = MLPClassifier(**QUICK, class_weight={labels[0]: 3, labels[1]: 2})
    fitted.fit(X, labels[numbers])
    np.testing.assert_array_equal(fitted.predict_proba(X), expected.predict_proba(X))
    for weight in (-1, np.nan, np.inf):
        with pytest.raises(vecprop.UsageError, match="class_weight: the weight of 0"):
            MLPClassifier(class_weight={0: weight}).fit(X, numbers)


def test_several_labels_a_row() -> None:
    X, _ = smooth()
    fitted = MLPClassifier(16, max_iter=100).fit(X, X > 0)
    assert fitted.classes_.tolist() == [0, 1, 2]
    assert (fitted.predict(X) == (X > 0)).mean() > 0.97


def test_attributes_describe_the_network() -> None:
    X, y = smooth()
    X, y = np.c_[X * [1, 1000, 0.01] + 50, np.full(len(X), 14.62)], np.c_[y, 100 - y]
    fitted = MLPRegressor((8, 4), "tanh", max_iter=30, precision="f64", test_fraction=0.2).fit(X, y)
    values = X
    for weights, biases in zip(fitted.coefs_[:-1], fitted.intercepts_, strict=False):
        values = np.tanh(values @ weights + biases)
    np.testing.assert_allclose(fitted.model_.up_to_layer(2).predict(X), values, atol=1e-9)
    outputs = values @ fitted.coefs_[-1] + fitted.intercepts_[-1]
    np.testing.assert_allclose(outputs, fitted.predict(X), atol=1e-9)
    assert (fitted.n_layers_, fitted.n_outputs_, fitted.out_activation_) == (4, 2, "identity")
    assert fitted.n_iter_ == len(fitted.loss_curve_) == len(fitted.validation_loss_curve_) == 30
    assert fitted.best_loss_ < fitted.loss_curve_[0]
    assert fitted.t_ == 30 * fitted.metrics_["train"]["rows"]
    assert fitted.best_validation_score_ == fitted.metrics_["validation"]["r2"]
    assert (fitted.metrics_["test"]["rows"], fitted.stop_) == (60, "epochs")


@pytest.mark.parametrize("solver", ["lbfgs", "sgd"])
def test_alpha_is_the_penalty_of_ridge_regression(solver: str) -> None:
    X, y = smooth()
    y, weights = y + X[:, 1] + 3, 1 + np.arange(len(y)) % 3
    settings: dict[str, Any] = {"scale": "none", "precision": "f64", "early_stopping": False}
    if solver == "sgd":
        settings["batch_size"] = len(y)
    ours = MLPRegressor((), solver=solver, alpha=200, **settings).fit(X, y, weights)
    theirs = Ridge(alpha=200).fit(X, y, weights)
    np.testing.assert_allclose(ours.coefs_[0].ravel(), theirs.coef_, atol=1e-5)
    np.testing.assert_allclose(ours.intercepts_[0], theirs.intercept_, atol=1e-5)


def test_tol_stops_when_the_training_loss_no_longer_falls() -> None:
    fitted = MLPRegressor(solver="adam", tol=1e-3, n_iter_no_change=3, early_stopping=False)
    curve = fitted.fit(*smooth()).loss_curve_
    idle = "".join("i" if curve[i] >= min(curve[:i]) - 1e-3 else "." for i in range(1, len(curve)))
    assert idle.index("iii") == len(idle) - 3
    assert fitted.stop_ == "converged"


def test_early_stopping_stops_before_max_iter() -> None:
    X, _ = smooth()
    noise = np.random.default_rng(1).normal(size=len(X))
    with pytest.warns(ConvergenceWarning, match="more max_iter"):
        fitted = MLPRegressor(16, max_iter=5000, early_stopping=True).fit(X, noise)
    assert fitted.n_iter_ == np.argmin(fitted.validation_loss_curve_) + 11


def test_random_state() -> None:
    def first_weight(state: Any) -> float:
        return float(MLPRegressor(**QUICK, random_state=state).fit(*smooth()).coefs_[0][0, 0])

    assert first_weight(1) == first_weight(np.int32(1)) != first_weight(2)
    state = np.random.RandomState(3)
    assert first_weight(np.random.RandomState(3)) == first_weight(state) != first_weight(state)
    assert first_weight(None) != first_weight(None)


def test_verbose_prints_every_epoch(capsys: Any) -> None:
    fitted = MLPRegressor(**QUICK, verbose=True).fit(*smooth())
    lines = capsys.readouterr().out.splitlines()
    assert len(lines) == 30
    assert lines[-1].startswith(f"Iteration 30, loss = {fitted.loss_curve_[-1]:.8f}")


@pytest.mark.parametrize(
    ("parameters", "words"),
    [
        ({"solver": "scg", "batch_size": 8}, "batch_size has no effect on the scg"),
        ({"solver": "lm", "alpha": 1}, "alpha has no effect"),
        ({"learning_rate": "steps"}, "learning_rate.*steps.*cosine"),
        ({"solver": "gdm", "beta_1": 0.5}, "only for adam"),
        ({"eager_updates": True, "beta_1": 0.5}, "only for adam"),
        ({"early_stopping": True, "validation_fraction": 0}, "contradicts"),
        ({"max_iter": 0}, "max_iter must be above 0"),
        ({"hidden_layer_sizes": (2.5,)}, "hidden_layer_sizes"),
        ({"random_state": -1}, "random_state"),
        ({"n_jobs": 0}, "n_jobs"),
        ({"backend": "gpu"}, "gpu"),
    ],
)
def test_what_cannot_be_honoured_is_refused(parameters: Any, words: str) -> None:
    estimator = MLPRegressor(**parameters)
    with pytest.raises(vecprop.UsageError, match=words):
        estimator.fit(*smooth())
    with pytest.raises(NotFittedError):
        estimator.predict(smooth()[0])


def test_a_failed_fit_leaves_the_last_model() -> None:
    X, y = smooth()
    fitted = MLPRegressor(**QUICK).fit(X, y)
    before = fitted.predict(X)
    with pytest.raises(vecprop.DivergenceError, match="epoch"):
        fitted.set_params(solver="sgd", learning_rate_init=1e6).fit(X[:, :2], y)
    np.testing.assert_array_equal(fitted.predict(X), before)


def test_warm_start_keeps_the_rate_for_adam_alone() -> None:
    X, y = smooth()
    fitted = MLPRegressor(**QUICK, activation="tanh", warm_start=True).fit(X, y)
    rate = fitted.model_.settings["rate"]
    assert fitted.fit(X, y).model_.settings["rate"] == rate
    anew = MLPRegressor(max_iter=1, from_model=fitted.model_).fit(X, y).model_
    assert float(anew.settings["rate"]) < float(rate)
    fitted.set_params(learning_rate_init=0.003).fit(X, y)
    online = fitted.set_params(learning_rate_init=None, eager_updates=True, max_iter=1).fit(X, y)
    assert online.model_.settings["rate"] != "0.003"


def test_going_on_refuses_another_network_and_new_classes() -> None:
    X, y = clusters()
    fitted = MLPClassifier(**QUICK, warm_start=True).fit(X, y)
    with pytest.raises(vecprop.DataError, match="y has 3"):
        fitted.fit(X, y + 1)
    with pytest.raises(vecprop.UsageError, match="hidden_layer_sizes has changed"):
        fitted.set_params(hidden_layer_sizes=5).fit(X, y)


@pytest.mark.parametrize("piece", [1, 20])
def test_partial_fit_learns_raw_rows_as_well_as_scikit_learn_learns_scaled_ones(piece: int) -> None:
    (X, y), (new_X, new_y) = smooth(600 * piece), smooth(500, seed=1)
    ours, theirs = MLPRegressor(), neural_network.MLPRegressor(random_state=0)
    for first in range(0, len(y), piece):
        rows = slice(first, first + piece)
        ours.partial_fit(1000 * X[rows] + 5000, 100 * y[rows] - 70)
        theirs.partial_fit(X[rows], y[rows])
    assert ours.score(1000 * new_X + 5000, 100 * new_y - 70) > theirs.score(new_X, new_y) > 0.7
    assert (ours.t_, len(ours.loss_curve_)) == (len(y), 600)


def test_partial_fit_learns_classes_that_come_late_and_survives_pickling() -> None:
    X, numbers = clusters(300)
    frame, y = pd.DataFrame(X, columns=[*"abc"]), np.array([*"xyz"])[numbers]
    with pytest.raises(ValueError, match="classes must be passed"):
        MLPClassifier().partial_fit(frame, y)
    first = MLPClassifier(ensemble=2).partial_fit(frame[:1], y[:1], classes=[*"zyx"])
    second = pickle.loads(pickle.dumps(first))
    for start in range(0, 300, 5):
        for estimator in (first, second):
            estimator.partial_fit(frame[start : start + 5], y[start : start + 5])
    assert first.score(frame, y) == 1
    np.testing.assert_array_equal(first.predict_proba(frame), second.predict_proba(frame))


def test_partial_fit_goes_on_from_fit() -> None:
    X, y = smooth(3000)
    fitted = MLPRegressor(16, max_iter=2).fit(X, y)
    before = fitted.score(X, y)
    for _ in range(5):
        fitted.partial_fit(X, y)
    assert fitted.score(X, y) > before + 0.05
    assert not hasattr(MLPRegressor(solver="lbfgs"), "partial_fit")
    with pytest.raises(vecprop.UsageError, match="learning_rate needs"):
        fitted.set_params(learning_rate="cosine").partial_fit(X, y)


def test_a_report_is_written(tmp_path: Path) -> None:
    X, y = smooth()
    frame = pd.DataFrame(X, columns=["温度", "b", "c"])
    MLPRegressor(**QUICK, report=tmp_path / "page.html").fit(frame, y)
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert "<svg" in page and "温度" in page
    with pytest.raises(vecprop.DataError, match="nowhere"):
        MLPRegressor(max_iter=10**9, report=tmp_path / "nowhere/page.html").fit(X, y)
    with pytest.warns(RuntimeWarning, match="no report"):
        assert MLPRegressor(**QUICK, report="/dev/full").fit(X, y).n_iter_ == 30
