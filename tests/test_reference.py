from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import exact_solution, shared

from lsqbench.accuracy import gram
from lsqbench.accuracy.reference import Reference
from lsqbench.accuracy.verdict import certified_digits, judge
from lsqbench.catalog import datasets, files
from lsqbench.problem import Problem

# The digits to which the exact solution of the float64 data matches NIST's certified values.
NIST = {
    "Norris": 14.07, "Pontius": 13.51, "NoInt1": 14.7, "NoInt2": 15, "Filip": 7.6, "Longley": 14.62,
    "Wampler1": 15, "Wampler2": 13.2, "Wampler3": 15, "Wampler4": 15, "Wampler5": 15,
}  # fmt: skip


def design(problem):
    return (
        np.column_stack([np.ones(len(problem.y), problem.X.dtype), problem.X]) if problem.fit_intercept else problem.X
    )


def verdict(problem, answer, **options):
    return judge(problem, Reference(problem), np.asarray(answer, float), **options)


def make(spec, rows=500, features=6):
    return datasets.resolve([spec], None, ())[0].make(rows, features, 0)[0]


@st.composite
def problems(draw):
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    rows, features = draw(st.integers(1, 12)), draw(st.integers(1, 6))
    X, y = rng.standard_normal((rows, features)), rng.standard_normal(rows)
    X[:, -1] = draw(st.sampled_from([X[:, -1], X[:, 0], 0.0, 0.7, X[:, -1] + 1e7]))
    y[:] = draw(st.sampled_from([y, y, 0.0, 3.1, X[:, 0]]))
    # Powers of two, so that dependent columns stay exactly dependent. 2**498 is about 1e150.
    scales = [2.0 ** draw(st.sampled_from([0, 0, 498, -498, 30])) for _ in range(features + 1)]
    return Problem(X * scales[1:], y * scales[0], draw(st.booleans()))


@settings(max_examples=300)
@given(problems())
def test_reference_agrees_with_fractions(problem):
    truth, rank = exact_solution(design(problem), problem.y)
    reference = Reference(problem)
    assert reference.rank == rank
    assert judge(problem, reference, np.array(truth, float)).status == "ok"
    if reference.full_rank:
        sizes = abs(design(problem)).max(axis=0)
        for found, exact, size in zip(reference.coefficients, truth, sizes, strict=True):
            assert abs(found - exact) <= abs(exact) * 2**-52 + 1e-30 * abs(problem.y).max() / size


@pytest.mark.parametrize("dtype", ["float64", "float32", "int64", "uint64", "int8"])
def test_gram_matrix_has_no_rounding_across_blocks_spans_and_threads(dtype, monkeypatch):
    for name, value in {"ROWS_PER_BLOCK": 16, "ROWS_PER_SPAN": 128, "ELEMENTS_PER_THREAD": 10}.items():
        monkeypatch.setattr(gram, name, value)
    rng = np.random.default_rng(0)
    if "int" in dtype:
        data = rng.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, (300, 3), dtype, endpoint=True)
    else:
        data = (rng.standard_normal((300, 3)) * np.geomspace(1, 1e-20, 300)[:, None]).astype(dtype)
    G, exponents = gram.exact_gram(Problem(data[:, :2], data[:, 2]))
    A = np.array([[Fraction(value) for value in [1, *row]] for row in data.tolist()])
    scales = np.array([Fraction(2) ** exponent for exponent in exponents])
    assert (G * np.outer(scales, scales) == A.T @ A).all()


@pytest.mark.parametrize(("name", "digits"), NIST.items())
def test_reference_matches_nist(name, digits):
    problem = files.read(shared("nist", f"{name}.dat"), None, ())
    assert certified_digits(problem, Reference(problem).coefficients) == pytest.approx(digits, abs=0.03)


@pytest.mark.parametrize(
    ("digits", "status"), [(1, "wrong"), (3, "inaccurate"), (7, "inaccurate"), (9, "ok"), (13, "ok")]
)
def test_a_planted_relative_error_reads_that_many_digits(digits, status):
    problem = make("mixed_scales", 50, 3)
    found = verdict(problem, np.array(exact_solution(design(problem), problem.y)[0], float) * (1 + 10.0**-digits))
    assert (found.status, found.digits) == (status, pytest.approx(digits, abs=0.01))


def test_digits_option_moves_the_bar():
    problem = make("synthetic")
    answer = np.linalg.lstsq(design(problem), problem.y)[0] * (1 + 1e-5)
    assert [verdict(problem, answer, required=digits).status for digits in (4, 6)] == ["ok", "inaccurate"]


@pytest.mark.parametrize("residual", [0, 1e-6, 1, 1e3])
@pytest.mark.parametrize("condition", [1e4, 1e8, 1e12, 1e14])
def test_a_stable_solver_is_never_blamed_for_the_problem(condition, residual):
    problem = make(f"conditioned:condition={condition},residual={residual}")
    Q, R = np.linalg.qr(design(problem))
    found = verdict(problem, np.linalg.solve(R, Q.T @ problem.y))
    assert found.status == "ok"
    assert ("allows no more" in found.message) == (found.digits < 8)


@pytest.mark.parametrize("share", [0, 0.5, -3, 1e4])
def test_every_valid_solution_of_a_rank_deficient_problem_is_ok(share):
    problem = make("collinear:kind=duplicate")
    b = np.linalg.lstsq(design(problem)[:, :-1], problem.y)[0]
    assert verdict(problem, [b[0], b[1] * (1 - share), *b[2:], b[1] * share]).status == "ok"
    assert verdict(problem, [b[0], b[1] * (1 - share), *b[2:], b[1] * share + 0.1]).status != "ok"


def test_a_dropped_small_column_is_named():
    problem = make("mixed_scales:ratio=1e12", features=2)
    intercept, slope = np.polynomial.polynomial.polyfit(problem.X[:, 1], problem.y, 1)
    found = verdict(problem, [intercept, 0, slope])
    assert found.status == "wrong"
    assert 'slope of "x1" is 0 but should be' in found.message
    assert "rank 3 of 3" in found.message


@pytest.mark.parametrize("intercept", [1e6, 1e9, 1e12])
def test_a_huge_intercept_hides_no_wrong_slope(intercept):
    x = np.arange(-50.0, 51)
    assert verdict(Problem(x[:, None], intercept + 2 * x), [intercept, 2.2]).status == "wrong"


@pytest.mark.parametrize(("dtype", "intercept"), [("f4", 101325), ("f4", 1e6), ("f8", 1e14)])
def test_rounding_is_no_excuse_for_losing_the_whole_slope(dtype, intercept):
    x = np.random.default_rng(0).standard_normal(2000)
    problem = Problem(x[:, None].astype(dtype), (intercept + x).astype(dtype))
    assert [verdict(problem, [intercept + x.mean() * (not slope), slope]).status for slope in (0, 1)] == ["wrong", "ok"]


def test_unix_times_in_float32_are_still_a_predictor():
    x = (1.7e9 + 60 * np.arange(480)).astype("f4")
    problem = Problem(x[:, None], np.linspace(0, 5, 480, dtype="f4"))
    assert verdict(problem, np.polyfit(x.astype(float), problem.y, 1)[::-1]).status == "ok"
    assert verdict(problem, [2.5, 0]).status == "wrong"


@pytest.mark.parametrize("value", [0, 1e300, np.nan, np.inf])
def test_empty_and_exploded_answers_are_wrong(value):
    for problem in (make("synthetic"), make("collinear"), make("wide", 4)):
        assert verdict(problem, np.full(problem.parameters, value)).status == "wrong"


def test_rank_does_not_depend_on_the_row_count():
    assert Reference(make("float32", 10**6, 2)).rank == 3
