import numpy as np
import pytest
from support import exact_solution, run

from lsqbench.accuracy.reference import Reference
from lsqbench.catalog import datasets, solvers
from lsqbench.catalog.registry import registered


def make(spec, rows=300, features=5, seed=0):
    return datasets.resolve([spec], None, ())[0].make(rows, features, seed)[0]


def test_every_solver_finds_the_published_bmi_fit_and_fits_through_the_origin(tmp_path):
    (tmp_path / "origin.dat").write_text(
        "NIST/ITL StRD\nLinear Least Squares\n3 Observations\n  B1  0.727272727272727  0.04\nData: y x\n3 4\n4 5\n4 6\n"
    )
    bmi, several, origin = run(solvers.installed()[0], ["diabetes_bmi", "diabetes", "origin.dat"]).run.cases
    X, y = (getattr(make("diabetes", 442), name) for name in "Xy")
    truth = [float(value) for value in exact_solution(np.column_stack([np.ones(442), X]), y)[0]]
    available = [cell.solver for cell in bmi.cells if cell.status != "unavailable"]
    assert len(available) >= 11
    for solver in available:
        assert bmi.cell(solver).coefficients == pytest.approx([142.327327, 831.767374], abs=1e-6)
        assert several.cell(solver).coefficients == pytest.approx(truth, rel=1e-8)
        assert origin.cell(solver).coefficients == pytest.approx([56 / 77])
    assert make("diabetes_bmi", 100).y.mean() == pytest.approx(133.56)


@pytest.mark.parametrize("name", registered("dataset"))
def test_the_seed_alone_decides_the_data(name):
    assert make(name).digest() == make(name).digest() != make(name, seed=1).digest()


@pytest.mark.parametrize("condition", [1, 1e4, 1e12])
def test_conditioned_has_the_condition_and_residual_asked_for(condition):
    problem = make(f"conditioned:condition={condition},residual=3")
    A = np.column_stack([np.ones(300), problem.X])
    fit = A @ np.linalg.lstsq(A, problem.y, rcond=1e-15)[0]
    assert np.linalg.cond(A) == pytest.approx(condition, rel=0.01)
    assert np.linalg.norm(problem.y - fit) / np.linalg.norm(fit) == pytest.approx(3, rel=0.01)


@pytest.mark.parametrize("kind", ["duplicate", "difference", "constant", "levels"])
def test_collinear_data_lacks_one_rank_and_svd_still_solves_it(kind):
    assert Reference(make(f"collinear:kind={kind}")).rank == 5
    assert run(["svd"], [f"collinear:kind={kind}"]).summary.status[0] == "ok"


def test_real_data_is_labelled_when_resampled():
    result = run(["lstsq"], ["diabetes"], rows=[442, 1000])
    assert list(result.summary.resampled) == [False, True]
    assert "diabetes (resampled), 1,000 × 10" in result.answer[0]
