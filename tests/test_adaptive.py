import os
import subprocess
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import shared
from test_reference import NIST, design, make, problems

from lsqbench import fit
from lsqbench.accuracy.reference import Reference
from lsqbench.accuracy.verdict import certified_digits, judge
from lsqbench.catalog import files
from lsqbench.problem import Problem
from lsqbench.runner.suites import ALL_HARD


def check(problem):
    """Holds a fit to the promises: ok, the right rank, and 12 digits up to condition 1e8."""
    reference, result = Reference(problem), fit(problem.X, problem.y, problem.fit_intercept)
    verdict = judge(problem, reference, result.parameters)
    assert verdict.status == "ok"
    assert result.rank == reference.rank
    if reference.full_rank and reference.condition <= 1e8 and problem.X.dtype != np.float32:
        assert verdict.digits >= 12
    return reference, result, verdict


@st.composite
def awkward(draw):
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    features = draw(st.sampled_from([1, 2, 3, 5, 10, 17, 40]))
    rows = features + draw(st.sampled_from([2, 30, 129, 1000, 20_000]))
    V = np.linalg.qr(rng.standard_normal((features, features)))[0]
    X = rng.standard_normal((rows, features)) * np.geomspace(1, 10 ** -draw(st.floats(0, 8)), features) @ V
    X += draw(st.sampled_from([0, 0, 1, 100, 1e5])) * rng.standard_normal(features)
    y = draw(st.sampled_from([0, 1, 1e6])) + draw(st.sampled_from([0, 1, 1])) * X @ rng.standard_normal(features)
    y += draw(st.sampled_from([1e-9, 1, 1e4])) * rng.standard_normal(rows)
    twist = draw(st.sampled_from(["none", "sorted", "outlier", "repeated", "huge", "tiny"]))
    if twist in ("sorted", "repeated"):
        order = X[:, 0].argsort() if twist == "sorted" else np.arange(rows) % (features + 3)
        X, y = X[order], y[order]
    X[0] *= 1e6 if twist == "outlier" else 1
    scale = {"huge": 1e150, "tiny": 1e-150}.get(twist, 1)
    return Problem(X * scale, y * draw(st.sampled_from([1, scale])), draw(st.booleans()))


@settings(max_examples=300)
@given(awkward())
def test_twelve_digits_on_awkward_data(problem):
    check(problem)


@settings(max_examples=300)
@given(problems())
def test_degenerate_problems_get_a_valid_solution_and_the_right_rank(problem):
    check(problem)


@pytest.mark.parametrize("spec", [sweep.spec for sweep in ALL_HARD])
@pytest.mark.parametrize("rows", [40, 70_000])
def test_every_hard_dataset_is_ok(spec, rows):
    problem = make(spec, rows, 300 if spec == "wide" and rows == 40 else 7)
    reference, result, verdict = check(problem)
    if reference.full_rank:
        Q, R = np.linalg.qr(design(problem).astype(float))
        assert result.condition == pytest.approx(reference.condition, rel=0.2)
        if reference.condition > 1e8:
            assert verdict.digits >= judge(problem, reference, np.linalg.solve(R, Q.T @ problem.y)).digits - 1


@pytest.mark.parametrize("name", NIST)
def test_nist(name):
    problem = files.read(shared("nist", f"{name}.dat"), None, ())
    digits = certified_digits(problem, fit(problem.X, problem.y, problem.fit_intercept).parameters)
    assert digits >= (7 if name == "Filip" else 11)


FORMS = {
    "column-major": np.asfortranarray,
    "reversed": lambda X: X[::-1, ::-1].copy()[::-1, ::-1],
    "float32": lambda X: X.astype("f4"),
    "big-endian": lambda X: X.astype(">f8"),
    "int16": lambda X: X.astype("i2"),
    "frame": pd.DataFrame,
    "mixed frame": lambda X: pd.DataFrame(X).astype({0: "int64", 2: "Float64", 4: "float32"}),
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
@pytest.mark.parametrize("rows", [50, 600_000])
def test_every_form_gives_the_same_fit_without_a_copy(form, rows):
    rng = np.random.default_rng(0)
    X, y = rng.integers(-99, 99, (rows, 9)).astype(float), rng.standard_normal(rows)
    given = form(X)
    tracemalloc.start()
    found = fit(given, y).parameters
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found == pytest.approx(np.linalg.lstsq(design(Problem(X, y)), y)[0], rel=1e-7)
    assert peak < 2**20 * (1 + os.cpu_count())


def test_result_describes_the_model():
    result = fit([1, 2, 3], [3, 5, 7])
    assert (result.intercept, *result.coefficients, result.rank) == pytest.approx((1, 2, 2))
    assert result.predict([10, 20]) == pytest.approx([21, 41])
    assert fit([[1, 1], [2, 2]], [2, 4], fit_intercept=False).coefficients.tolist() == [2, 0]


@pytest.mark.parametrize(
    ("X", "y", "cause"),
    [
        ([1, np.nan, 3], [1, 2, 3], "X holds NaN or infinity"),
        (np.array([[1.0], [np.inf], [3]]), np.arange(3.0), "X holds NaN or infinity"),
        ([1, 2, 3], [1, -np.inf, 3], "y holds NaN or infinity"),
        (np.empty((0, 2)), np.empty(0), "no rows"),
        (np.ones((3, 2)), np.ones(4), r"\(3, 2\) and \(4,\)"),
        (np.ones((3, 2)), np.ones((3, 2)), "one value a row"),
        (pd.Series([1, 2, 3]), pd.Series([3, 1, 2]).sort_values(), "different orders"),
        (["a", "b"], [1, 2], "real numbers"),
        (np.ma.masked_equal([1, 2, 3], 2), [1, 2, 3], "masked"),
    ],
)
def test_bad_input_names_its_cause(X, y, cause):
    with pytest.raises(ValueError, match=cause):
        fit(X, y)


def test_calls_from_several_threads_do_not_interfere():
    data = [make(f"conditioned:condition=1e{k}", 100_000, 8) for k in range(0, 12, 2)]
    alone = [fit(problem.X, problem.y).parameters.tolist() for problem in data]
    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(lambda problem: fit(problem.X, problem.y).parameters.tolist(), data * 4)) == alone * 4


def test_import_is_light_and_the_thread_count_is_obeyed():
    script = """
import sys, threading, lsqbench
assert "numba" not in sys.modules and "numpy" not in sys.modules
import numpy as np
lsqbench.fit(np.random.default_rng(0).random((10**6, 3)), np.arange(1e6))
print(threading.active_count())
"""
    assert subprocess.check_output([sys.executable, "-c", script], env=os.environ | {"OMP_NUM_THREADS": "1"}) == b"1\n"
