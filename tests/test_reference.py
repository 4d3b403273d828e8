"""The truth, against fractions and against published values."""

import itertools
from dataclasses import replace
from fractions import Fraction

import numpy as np
import oracle
import pytest
from hypothesis import given, settings
from scipy import sparse
from support import make, run, shared

import lsqbench
from lsqbench import Problem
from lsqbench.accuracy import gram, reference, refined
from lsqbench.accuracy.reference import Reference
from lsqbench.accuracy.verdict import certified_digits, judge
from lsqbench.catalog import files
from lsqbench.catalog.reading import Reading

# The digits to which the exact solution of the float64 data matches NIST's certified values.
NIST = {
    "Norris": 14.07, "Pontius": 13.51, "NoInt1": 14.7, "NoInt2": 15, "Filip": 7.6, "Longley": 14.62,
    "Wampler1": 15, "Wampler2": 13.2, "Wampler3": 15, "Wampler4": 15, "Wampler5": 15,
}  # fmt: skip
KINDS = list(itertools.product([False, True], [False, True], [0.0, 0.3], [1, 2], [True, False]))


@settings(max_examples=200)
@given(oracle.degenerate())
def test_degenerate_problems_agree_with_fractions(problem):
    truth, rank = oracle.solution(problem)
    found = Reference(problem)
    assert found.rank == rank
    assert judge(problem, found, truth.astype(float)).status == "ok"
    if found.full_rank:
        sizes = abs(oracle.design(problem)).max(axis=0)
        for value, exact, size in zip(found.coefficients, truth, sizes, strict=True):
            assert abs(value - exact) <= abs(exact) * 2**-52 + 1e-30 * abs(problem.y).max() / size


@settings(max_examples=100)
@given(oracle.awkward())
def test_awkward_problems_agree_with_fractions(problem):
    assert oracle.digits_of_each(Reference(problem).coefficients, oracle.solution(problem)[0]).min() > 15.5


@pytest.mark.parametrize("kind", KINDS)
def test_every_combination_agrees_with_fractions_on_both_paths(kind, monkeypatch):
    problem = oracle.combination(*kind)
    truth = oracle.solution(problem)[0]
    assert oracle.digits_of_each(Reference(problem).coefficients, truth).min() > 15.5
    if problem.is_sparse:
        monkeypatch.setattr(reference, "MAX_FEATURES", 0)
        large = Reference(problem)
        assert (large.rank, large.most_digits) == (problem.parameters, 15)
        assert oracle.digits_of_each(large.coefficients, truth).min() > 13


@pytest.mark.parametrize("iterations", [200, 3])
@pytest.mark.parametrize("spec", ["one_hot:levels=80", "fixed_effects:workers=150,firms=30,mobility=0.05", "text"])
def test_the_large_sparse_path_gives_the_exact_ones_digits(spec, iterations, monkeypatch):
    problem = make(spec, 3000, 200 if spec == "text" else 3)
    exact = Reference(problem)
    monkeypatch.setattr(reference, "MAX_FEATURES", 0)
    monkeypatch.setattr(refined, "ITERATIONS", iterations)
    large = Reference(problem)
    assert large.full_rank == exact.full_rank
    assert exact.digits(exact.error(large.coefficients)) > 14
    for size in (1e-3, 1e-7, 1e-11):
        answer = exact.coefficients * (1 + size * np.random.default_rng(0).standard_normal(problem.parameters))
        assert judge(problem, large, answer).digits == pytest.approx(judge(problem, exact, answer).digits, abs=0.05)


def test_a_truth_that_falls_short_of_the_digits_asked_for_is_refused(monkeypatch):
    for name, value in {"ITERATIONS": 2, "MOST_ITERATIONS": 2, "LARGEST_CORE": 0}.items():
        monkeypatch.setattr(refined, name, value)
    with pytest.raises(lsqbench.UsageError, match="true solution could be found to only"):
        run(["lsqr"], [make("text", 500, 2500)])


@pytest.mark.parametrize("form", ["plain", "weighted", "sparse"])
@pytest.mark.parametrize("dtype", ["float64", "float32", "int64", "uint64", "int8"])
def test_gram_matrix_has_no_rounding_across_blocks_spans_and_threads(dtype, form, monkeypatch):
    for name, value in {"ROWS_PER_BLOCK": 16, "ROWS_PER_SPAN": 128, "ELEMENTS_PER_THREAD": 10}.items():
        monkeypatch.setattr(gram, name, value)
    rng = np.random.default_rng(0)
    if "int" in dtype:
        data = rng.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, (300, 4), dtype, endpoint=True)
    else:
        data = (rng.standard_normal((300, 4)) * np.geomspace(1, 1e-20, 300)[:, None]).astype(dtype)
    data[:, 1:3] *= rng.random((300, 2)) < (0.08 if form == "sparse" else 1)
    X = sparse.csr_array(data[:, :3]) if form == "sparse" else data[:, :3]
    problem = Problem(X, data[:, 3], sample_weight=None if form == "plain" else 10 ** rng.uniform(-9, 9, 300))
    G, exponents = gram.exact_gram(problem)
    A = np.column_stack([oracle.design(problem), oracle.fractions(problem.y)])
    scales = np.array([Fraction(2) ** exponent for exponent in exponents])
    assert (G * np.outer(scales, scales) == (A.T * oracle.weights(problem)) @ A).all()


@pytest.mark.parametrize(
    "solve",
    [
        lambda p: Reference(p).coefficients,
        lambda p: lsqbench.fit(p.X, p.y, sample_weight=p.sample_weight, alpha=p.alpha).parameters,
    ],
)
@pytest.mark.parametrize("is_sparse", [False, True])
def test_a_weight_of_zero_leaves_a_row_out_and_a_weight_of_two_repeats_it(solve, is_sparse):
    problem, counts = oracle.combination(is_sparse, False, 0.5, 1, True), np.arange(60) % 5 % 3
    problem.y[0] = 1e30
    repeated = problem.only(np.repeat(np.arange(60), counts))
    assert solve(replace(problem, sample_weight=counts.astype(float))) == pytest.approx(
        oracle.rounded(repeated), rel=1e-11
    )


@pytest.mark.parametrize(("name", "digits"), NIST.items())
def test_reference_matches_nist(name, digits):
    problem = files.read(shared("nist", f"{name}.dat"), Reading())
    assert certified_digits(problem, Reference(problem).coefficients) == pytest.approx(digits, abs=0.03)


@pytest.mark.parametrize(("name", "residual"), [("illc1033", 0.7521578687), ("well1850", 1.2781393464)])
def test_the_harwell_boeing_problems_have_their_published_residuals(name, residual):
    problem = files.read(shared("sparse", f"{name}.mtx.gz"), Reading())
    for answer in (Reference(problem).coefficients, lsqbench.fit(problem.X, problem.y, False).parameters):
        assert np.linalg.norm(problem.y - problem.X @ answer) == pytest.approx(residual, abs=1e-10)


def test_rank_does_not_depend_on_the_row_count():
    assert Reference(make("float32", 10**6, 2)).rank == 3
