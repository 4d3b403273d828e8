"""`run`, `fit` and `predict` take and refuse the same input."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse
from support import run, unwrapped

import lsqbench
from lsqbench import Problem, UsageError

x = np.arange(6.0)
FRAME = pd.DataFrame({"a": x, "b": x**2})
HOLED = FRAME.assign(b=[0, 1, 4, np.nan, 16, 25])
BAD = [
    (Problem(HOLED, x), 'X holds NaN or infinity at row index 3, column "b"'),
    (Problem(HOLED.to_numpy(), x), "at row index 3, column index 1"),
    (Problem(sparse.csr_array(HOLED.to_numpy()), x), "at row index 3, column index 1"),
    (Problem(HOLED.to_numpy()[2:4].repeat(3, axis=1), x[:2]), "at row index 1, column index 3"),
    (Problem(x, [0, 1, -np.inf, 3, 4, 5]), "y holds NaN or infinity at row index 2"),
    (Problem(np.empty((0, 2)), np.empty(0)), "no rows"),
    (Problem(np.ones((3, 2)), np.ones(4)), r"\(3, 2\) and \(4,\)"),
    (Problem(FRAME, pd.Series(2 * x)[::-1]), "different orders"),
    (Problem(FRAME, x, sample_weight=pd.Series(x)[::-1]), "different orders"),
    (Problem(["a", "b"], [1, 2]), "real numbers"),
    (Problem(FRAME.assign(b=pd.Categorical([1, 2, 3] * 2)), x), "is a category"),
    (Problem(pl.DataFrame({"g": pl.Series(list("123123"), dtype=pl.Categorical)}), x), "is a category"),
    (Problem(x, np.ma.masked_equal(x, 2)), "y is masked at row index 2"),
    (Problem(x, x, sample_weight=x - 1), "negative at row index 0"),
    (Problem(x, x, sample_weight=HOLED.b), "sample_weight holds NaN"),
    (Problem(x, x, sample_weight=0 * x), "every sample weight is zero"),
    (Problem(x, x, alpha=-1.0), "0 or more"),
]


@pytest.mark.parametrize(("problem", "cause"), BAD)
def test_run_and_fit_refuse_bad_input_with_its_cause(problem, cause):
    with pytest.raises(UsageError, match=cause):
        run(["lstsq"], [problem])
    with pytest.raises(UsageError, match=cause):
        lsqbench.fit(problem.X, problem.y, sample_weight=problem.sample_weight, alpha=problem.alpha)


def test_predict_matches_columns_by_name_and_refuses_the_rest():
    model = lsqbench.fit(FRAME, 1 + 2 * x + 3 * x**2)
    for given in (FRAME[["b", "a"]], pl.DataFrame({"b": x**2, "extra": x, "a": x}), FRAME.to_numpy()):
        assert model.predict(given) == pytest.approx(1 + 2 * x + 3 * x**2)
    assert model.predict(pd.Series({"b": 4.0, "a": 2.0})) == pytest.approx(17)
    dates = FRAME.assign(a=pd.to_datetime(["2020-01-01"] * 5 + [None]))
    masked = np.ma.masked_equal(FRAME.to_numpy(), 4)
    for given, cause in (
        (FRAME[["a"]], "lacks columns.*b"),
        (masked, "masked"),
        (dates, "real numbers"),
        (HOLED, "NaN"),
    ):
        with pytest.raises(UsageError, match=cause):
            model.predict(given)


def test_frames_of_every_kind_reach_the_solvers():
    level = np.array([1, 5, 9] * 4)
    base = pd.DataFrame({"x": np.arange(12.0), "y": 2 * np.arange(12.0) + 7 * (level == 5)})
    frames = [
        base.assign(g=pd.Categorical(level)),
        base.assign(g=pd.cut(level, 3), x=pd.arrays.SparseArray(base.x)),
        pl.DataFrame({"x": base.x, "y": base.y, "g": pl.Series(level.astype(str), dtype=pl.Categorical)}),
        (pl.DataFrame({"x": base.x, "g5": level == 5, "g9": level == 9}), pl.Series(base.y)),
    ]
    for case in run(["lstsq"], frames, target="y").run.cases:
        assert case.cells[0].outcome.coefficients == pytest.approx([0, 2, 7, 0], abs=1e-9)


def test_long_integers_beside_floats_are_not_rounded_by_any_interface():
    frame = pd.DataFrame({"t": 1_700_000_000_000_000_000 + 100 * np.arange(6), "z": x**2})
    (cell,) = run(["lstsq"], [(frame, 2 * x)]).run.cases[0].cells
    fits = [lsqbench.fit(given, 2 * x).coefficients for given in (frame, pa.table(frame))]
    for slopes in (cell.outcome.coefficients[1:], lsqbench.LinearRegression().fit(frame, 2 * x).coef_, *fits):
        assert slopes == pytest.approx([0.02, 0], abs=1e-12)
    with pytest.raises(UsageError, match="float64 would round"):
        run(["lstsq"], [(sparse.csr_array(frame[["t"]].to_numpy()), x)])


@pytest.mark.parametrize("labels", [("a", "b"), (0, 1)])
def test_the_estimator_matches_columns_by_name(labels):
    frame = FRAME.set_axis(labels, axis=1)
    assert lsqbench.LinearRegression().fit(frame, x).predict(frame.iloc[:, ::-1]) == pytest.approx(x, abs=1e-12)


def test_what_was_left_out_belongs_to_the_result():
    result = run(["lstsq"], [HOLED.assign(who=list("uvwxyz"), y=x)], progress=False)
    for shown in (unwrapped(repr(result)), " ".join(result.answer), result._repr_html_()):
        assert "1 dropped for missing values" in shown and "Left out: who" in shown


@pytest.mark.parametrize("name", ["tocsr", "column_names"])
def test_a_column_may_be_named_like_a_method(name):
    frame = pd.DataFrame({name: [0.0, 1.0, 2.0, 4.0]})
    assert lsqbench.fit(frame, 1 + 2 * frame[name]).parameters == pytest.approx([1, 2])
