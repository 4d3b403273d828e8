"""`ok` means right."""

from dataclasses import replace

import hard_cases
import numpy as np
import oracle
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import make

from lsqbench import Problem
from lsqbench.accuracy.reference import Reference
from lsqbench.accuracy.verdict import judge


def verdict(problem, answer, **options):
    return judge(problem, Reference(problem), np.asarray(answer, float), **options)


def design(problem):
    return np.column_stack([np.ones(problem.rows, problem.X.dtype), problem.X])


def without(problem, column):
    """The exact fit that leaves a column out."""
    return np.insert(oracle.rounded(replace(problem, X=np.delete(problem.X, column, axis=1))), 1 + column, 0)


def by_qr(problem):
    Q, R = np.linalg.qr(design(problem))
    return np.linalg.solve(R, Q.T @ problem.y)


def candidates(problem):
    exact = oracle.rounded(problem)
    near = [exact * (1 + size * (np.arange(len(exact)) == j)) for j in range(len(exact)) for size in (1e-10, 1e-4, 0.1)]
    dropped = [without(problem, j) for j in range(problem.features)]
    return [exact, np.linalg.lstsq(design(problem), problem.y)[0].astype(float), *near, *dropped]


@pytest.mark.parametrize("problem", hard_cases.EVERY.values(), ids=hard_cases.EVERY)
def test_the_exact_fit_is_ok_and_one_that_drops_a_column_is_wrong(problem):
    assert Reference(problem).rank == problem.parameters
    assert verdict(problem, oracle.rounded(problem)).status == "ok"
    assert verdict(problem, without(problem, problem.features - 1)).status == "wrong"


def test_a_float32_X_does_not_lower_the_bar_for_a_float64_y():
    assert verdict(hard_cases.OFFSET_Y, [1.7e9, 23.1, 89.1]).status == "wrong"
    assert verdict(hard_cases.OFFSET_Y, [1.7e9, 30.0003, 20]).status == "inaccurate"


def test_a_dependent_column_hides_no_lost_coefficient():
    X, y = hard_cases.OUTLIER.X, hard_cases.OUTLIER.y
    twice, exact = Problem(X[:, [0, 1, 1]], y), oracle.rounded(hard_cases.OUTLIER)
    assert verdict(twice, [*exact[:2], exact[2] - 7, 7]).status == "ok"
    assert verdict(twice, [*exact[:2], -7, 7]).status == "wrong"


@pytest.mark.parametrize("noise", [0, 1])
@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_a_difference_stored_beside_its_terms_is_dependent(dtype, noise):
    a, b, e = np.random.default_rng(0).standard_normal((3, 500))
    X = np.column_stack([a, b, a - b]).astype(dtype)
    assert Reference(Problem(X, X.astype(float) @ [1, 2, 3] + noise * e)).rank == 3


@settings(max_examples=60)
@given(oracle.awkward(), st.booleans())
def test_an_answer_is_never_ok_while_a_visibly_better_one_is_wrong(problem, with_difference):
    if with_difference and problem.features > 1:
        problem = replace(problem, X=np.column_stack([problem.X, problem.X[:, 0] - problem.X[:, 1]]))
    reference = Reference(problem)
    found = [
        (judge(problem, reference, b).status, oracle.r2(problem, b))
        for b in (reference.coefficients, *candidates(problem))
    ]
    assert found[0][0] == "ok"
    worst_ok = min(r2 for status, r2 in found if status == "ok")
    assert all(r2 < worst_ok + 1e-3 for status, r2 in found if status == "wrong")


@settings(max_examples=60)
@given(oracle.awkward().filter(lambda problem: problem.X.dtype.kind == "f"), st.integers(0, 2**32))
def test_a_change_of_units_changes_no_verdict(problem, seed):
    *units, unit = 2.0 ** np.random.default_rng(seed).integers(-30, 30, problem.parameters)
    other = Problem((problem.X * units).astype(problem.X.dtype), (problem.y * unit).astype(problem.y.dtype))
    references = Reference(problem), Reference(other)
    for answer in candidates(problem):
        before, after = judge(problem, references[0], answer), judge(other, references[1], answer * unit / [1, *units])
        assert (before.status, before.digits) == (after.status, pytest.approx(after.digits, abs=0.01))


@pytest.mark.parametrize(
    ("digits", "status"), [(1, "wrong"), (3, "inaccurate"), (7, "inaccurate"), (9, "ok"), (13, "ok")]
)
def test_a_planted_relative_error_reads_that_many_digits(digits, status):
    problem = make("mixed_scales", 50, 3)
    found = verdict(problem, oracle.rounded(problem) * (1 + 10.0**-digits))
    assert (found.status, found.digits) == (status, pytest.approx(digits, abs=0.15))


def test_digits_option_moves_the_bar():
    problem = make("synthetic")
    assert [verdict(problem, by_qr(problem) * (1 + 1e-5), required=n).status for n in (4, 6)] == ["ok", "inaccurate"]


def test_the_worst_target_counts():
    problem = oracle.combination(False, False, 0.0, 3, True)
    found = verdict(problem, oracle.rounded(problem) * [1, 1 + 1e-5, 1])
    assert (found.status, "for target 2" in found.message) == ("inaccurate", True)


@pytest.mark.parametrize("residual", [0, 1, 1e3])
@pytest.mark.parametrize(("condition", "required"), [(1e8, 12), (1e12, None)])
def test_a_small_backward_error_explains_a_shortfall_and_excuses_none(condition, required, residual):
    problem = make(f"conditioned:condition={condition},residual={residual}")
    found = verdict(problem, by_qr(problem), required=required)
    assert found.status.is_incorrect
    assert "no stable method does better in float64" in found.message


@pytest.mark.parametrize(
    ("spec", "advice"),
    [
        ("synthetic", "The problem is easy, so this is a bug or an early stop."),
        ("mixed_scales", "or bring the columns to one scale."),
        ("timestamps", "or centre the columns."),
        ("conditioned:condition=1e6", "or decorrelate the columns."),
        ("collinear", "or drop the redundant columns."),
    ],
)
def test_the_advice_fits_what_makes_the_problem_hard(spec, advice):
    problem = make(spec)
    assert advice in verdict(problem, Reference(problem).coefficients * 1.001).message


@pytest.mark.parametrize("share", [0, 0.5, -3, 1e4])
def test_every_valid_solution_of_a_rank_deficient_problem_is_ok(share):
    problem = make("collinear:kind=duplicate")
    b = np.linalg.lstsq(design(problem)[:, :-1], problem.y)[0]
    assert verdict(problem, [b[0], b[1] * (1 - share), *b[2:], b[1] * share]).status == "ok"
    assert verdict(problem, [b[0], b[1] * (1 - share), *b[2:], b[1] * share + 0.1]).status != "ok"


def test_a_dropped_small_column_is_named():
    problem = make("mixed_scales:ratio=1e12", 50, 2)
    found = verdict(problem, without(problem, 0))
    assert found.status == "wrong"
    assert 'slope of "x1" is 0 but should be' in found.message
    assert "rank 3 of 3" in found.message


@pytest.mark.parametrize("intercept", [1e6, 1e9, 1e12])
def test_a_huge_intercept_hides_no_wrong_slope_and_no_wrong_level(intercept):
    problem = Problem(np.arange(-50.0, 51)[:, None], intercept + 2 * np.arange(-50.0, 51))
    assert verdict(problem, [intercept, 2.2]).status == verdict(problem, [intercept + 100, 2]).status == "wrong"


@pytest.mark.parametrize(("dtype", "intercept"), [("f4", 101325), ("f4", 1e6), ("f8", 1e14)])
def test_rounding_is_no_excuse_for_losing_the_whole_slope(dtype, intercept):
    x = np.random.default_rng(0).standard_normal(2000)
    problem = Problem(x[:, None].astype(dtype), (intercept + x).astype(dtype))
    assert [verdict(problem, b).status for b in (without(problem, 0), oracle.rounded(problem))] == ["wrong", "ok"]


def test_unix_times_in_float32_are_still_a_predictor():
    x = (1.7e9 + 60 * np.arange(480)).astype("f4")
    problem = Problem(x[:, None], np.linspace(0, 5, 480, dtype="f4"))
    assert verdict(problem, np.polyfit(x.astype(float), problem.y, 1)[::-1]).status == "ok"
    assert verdict(problem, [2.5, 0]).status == "wrong"


@pytest.mark.parametrize("value", [0, 1e300, np.nan, np.inf])
def test_empty_and_exploded_answers_are_wrong(value):
    for problem in (make("synthetic"), make("collinear"), make("wide", 4)):
        assert verdict(problem, np.full(problem.parameters, value)).status == "wrong"


def test_a_penalty_makes_twin_columns_share_their_slope_even_in_float32():
    rng = np.random.default_rng(0)
    x = rng.normal(60_000, 20_000, 50).astype("f4")
    problem = Problem(np.column_stack([x, x]), x / 1e4 + rng.standard_normal(50), alpha=0.01)
    exact, reference = oracle.solution(problem)[0].astype(float), Reference(problem)
    assert (judge(problem, reference, exact).status, reference.rank) == ("ok", 3)
    assert judge(problem, reference, exact * [1, 2, 0]).status != "ok"
