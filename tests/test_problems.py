"""Ridge, weights, several targets, sparse X and knobs, through the whole harness."""

import json
from functools import partial
from pathlib import Path

import numpy as np
import oracle
import pandas as pd
import pytest
from scipy import sparse
from sklearn.datasets import dump_svmlight_file
from sklearn.linear_model import LinearRegression, Ridge
from support import cells, cli, make, plant, run, write

import lsqbench
from lsqbench import Problem, UsageError

KNOBBED = '''
"""As close as it is told to be."""
import os
import numpy as np
SWEEP = {"tol": [1e-4, 1e-12]}
def solve(X, y, alpha=0.0, *, tol=1e-6):
    open(f"{os.getpid()}.pid", "w").close()
    A = np.column_stack([np.ones(len(y)), X])
    return np.linalg.solve(A.T @ A + alpha * np.diag(np.arange(A.shape[1]) > 0), A.T @ y) * (1 + tol)
'''


def sales(rows=3000):
    rng = np.random.default_rng(0)
    shop, x = rng.integers(60, size=rows), rng.standard_normal(rows)
    y = 2 * x + rng.standard_normal(60)[shop] + rng.standard_normal(rows)
    return pd.DataFrame({"x": x, "shop": [f"shop {n:02}" for n in shop], "w": rng.uniform(1, 9, rows), "y": y, "z": -y})


def test_one_command_on_a_table_finds_the_fastest_correct_solver_and_show_prints_it():
    (frame := sales()).to_csv("sales.csv", index=False)
    options = ["-dsales.csv", "--target=y", "--weights=w", "--exclude=z", "--ridge=0.5", "--budget=0.01", "--out=run"]
    done = cli("run", *options)
    result = lsqbench.load("run")
    table, X = result.summary.set_index("solver"), pd.get_dummies(frame[["x", "shop"]], drop_first=True).astype(float)
    truth = Ridge(0.5).fit(X, frame.y, frame.w)
    assert cells(result)[result.best].outcome.coefficients == pytest.approx([truth.intercept_, *truth.coef_], abs=1e-6)
    assert table.loc["gram", ["alpha", "weighted", "targets", "nonzeros", "made_dense"]].tolist() == [
        0.5,
        True,
        1,
        (X != 0).sum().sum(),
        True,
    ]
    assert table.status[["lstsq", "ridge", "lsqr:tol=1e-14"]].tolist() == ["unsupported", "inaccurate", "ok"]
    assert "dense" in done.stdout and "iterrows" not in table.index
    assert list(Path("run/plots").glob("work-precision*"))
    assert "tol: float = 1e-14," in cli("show", "lsqr:tol=1e-14").stdout


def test_several_targets_and_no_intercept_from_a_frame():
    frame = sales()
    (case,) = run(["lstsq", plant("plain")], [frame], target=["y", "z"], exclude="w", no_intercept=True).run.cases
    truth = LinearRegression(fit_intercept=False).fit(pd.get_dummies(frame[["x", "shop"]]), frame[["y", "z"]])
    assert case.cells[0].outcome.coefficients == pytest.approx(truth.coef_.T.ravel())
    assert case.cells[1].status == "unsupported"


def test_variants_share_a_worker_and_a_loose_one_counts_against_nobody():
    write("solvers/knobbed.py", KNOBBED)
    result = run(["knobbed", "lstsq"], suite="ridge", rows=[100, 200], ridge=1)
    statuses = {name: cell.status for name, cell in cells(result).items()}
    assert statuses == {
        "knobbed": "inaccurate",
        "knobbed:tol=1e-4": "inaccurate",
        "knobbed:tol=1e-12": "ok",
        "lstsq": "unsupported",
    }
    assert len(list(Path().glob("*.pid"))) == 1
    assert result.best == "knobbed:tol=1e-12"
    assert ["knobbed", "1.00×", "2/2", "12.0", "default", "ok", "in", "0"] in [
        line.split() for line in repr(result).splitlines()
    ]
    with pytest.raises(UsageError, match='Did you mean "tol"'):
        run(["knobbed:toll=1"])


def test_partials_and_estimators_are_solvers():
    def scaled(X, y, alpha=0.0, by=1.0):
        model = Ridge(alpha).fit(X, y)
        return by * np.append(model.intercept_, model.coef_)

    result = run([partial(scaled, by=1.5), scaled, Ridge(alpha=99, solver="svd"), LinearRegression()], ridge=3)
    assert {name: cell.status for name, cell in cells(result).items()} == {
        "scaled:by=1.5": "wrong",
        "scaled": "ok",
        "Ridge(alpha=99, solver='svd')": "ok",
        "LinearRegression()": "unsupported",
    }


def test_wide_sparse_data_is_never_made_dense_and_writing_to_it_is_caught():
    path = plant("sorts", "X.data *= 2; return np.zeros(X.shape[1] + 1)")
    path.write_text(path.read_text() + "ACCEPTS = ('sparse',)\n")
    problem = make("fixed_effects:workers=3000,firms=20", 20_000, 2)
    found = cells(run(["jacobi_cg", "lstsq", "sorts"], [Problem(problem.X, problem.y, name="wages")]))
    assert [cell.status for cell in found.values()] == ["ok", "unsupported", "mutated_input"]
    with pytest.raises(UsageError, match="limit of 1,000,000"):
        run(["lsqr"], [(sparse.csr_array((5, 10**6 + 1)), np.ones(5))])


def test_npz_and_libsvm_files_hold_the_wider_problem():
    both, thin = oracle.combination(False, True, 0.0, 2, True), oracle.combination(True, False, 0.0, 1, True)
    np.savez("both.npz", X=both.X, y=both.y, sample_weight=both.sample_weight)
    dump_svmlight_file(thin.X, thin.y, "thin.svm")
    for case, problem in zip(run(["splu"], ["both.npz", "thin.svm"]).run.cases, (both, thin), strict=True):
        assert case.cells[0].outcome.coefficients == pytest.approx(oracle.rounded(problem).ravel())


def test_the_fit_command_takes_the_wider_problem():
    (frame := sales()).to_csv("sales.csv", index=False)
    found = json.loads(cli("fit", "sales.csv", "--target=y", "--target=z", "--weights=w", "--ridge=2", "--json").stdout)
    X = pd.get_dummies(frame[["x", "shop"]], drop_first=True)
    truth = Ridge(2).fit(X, frame.z, frame.w)
    assert list(found["targets"][1]["coefficients"].values()) == pytest.approx(truth.coef_)
    assert found["targets"][1]["r2"] == pytest.approx(truth.score(X, frame.z, frame.w))


def test_check_tries_what_a_solver_says_it_can_do():
    assert lsqbench.check("gram").passed
    deaf = lsqbench.check(lambda X, y, sample_weight=None: np.linalg.lstsq(np.c_[np.ones(len(y)), X], y)[0])
    assert (deaf.passed, deaf.findings[-1].case.key.weighted) == (False, True)
