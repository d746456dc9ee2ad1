"""Arrays and frames of every kind."""

# ruff: noqa: ANN401

import tracemalloc
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pytest
import vecprop
from problems import QUICK, brief_runs, clusters, houses, smooth
from vecprop import MLPClassifier, MLPRegressor

pytestmark = [brief_runs, pytest.mark.filterwarnings("ignore:not learned from")]


def resident_bytes(field: str) -> int:
    lines = Path("/proc/self/status").read_text().splitlines()
    return next(1024 * int(line.split()[1]) for line in lines if line.startswith(field))


def growth_during(action: Callable[[], object]) -> int:
    """The most memory that NumPy, or the whole process, takes beyond what it has."""
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before = resident_bytes("VmRSS")
    tracemalloc.start()
    action()
    traced = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return max(traced, resident_bytes("VmHWM") - before)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_rows_are_not_copied(dtype: Any) -> None:
    table = np.random.default_rng(0).random((100_000, 101), dtype)
    table.flags.writeable = False
    estimator = MLPRegressor(4, max_iter=1)
    for X in (table, table[:, :-1]):
        for use in (
            lambda X=X: estimator.fit(X, table[:, -1]),
            lambda X=X: estimator.partial_fit(X, table[:, -1]),
            lambda X=X: estimator.predict(X),
            lambda X=X: estimator.model_.predict(X),
        ):
            assert growth_during(use) < table.nbytes / 4
    # The measure does see a copy.
    assert growth_during(lambda: estimator.predict(table[::-1, :-1])) > table.nbytes / 2


@pytest.mark.parametrize(
    "convert",
    [
        np.asfortranarray,
        np.ndarray.tolist,
        pd.DataFrame,
        lambda X: X[::-1].copy()[::-1],
        lambda X: np.repeat(X, 2, axis=1)[:, ::2],
        lambda X: np.frombuffer(b"." + X.tobytes(), offset=1).reshape(X.shape),
        *(lambda X, dtype=dtype: X.astype(dtype) for dtype in (">f8", "f2", "i1", "O", "U8", "T")),
    ],
)
def test_other_layouts_and_types_give_the_same(convert: Any) -> None:
    X, y = smooth()
    X = (10 * X).round()
    expected = MLPRegressor(**QUICK).fit(X, y).predict(X)
    fitted = MLPRegressor(**QUICK).fit(convert(X), y)
    np.testing.assert_array_equal(fitted.predict(convert(X)), expected)
    np.testing.assert_array_equal(fitted.model_.predict(convert(X)), expected)


def test_a_row_gets_the_same_answer_alone_and_among_many_with_gaps() -> None:
    fitted = MLPClassifier(**QUICK).fit(*clusters())
    X = clusters(200_001)[0].astype(np.float32)
    X[150_000, 1] = np.nan
    chances, labels = fitted.predict_proba(X), fitted.predict(X)
    assert chances.dtype == np.float32
    assert np.isfinite(chances).all()
    np.testing.assert_array_equal(labels, chances.argmax(axis=1))
    for row in (0, 150_000, 200_000):
        np.testing.assert_array_equal(fitted.predict_proba(X[row : row + 1])[0], chances[row])
    assert fitted.model_.predict(X[:0]).shape == (0,)

    X[170_000, 2] = -np.inf
    with pytest.raises(vecprop.DataError, match="row 170001, column 3: infinity"):
        fitted.predict(X)
    with pytest.raises(vecprop.DataError, match="row 170001, column 3.*not a finite"):
        fitted.fit(X, labels)


def test_wrong_rows_and_files_are_refused(tmp_path: Path) -> None:
    model = MLPRegressor(**QUICK).fit(*smooth()).model_
    with pytest.raises(vecprop.DataError, match="X has 2 columns, but the model takes 3"):
        model.predict(np.ones((4, 2)))
    with pytest.raises(vecprop.DataError, match="reshape"):
        model.predict(np.ones(3))
    with pytest.raises(TypeError, match="complex"):
        model.predict(np.ones((1, 3), complex))
    with pytest.raises(vecprop.DataError, match="row 1, column 2.*'two'"):
        model.predict([[1, "two", 3]])
    with pytest.raises(vecprop.UsageError, match="no classes"):
        model.predict_proba(np.ones((1, 3)))
    with pytest.raises(FileNotFoundError):
        vecprop.load(tmp_path / "model")
    model.save(tmp_path / "model")
    (tmp_path / "cut").write_bytes((tmp_path / "model").read_bytes()[:-1])
    with pytest.raises(vecprop.DataError, match="cut"):
        vecprop.load(tmp_path / "cut")


def test_frames_go_by_their_names() -> None:
    X, y = houses()
    fitted = MLPRegressor(16, max_iter=100).fit(X, y)
    assert fitted.feature_names_in_.tolist() == [*X.columns]
    assert fitted.model_.feature_names == ["area", "town", "sold"]
    assert fitted.model_.target_names == ["price"]
    assert fitted.score(X, y) > 0.9
    expected = fitted.predict(X)
    np.testing.assert_array_equal(fitted.predict(X.assign(more="text").iloc[:, :0:-1]), expected)
    with pytest.warns(UserWarning, match="does not have valid feature names"):
        np.testing.assert_array_equal(fitted.predict(X.astype({"sold": str}).to_numpy()), expected)
    with pytest.raises(ValueError, match="now missing:\n- area"):
        fitted.predict(X.drop(columns="area"))
    with pytest.raises(vecprop.DataError, match='"area"'):
        fitted.model_.predict(X.drop(columns="area"))
    with pytest.warns(UserWarning, match="unseen.*Bergen"):
        fitted.model_.predict(X.assign(town="Bergen"))
    with pytest.raises(vecprop.DataError, match="two columns called 'area'"):
        fitted.fit(X.rename(columns={"id": "area"}), y)
    assert not hasattr(fitted.fit(*smooth()), "feature_names_in_")


def test_columns_that_a_model_does_not_read_may_hold_anything() -> None:
    X, y = houses()
    fitted = MLPRegressor(**QUICK).fit(X, y)
    more = X.assign(wait=pd.Timedelta(1, "D"), tags=[["a"]] * len(X)).iloc[:, ::-1]
    for predictor in (fitted, fitted.model_):
        np.testing.assert_array_equal(predictor.predict(more), fitted.predict(X))
        with pytest.raises(vecprop.DataError, match=r"row 1, column 5 \(area\)"):
            predictor.predict(more.assign(area="large"))


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_large_frame_of_numbers_is_predicted_where_it_lies(dtype: Any) -> None:
    X = np.random.default_rng(0).random((200_001, 40), dtype)
    X[150_000, 1] = np.nan
    frame = pd.DataFrame({f"c{i}": X[:, i].copy() for i in range(40)}, copy=False)
    fitted = MLPClassifier(**QUICK).fit(frame[:300], X[:300, 0] > 0.5)
    assert growth_during(lambda: fitted.predict(frame)) < X.nbytes / 4
    np.testing.assert_array_equal(fitted.predict(frame), fitted.model_.predict(X))
    expected = fitted.model_.predict_proba(X)
    for part in (frame, frame[:3], frame[:5000], frame.iloc[:, ::-1]):
        found = fitted.model_.predict_proba(part)
        np.testing.assert_array_equal(found, expected[: len(part)], strict=True)
    with pytest.raises(vecprop.DataError, match="several"):
        fitted.model_.predict(pd.concat([frame, frame["c0"]], axis=1))
    frame.iloc[170_000, 2] = np.inf
    with pytest.raises(vecprop.DataError, match="row 170001, column 3"):
        fitted.predict(frame)


def test_the_types_of_pandas() -> None:
    X, y = houses()
    X = X.assign(zone=X["id"] % 3, large=X["area"] > 100)
    fitted = MLPRegressor(**QUICK).fit(X.astype({"zone": "category"}), y)
    assert fitted.model_.input_names[-4:] == ["zone=0", "zone=1", "zone=2", "large"]
    nullable = X.convert_dtypes().astype({"town": "category"})
    nullable["sold"] = nullable["sold"].dt.tz_localize("UTC").dt.tz_convert("+08:00")
    np.testing.assert_array_equal(fitted.predict(nullable), fitted.predict(X))
    nullable.loc[0, ["large", "zone", "sold"]] = None
    np.testing.assert_array_equal(fitted.predict(nullable)[1:], fitted.predict(X)[1:])


def test_what_a_frame_cannot_hold_is_named() -> None:
    X, y = houses()
    with pytest.raises(TypeError, match="column 'wait' of X holds timedelta"):
        MLPRegressor(**QUICK).fit(X.assign(wait=X["sold"] - X["sold"].min()), y)
    labels = pd.Series(np.resize(np.array(["a", "b", None]), len(X)))
    for dtype in (object, "str", "string", "category"):
        with pytest.raises(vecprop.DataError, match="y has missing labels"):
            MLPClassifier(**QUICK).fit(X, labels.astype(dtype))


def test_a_frame_of_polars() -> None:
    polars = pytest.importorskip("polars")
    columns = {"a": [1.5, None, 3.0, 4.0] * 9, "b": ["x", "y", None, "x"] * 9}
    y = np.arange(36) % 4
    fitted = MLPRegressor(**QUICK).fit(polars.DataFrame(columns), y)
    expected = MLPRegressor(**QUICK).fit(pd.DataFrame(columns), y).predict(pd.DataFrame(columns))
    np.testing.assert_array_equal(fitted.predict(polars.DataFrame(columns)), expected)


def test_the_categories_of_polars_are_categories() -> None:
    polars = pytest.importorskip("polars")
    cells, y = ["10", "2", None, "10"] * 9, np.arange(36) % 4
    expected = MLPRegressor(**QUICK).fit(pd.DataFrame({"a": cells}, dtype="category"), y)
    for dtype in (polars.Categorical, polars.Enum(["2", "unused", "10"])):
        frame = polars.DataFrame({"a": cells}, {"a": dtype})
        fitted = MLPRegressor(**QUICK).fit(frame, y)
        assert fitted.model_.input_names == ["a=2", "a=10", "a missing"]
        np.testing.assert_array_equal(fitted.predict(frame), expected.predict(frame))


def test_spread_is_that_of_the_members() -> None:
    X, y = smooth()
    model = MLPRegressor((), ensemble=3, max_iter=2, precision="f64").fit(X, y).model_
    members = [X @ layer.weights + layer.biases for i in range(3) for layer in model.layers(i)]
    np.testing.assert_allclose(model.spread(X), np.std(members, axis=0, ddof=1).ravel())


def test_derivatives_are_the_slopes_of_predict() -> None:
    X, y = smooth()
    model = MLPRegressor(**QUICK, precision="f64").fit(10 * X, np.c_[y, X[:, 0]]).model_
    slopes = [
        (model.predict(X + step) - model.predict(X - step)) / 2e-5 for step in 1e-5 * np.eye(3)
    ]
    np.testing.assert_allclose(model.derivatives(X), np.stack(slopes, axis=2), atol=1e-8)
