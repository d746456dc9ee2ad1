"""Scripts for scikit-learn's perceptrons, with only the import changed."""

# ruff: noqa: ANN401

from typing import Any

import numpy as np
import pandas as pd
import pytest
import vecprop
from problems import QUICK, brief_runs, clusters, smooth
from scipy import sparse
from sklearn import neural_network
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from vecprop import MLPClassifier, MLPRegressor

pytestmark = brief_runs


@pytest.mark.filterwarnings("ignore")
def test_a_grid_over_solvers_and_schedules() -> None:
    estimator = MLPClassifier(16, max_iter=100, alpha=1e-4, tol=1e-4, momentum=0.8, batch_size=16)
    grid = {
        "solver": ["sgd", "adam", "lbfgs"],
        "learning_rate": ["constant", "adaptive", "invscaling"],
        "learning_rate_init": [0.02],
        "early_stopping": [False, True],
        "validation_fraction": [0.2],
    }
    search = GridSearchCV(estimator, grid, cv=2, error_score="raise").fit(*clusters())
    assert search.cv_results_["mean_test_score"].min() > 0.95


@pytest.mark.filterwarnings("error::UserWarning", "ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("solver", ["adam", "lbfgs"])
def test_scikit_learns_defaults_pass_in_silence(solver: str) -> None:
    theirs = neural_network.MLPClassifier(solver=solver, random_state=0).get_params()
    assert MLPClassifier(**theirs).fit(*clusters()).score(*clusters(seed=1)) == 1


@pytest.mark.parametrize(
    ("common", "given", "instead", "words"),
    [
        ({"solver": "lbfgs"}, {"batch_size": 8}, {}, "batch_size=8 has no effect on lbfgs"),
        ({"solver": "lbfgs"}, {"shuffle": False}, {}, "shuffle=False has no effect"),
        ({}, {"momentum": 0.5}, {}, "momentum=0.5 has no effect on adam"),
        ({}, {"learning_rate": "adaptive"}, {}, "has no effect on adam"),
        ({}, {"epsilon": 1e-3}, {}, "always 1e-8"),
        ({"solver": "sgd"}, {"beta_1": 0.5}, {}, "has no effect on sgd"),
        ({"solver": "sgd"}, {"nesterovs_momentum": True}, {}, "classical"),
        ({"solver": "sgd"}, {"learning_rate": "adaptive"}, {"learning_rate": "cosine"}, "cosine"),
        ({"early_stopping": False}, {"validation_fraction": 0.3}, {}, "early_stopping=False"),
        ({"hidden_layer_sizes": ()}, {"activation": "tanh"}, {}, "without a hidden layer"),
    ],
)
def test_what_is_not_used_is_named(common: Any, given: Any, instead: Any, words: str) -> None:
    X, y = smooth()
    with pytest.warns(UserWarning, match=words):
        fitted = MLPRegressor(**QUICK | common | given).fit(X, y)
    expected = MLPRegressor(**QUICK | common | instead).fit(X, y)
    np.testing.assert_array_equal(fitted.predict(X), expected.predict(X))


@pytest.mark.parametrize("patience", [200, np.inf])
def test_n_iter_no_change_holds_out_no_rows(patience: Any) -> None:
    X, y = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]
    fitted = MLPClassifier(8, max_iter=1000, n_iter_no_change=patience).fit(X, y)
    assert fitted.metrics_["train"]["rows"] == 4
    assert fitted.predict(X).tolist() == y


def test_partial_fit_passes_over_what_ends_a_fit() -> None:
    X, y = smooth()
    ours = MLPRegressor(solver="sgd", learning_rate="adaptive", tol=1e-4, n_iter_no_change=5)
    with pytest.warns(UserWarning, match="using 'constant'"):
        ours.partial_fit(X, y)
    expected = MLPRegressor(solver="sgd").partial_fit(X, y)
    np.testing.assert_array_equal(ours.predict(X), expected.predict(X))


def test_sparse_rows_and_labels() -> None:
    X, y = clusters()
    X = X.round().astype(int)
    ours = make_pipeline(OneHotEncoder(), MLPClassifier(**QUICK)).fit(X, y)
    dense = make_pipeline(OneHotEncoder(sparse_output=False), MLPClassifier(**QUICK)).fit(X, y)
    np.testing.assert_array_equal(ours.predict_proba(X), dense.predict_proba(X))
    np.testing.assert_array_equal(ours[1].model_.predict(ours[0].transform(X)), dense.predict(X))
    assert MLPClassifier(16, max_iter=100).fit(X, sparse.csr_array(X > 4)).score(X, X > 4) > 0.95
    with pytest.raises(ValueError, match="Complex data"):
        MLPRegressor().fit(sparse.csr_array(X * 1j), y)
    with pytest.raises(vecprop.DataError, match="X is sparse, and would take 8000.0 GB"):
        MLPRegressor().fit(sparse.coo_array((10**6, 10**6)), np.zeros(10**6))


@pytest.mark.parametrize("solver", ["auto", "adam"])
def test_rare_words_do_not_drown_the_others(solver: str) -> None:
    random = np.random.default_rng(0)
    topics = np.exp(random.normal(size=(4, 1000)) / 2) / np.arange(1, 1001)
    y = random.integers(4, size=1200)
    counts = random.multinomial(60, (topics / topics.sum(axis=1, keepdims=True))[y])
    X = TfidfTransformer().fit_transform(counts)
    ours, standard = (
        MLPClassifier(32, solver=solver, max_iter=60, scale=scale)
        .fit(X[:800], y[:800])
        .score(X[800:], y[800:])
        for scale in (None, "standard")
    )
    assert ours > standard + 0.05


def test_columns_that_are_all_zero_do_not_hide_sparse_rows() -> None:
    X, y = sparse.csr_array(np.eye(30, 200)), np.arange(30.0)
    assert MLPRegressor(**QUICK, solver="adam").fit(X, y).model_.settings["scale"] == "robust"
    assert MLPRegressor(16).partial_fit(X, y).model_.settings["scale"] == "minmax"


def test_probabilities_add_up_to_one() -> None:
    X, y = clusters()
    chances = MLPClassifier(**QUICK).fit(X, y).predict_proba(X)
    np.testing.assert_allclose(chances.sum(axis=1), 1, rtol=1e-15)


def test_writing_to_the_weights_is_an_error() -> None:
    fitted: Any = MLPRegressor(**QUICK).fit(*smooth())
    with pytest.raises(ValueError, match="read-only"):
        fitted.coefs_[0][0] = 0
    with pytest.raises(TypeError):
        fitted.intercepts_[0] = np.zeros(16)


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize(
    ("cells", "words"),
    [
        (range(300), "dropping column 1 leaves it out"),
        (["01/02/2020", "03/04/2020"] * 150, "with pandas.to_datetime, or drop it$"),
        (["x", *map(str, range(299))], "replace it with NaN"),
        ([f"${i},000" for i in range(300)], r"convert it with astype\('category'\) or drop it"),
    ],
)
def test_advice_on_columns_is_for_python(cells: Any, words: str) -> None:
    X, y = smooth()
    with pytest.raises((vecprop.Error, UserWarning), match=words):
        MLPRegressor(**QUICK).fit(pd.DataFrame({"a": cells, "b": X[:, 0]}), y)


def test_a_models_advice_is_for_python_too() -> None:
    X, y = smooth()
    model = MLPRegressor(**QUICK).fit(pd.DataFrame({"a--rate": X[:, 0]}), y).model_
    with pytest.raises(vecprop.DataError, match='"a--rate".*rename one$'):
        model.predict(pd.DataFrame({"b": [1.0], "c": [2.0]}))
    with pytest.raises(vecprop.UsageError, match="train with ensemble$"):
        model.spread(X[:, :1])
