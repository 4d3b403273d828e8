"""Our solver, against fractions and against other libraries."""

import os
import pickle
import re
import shutil
import subprocess
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import hard_cases
import numpy as np
import oracle
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from sklearn import linear_model
from support import ROOT, make, shared
from test_reference import KINDS, NIST
from threadpoolctl import threadpool_limits

from lsqbench import Problem, UsageError, fit
from lsqbench.accuracy.reference import Reference
from lsqbench.accuracy.verdict import certified_digits, judge
from lsqbench.adaptive import careful, threads
from lsqbench.adaptive.sparse import paths as sparse_paths
from lsqbench.catalog import files
from lsqbench.catalog.reading import Reading
from lsqbench.runner.suites import ALL_HARD


def fitted(problem):
    return fit(problem.X, problem.y, problem.fit_intercept, sample_weight=problem.sample_weight, alpha=problem.alpha)


@settings(max_examples=200)
@given(oracle.awkward())
def test_each_coefficient_agrees_with_fractions(problem):
    truth = oracle.solution(problem)[0]
    assert oracle.digits_of_each(fitted(problem).parameters, truth).min() > (6 if problem.is_float32 else 9)


@settings(max_examples=300)
@given(oracle.degenerate())
def test_degenerate_problems_get_the_exact_fitted_values_and_rank(problem):
    (truth, rank), result, A = oracle.solution(problem), fitted(problem), oracle.design(problem)
    assert result.rank == rank
    error, terms = abs(A @ (oracle.fractions(result.parameters) - truth)).max(), (abs(A) @ abs(truth)).max()
    assert error <= 1e-10 * max(terms, abs(problem.y).max())


@pytest.mark.parametrize("problem", hard_cases.EVERY.values(), ids=hard_cases.EVERY)
def test_nothing_that_the_data_determine_is_lost(problem):
    digits = oracle.digits_of_each(fitted(problem).parameters, oracle.solution(problem)[0])
    assert digits.min() >= (8 if problem.is_float32 else 11)


@pytest.mark.parametrize("shape", [(60, 14), (9, 14)])
@pytest.mark.parametrize("kind", KINDS)
def test_every_combination_agrees_with_fractions(kind, shape):
    problem = oracle.combination(*kind, *shape)
    truth, rank = oracle.solution(problem)
    A, result = oracle.design(problem).astype(float), fitted(problem)
    if rank == problem.parameters:
        assert result.parameters == pytest.approx(truth.astype(float), rel=1e-9, abs=1e-13)
    counted = oracle.weights(problem) > 0
    assert result.predict(problem.X)[counted] == pytest.approx((A @ truth.astype(float))[counted], rel=1e-9)
    assert result.rank == rank


@st.composite
def large(draw):
    """Too large for fractions, so these go by the judge, which the fractions have checked."""
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    features, targets = draw(st.sampled_from([1, 2, 3, 5, 10, 17, 40])), draw(st.sampled_from([1, 1, 6]))
    rows = features + draw(st.sampled_from([2, 30, 129, 1000, 20_000]))
    V = np.linalg.qr(rng.standard_normal((features, features)))[0]
    X = rng.standard_normal((rows, features)) * np.geomspace(1, 10 ** -draw(st.floats(0, 8)), features) @ V
    X += draw(st.sampled_from([0, 0, 1, 100, 1e5])) * rng.standard_normal(features)
    y = draw(st.sampled_from([0, 1, 1e6])) + draw(st.sampled_from([0, 1, 1])) * X @ rng.standard_normal(
        (features, targets)
    )
    y += draw(st.sampled_from([1e-9, 1, 1e4])) * rng.standard_normal((rows, targets))
    twist = draw(st.sampled_from(["none", "sorted", "outlier", "repeated", "huge", "tiny", "weights", "ridge"]))
    if twist in ("sorted", "repeated"):
        order = X[:, 0].argsort() if twist == "sorted" else np.arange(rows) % (features + 3)
        X, y = X[order], y[order]
    X[0] *= 1e6 if twist == "outlier" else 1
    scale = {"huge": 1e150, "tiny": 1e-150}.get(twist, 1)
    return Problem(
        X * scale,
        y.squeeze() * draw(st.sampled_from([1, scale])),
        sample_weight=10 ** rng.uniform(-6, 6, rows) if twist == "weights" else None,
        alpha=10 ** rng.uniform(-9, 6) if twist == "ridge" else 0.0,
        fit_intercept=draw(st.booleans()),
    )


@settings(max_examples=200)
@given(large())
def test_twelve_digits_up_to_condition_1e8(problem):
    reference = Reference(problem)
    if reference.full_rank and reference.condition <= 1e8:
        assert judge(problem, reference, fitted(problem).parameters).digits >= 12


@pytest.mark.parametrize("spec", [sweep.text for sweep in ALL_HARD if not re.search("1e1[24]", sweep.text)])
@pytest.mark.parametrize("rows", [40, 70_000])
def test_every_hard_dataset_is_ok(spec, rows):
    problem = make(spec, rows, 300 if spec == "wide" and rows == 40 else 7)
    reference, result = Reference(problem), fitted(problem)
    assert judge(problem, reference, result.parameters).status == "ok"
    if reference.full_rank:
        assert result.condition == pytest.approx(reference.condition, rel=0.2)


@pytest.mark.parametrize("name", NIST)
def test_nist_coefficients_and_standard_deviations(name):
    path = shared("nist", f"{name}.dat")
    problem = files.read(path, Reading())
    result, text = fitted(problem), path.read_text()
    assert certified_digits(problem, result.parameters) >= (7 if name == "Filip" else 11)
    deviations = np.array(re.findall(r"(?m)^\s*B\d+\s+\S+\s+(\S+)\s*$", text), float)
    assert result.standard_errors == pytest.approx(
        deviations, rel=1e-6 if name == "Filip" else 1e-8, abs=1e-9 * (not deviations.any())
    )
    assert result.r2 == pytest.approx(float(re.search(r"R-Squared\s+(\S+)", text)[1]), rel=1e-9)


@pytest.mark.parametrize("noise", [1, 1e-7])
@pytest.mark.parametrize("fit_intercept", [True, False])
def test_weighted_standard_errors_and_r2_match_statsmodels(fit_intercept, noise):
    rng = np.random.default_rng(0)
    X, weights = 5 + rng.standard_normal((300, 4)), rng.uniform(0.1, 9, 300)
    Y = X @ rng.standard_normal((4, 2)) + noise * rng.standard_normal((300, 2))
    result = fit(X, Y, fit_intercept, sample_weight=weights)
    for t in range(2):
        truth = sm.WLS(Y[:, t], sm.add_constant(X) if fit_intercept else X, weights).fit()
        assert result.standard_errors[:, t] == pytest.approx(truth.bse, rel=1e-6)
        assert result.r2[t] == pytest.approx(truth.rsquared)
    with pytest.raises(UsageError, match="no penalty"):
        _ = fit(X, Y, alpha=1.0).standard_errors


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize(
    "spec", ["collinear:kind=duplicate", "collinear:kind=difference", "collinear:kind=levels", "wide"]
)
def test_dependent_columns_get_the_slopes_of_least_norm(spec, form):
    problem = make(spec, 30, 50 if spec == "wide" else 5)
    X = problem.X * np.geomspace(1, 8, problem.features).round()
    truth = np.linalg.pinv(X - X.mean(axis=0), 1e-10) @ problem.y
    assert fit(form(X), problem.y).coefficients == pytest.approx(truth, abs=1e-9)


@pytest.mark.parametrize("largest_core", [6000, 0])
@pytest.mark.parametrize(
    "spec",
    [
        "one_hot:levels=90",
        "fixed_effects:workers=200,firms=40",
        "fixed_effects:workers=200,firms=40,mobility=0.02",
        "text",
    ],
)
def test_sparse_problems_get_ten_digits_on_either_path(spec, largest_core, monkeypatch):
    monkeypatch.setattr(sparse_paths, "LARGEST_CORE", largest_core)
    problem = make(spec, 10_000 if spec == "text" else 60_000, 300 if spec == "text" else 3)
    result = fitted(problem)
    assert judge(problem, Reference(problem), result.parameters).digits >= 10
    assert result.r2 == pytest.approx(1 - np.var(problem.y - result.predict(problem.X)) / np.var(problem.y))
    if spec.startswith("fixed"):  # an unseen worker at an unseen firm earns a typical wage
        assert result.intercept == pytest.approx(problem.y.mean(), abs=0.2)


@pytest.mark.parametrize("offset", [1e4, 1e7, 1e11])
def test_a_sparse_column_that_is_nearly_constant_is_not_dropped(offset):
    problem = oracle.combination(False, False, 0.0, 1, True)
    problem.X[:, 0] = offset + 100 * problem.X[:, 0]
    assert (
        oracle.digits_of_each(fit(sparse.csr_array(problem.X), problem.y).parameters, oracle.solution(problem)[0]).min()
        > 9
    )


STEPS = np.arange(10)
TIMES = 1_700_000_000_000_000_000 + 100 * STEPS


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize(
    ("x", "y", "slope"),
    [
        (1e15 + STEPS, 2 * STEPS, 2),
        (TIMES, 2 * STEPS, 0.02),
        (-TIMES, 2 * STEPS, -0.02),
        (STEPS, TIMES, 100),
        (1e-170 * STEPS, 2 * STEPS, 2e170),
    ],
)
@pytest.mark.parametrize("unweighted", [None, 0, 1e300])
def test_a_line_keeps_its_slope_at_any_offset_and_beside_a_row_without_weight(form, x, y, slope, unweighted):
    weights = None if unweighted is None else np.sign(STEPS)
    if weights is not None:
        x, y = (np.where(weights, each, unweighted if each.dtype.kind == "f" else 0) for each in (x, y))
    assert fit(form(x[:, None]), y, sample_weight=weights).coefficients == pytest.approx([slope], rel=1e-12)


def test_a_sparse_column_of_ones_does_not_hide_one_that_is_nearly_constant():
    X = sparse.csr_array(np.column_stack([np.ones(10), 1e15 + STEPS]))
    assert fit(X, 2.0 * STEPS, fit_intercept=False).coefficients == pytest.approx([-2e15, 2])


def test_a_penalty_that_dwarfs_a_sparse_column():
    x = 1e-8 * (1 + STEPS)
    assert fit(sparse.csr_array(x[:, None]), STEPS, False, alpha=1e8).parameters * 1e8 / (x @ STEPS) == pytest.approx(1)


def test_a_float32_column_does_not_set_the_precision_of_the_others():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"u": rng.standard_normal(50).astype("f4"), "t": 1.7e9 + 60 * rng.random(50)})
    problem = Problem(frame.to_numpy(float), rng.standard_normal(50))
    assert oracle.digits_of_each(fit(frame, problem.y).parameters, oracle.solution(problem)[0]).min() > 11


def test_wide_ridge_with_an_outlier_or_a_constant_target():
    rng = np.random.default_rng(0)
    problem = Problem(rng.standard_normal((10, 20)), rng.standard_normal(10), alpha=0.01, fit_intercept=False)
    problem.X[0, 0] = 1e9
    assert oracle.digits_of_each(fitted(problem).parameters, oracle.solution(problem)[0]).min() > 10
    assert fit(rng.standard_normal((3, 5001)), np.ones(3), alpha=1.0).parameters == pytest.approx([1] + [0] * 5001)


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("features", [1, 2, 3, 4, 5, 6])
def test_few_features_at_every_remainder_of_rows(features, order, monkeypatch):
    monkeypatch.delattr(careful, "solve")  # which would make up for wrong sums
    for rows in (*range(features + 2, 18), 513, 1025, 1031, 300_002):
        rng = np.random.default_rng(rows)
        X, y = np.asarray(3 + rng.standard_normal((rows, features)), order=order), rng.standard_normal(rows)
        assert fit(X, y).parameters == pytest.approx(np.linalg.lstsq(np.column_stack([np.ones(rows), X]), y)[0], 1e-9)


def test_a_trial_of_iterations_ends_early_where_they_are_slow(monkeypatch):
    monkeypatch.setattr(sparse_paths, "NEXT_TO_NOTHING", 0)
    monkeypatch.setattr(sparse_paths, "DIRECT_PASSES", 0)
    problem = make("fixed_effects:workers=3000,firms=200,mobility=0.01", 60_000, 2)
    result, reference = fitted(problem), Reference(problem)
    assert result.rank and judge(problem, reference, result.parameters).digits >= 10


def test_a_thousand_features():
    rng = np.random.default_rng(0)
    X, y = rng.standard_normal((4000, 1000)), rng.standard_normal(4000)
    assert fit(X, y).coefficients == pytest.approx(linear_model.LinearRegression().fit(X, y).coef_)


def test_a_sparse_fit_that_does_not_converge_raises(monkeypatch):
    monkeypatch.setattr(sparse_paths, "MOST_ITERATIONS", 3)
    with pytest.raises(UsageError, match="no accurate fit"):
        fitted(make("text", 4000, 30_000))


@pytest.mark.parametrize("alpha", [1e-6, 1, 1e6])
def test_wide_ridge_matches_scikit_learn(alpha):
    rng = np.random.default_rng(0)
    problem = Problem(3 + rng.standard_normal((30, 7000)), rng.standard_normal(30))
    truth = linear_model.Ridge(alpha, solver="svd").fit(problem.X, problem.y)
    assert fit(problem.X, problem.y, alpha=alpha).coefficients == pytest.approx(truth.coef_, rel=1e-7)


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
    with threadpool_limits(2):
        fit(given, y)
        tracemalloc.start()
        found = fit(given, y).parameters
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert found == pytest.approx(np.linalg.lstsq(np.column_stack([np.ones(rows), X]), y)[0], rel=1e-7)
    assert peak < 3e6  # a copy of even one column of the large X would take 4.8 MB


def test_result_describes_the_model_and_holds_no_data():
    result = pickle.loads(pickle.dumps(fit([1, 2, 3], [3, 5, 7])))
    assert (result.intercept, *result.coefficients, result.rank, result.r2) == pytest.approx((1, 2, 2, 1))
    assert result.predict([10, 20]) == pytest.approx([21, 41])
    assert fit(pd.DataFrame({"a": [1, 2, 3], "b": [1, 0, 0]}), [1, 2, 4]).predictors == ("a", "b")
    assert len(pickle.dumps(fitted(make("synthetic", 10_000, 2)))) < 5000


def test_overflow_is_an_error():
    with pytest.raises(UsageError, match="too large for float64"):
        fit([1e-200, 2e-200, 4e-200], [1e200, 3e200, 4e200])


def test_calls_from_several_threads_do_not_interfere():
    data = [make(f"conditioned:condition=1e{k}", 100_000, 8) for k in range(0, 12, 2)]
    alone = [fit(problem.X, problem.y).parameters.tolist() for problem in data]
    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(lambda problem: fit(problem.X, problem.y).parameters.tolist(), data * 4)) == alone * 4


def test_threadpoolctl_limits_the_threads():
    with threadpool_limits(1):
        assert threads.thread_count() == 1


def python(script, **environment):
    return subprocess.check_output([sys.executable, "-c", script], env=os.environ | environment, text=True)


def test_import_is_light_and_a_plain_fit_compiles_one_path_on_the_threads_allowed():
    script = """
import sys, threading, lsqbench
assert "numba" not in sys.modules and "numpy" not in sys.modules
import numpy as np
X = np.random.default_rng(0).random((10**6, 3))
lsqbench.fit(X[:, :2].copy(), X.sum(axis=1))
from lsqbench.adaptive import gram, precise, refine
print(threading.active_count(), gram.gram.signatures + precise.solve.signatures + refine.gradient.signatures)
"""
    assert python(script, OMP_NUM_THREADS="1") == "1 []\n"


def test_a_first_fit_may_be_on_several_threads():
    script = """
import lsqbench, numpy as np
x = np.arange(10**6, dtype=float)[:, None]
print(lsqbench.fit(x, 3 * x[:, 0]).coefficients.round(9))
"""
    assert python(script) == "[3.]\n"


def test_the_cache_follows_every_source_and_survives_damage_and_a_full_disk(tmp_path):
    copy = shutil.copytree(
        ROOT / "bench" / "lsqbench", tmp_path / "lsqbench", ignore=shutil.ignore_patterns("__pycache__")
    )
    (copy / "adaptive" / "__init__.py").write_text("")
    (copy / "adaptive" / "part.py").write_text("from .jit import helper\n@helper\ndef one(): return 1\n")
    (copy / "adaptive" / "whole.py").write_text(
        "from .jit import kernel\nfrom .part import one\n@kernel()\ndef get(): return one()\n"
    )
    script = "from lsqbench.adaptive.whole import get; print(get(), len(get.stats.cache_hits))"
    assert [python(script), python(script)] == ["1 0\n", "1 1\n"]
    (copy / "adaptive" / "part.py").write_text("from .jit import helper\n@helper\ndef one(): return 20\n")
    assert python(script) == "20 0\n"
    for file in Path(copy).rglob("*.nb[ic]"):
        file.write_bytes(b"")
    assert python(f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0)); {script}") == "20 0\n"
    assert [python(script), python(script)] == ["20 0\n", "20 1\n"]


@pytest.mark.skipif(os.uname().machine != "x86_64", reason="names an x86 CPU")
def test_the_quick_path_calls_no_library_for_fma_on_a_cpu_without_it(tmp_path):
    script = """
import lsqbench, numpy as np
from lsqbench.adaptive import few, gram, quick
for features in (1, 7):
    lsqbench.fit(np.eye(9, features), np.arange(9.0))
kernels = few.gram_for(1, False), gram.gram, quick.solve
print(["llvm.fma." in kernel.inspect_llvm(kernel.signatures[0]) for kernel in kernels])
"""
    assert (
        python(script, NUMBA_CPU_NAME="sandybridge", NUMBA_CPU_FEATURES="", NUMBA_CACHE_DIR=str(tmp_path))
        == "[False, False, False]\n"
    )


@pytest.mark.parametrize("lanes", [4, 8])
def test_the_gram_pass_is_right_for_registers_of_either_width(lanes, tmp_path):
    script = f"""
import numpy as np
from lsqbench.adaptive import few, gram, registers, simd
simd.REGISTER = gram.REGISTER = few.REGISTER = registers.REGISTER = {lanes}
gram.ROWS_A_REGISTER = {lanes // 4}
rng, wrong = np.random.default_rng(0), []
for rows in (1, 2, 3, 5, 8, 127, 130, 1027):
    for features in (4, 5, 11, 17, 30):
        for order in "CF":
            X = np.array(rng.integers(-9, 10, (rows, features)), float, order=order)
            is_few = features == 5 and rows >= {lanes}
            for sum_up in [gram.gram, few.gram_for(5, order == "C")] if is_few else [gram.gram]:
                sums = sum_up(X, np.ones((rows, 1)), np.zeros(0), np.zeros(features + 4), False)
                i, j = np.triu_indices(features)
                found = sums[(j // 4) * (j // 4 + 1) // 2 + i // 4, 4 * (i % 4) + j % 4]
                wrong += [] if np.array_equal(found, (X.T @ X)[i, j]) else [(rows, features, order)]
print(wrong)
"""
    assert python(script, NUMBA_CACHE_DIR=str(tmp_path)) == "[]\n"


def test_standard_errors_of_a_nearly_exact_fit_in_float32():
    X = np.random.default_rng(0).standard_normal((500, 3)).astype(np.float32)
    y = 1 + X @ np.float32([1.1, 2.2, 3.3])
    truth = sm.OLS(y.astype(float), sm.add_constant(X.astype(float))).fit().bse
    assert fit(X, y).standard_errors == pytest.approx(truth, rel=1e-5, abs=0)
