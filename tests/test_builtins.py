import numpy as np
import oracle
import pytest
from support import make, run

from lsqbench.accuracy.reference import Reference
from lsqbench.catalog import solvers
from lsqbench.catalog.registry import registered

SPARSE = ("adaptive", "jacobi_cg", "lsmr", "lsqr", "ridge", "sklearn", "splu", "within")


def test_every_solver_finds_the_published_bmi_fit_and_fits_through_the_origin(tmp_path):
    (tmp_path / "origin.dat").write_text(
        "NIST/ITL StRD\nLinear Least Squares\n3 Observations\n  B1  0.727272727272727  0.04\nData: y x\n3 4\n4 5\n4 6\n"
    )
    bmi, several, origin = run(solvers.installed()[0], ["diabetes_bmi", "diabetes", "origin.dat"]).run.cases
    truth = oracle.rounded(make("diabetes", 442))
    available = [cell.solver for cell in bmi.cells if cell.status != "unavailable"]
    assert len(available) >= 11
    for solver in available:
        assert bmi.cell(solver).outcome.coefficients == pytest.approx([142.327327, 831.767374], abs=1e-6)
        assert several.cell(solver).outcome.coefficients == pytest.approx(truth, rel=1e-8)
        assert origin.cell(solver).outcome.coefficients == pytest.approx([56 / 77])
    assert make("diabetes_bmi", 100).y.mean() == pytest.approx(133.56)


@pytest.mark.parametrize("name", registered("dataset"))
def test_the_seed_alone_decides_the_data(name):
    assert make(name).digest() == make(name).digest() != make(name, seed=1).digest()


@pytest.mark.parametrize("condition", [1, 1e4, 1e12])
def test_conditioned_has_the_condition_and_residual_asked_for(condition):
    problem = make(f"conditioned:condition={condition},residual=3", 300)
    A = np.column_stack([np.ones(300), problem.X])
    fit = A @ np.linalg.lstsq(A, problem.y, rcond=1e-15)[0]
    assert np.linalg.cond(A) == pytest.approx(condition, rel=0.01)
    assert np.linalg.norm(problem.y - fit) / np.linalg.norm(fit) == pytest.approx(3, rel=0.01)


@pytest.mark.parametrize("kind", ["duplicate", "difference", "constant", "levels"])
def test_collinear_data_lacks_one_rank_and_svd_still_solves_it(kind):
    assert Reference(make(f"collinear:kind={kind}")).rank == 6
    assert run(["svd"], [f"collinear:kind={kind}"]).summary.status[0] == "ok"


def test_real_data_is_labelled_when_resampled():
    result = run(["lstsq"], ["diabetes"], rows=[442, 1000])
    assert list(result.summary.resampled) == [False, True]
    assert "diabetes (resampled), 1,000 × 10" in result.answer[0]


def test_no_solver_is_handicapped_by_its_adapter():
    rng = np.random.default_rng(0)
    X = rng.integers(-(10**4), 10**4, (500, 3))
    y = 100 + X @ [1, 2, -1] // 4 + rng.integers(100, size=500)
    forms = [(X.astype("i2"), y.astype("i2")), (X.astype("f4"), y.astype(float)), "large_integers"]
    names = [name for name in solvers.installed()[0] if name not in ("iterrows", "polars_ds")]
    table = run(names, forms).summary.query("status != 'unavailable'")
    assert table[table.status != "ok"][["dataset", "solver", "digits"]].values.tolist() == []


def test_every_solver_is_right_or_unsupported_on_the_wider_problems():
    kinds = [
        (0, 1, 0.0, 1, 1),
        (0, 0, 5.0, 1, 1),
        (0, 0, 0.0, 3, 1),
        (1, 0, 0.0, 1, 0),
        (1, 1, 5.0, 1, 1),
        (1, 1, 5.0, 2, 0),
    ]
    problems = [oracle.combination(s, w, alpha, t, bool(i)) for s, w, alpha, t, i in kinds]
    tight = {
        "lsqr": ":iterations=900,tol=1e-15",
        "lsmr": ":iterations=900,tol=1e-15",
        "ridge": ":tol=1e-15",
        "jacobi_cg": ":tol=1e-15",
    }
    names = [name + tight.get(name, "") for name in solvers.installed(["ridge", "sparse"])[0]]
    for case, problem in zip(run(names, problems).run.cases, problems, strict=True):
        answered = [cell for cell in case.cells if cell.status.ran]
        assert len(answered) >= 3
        for cell in answered:
            truth = oracle.rounded(problem).ravel()
            assert len(cell.outcome.coefficients) == len(truth), (cell.solver, cell.message)
            if not (cell.solver.startswith(("sklearn", "ridge")) and problem.is_sparse):  # those stop early
                assert cell.outcome.coefficients == pytest.approx(truth, rel=1e-6), cell.solver
            assert cell.outcome.made_dense == (problem.is_sparse and cell.solver.split(":")[0] not in SPARSE)
