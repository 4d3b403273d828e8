"""Fits one dataset and describes the fit, rather than timing it."""

import itertools
import math
from contextlib import closing
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..catalog import datasets, solvers
from ..errors import UsageError
from ..problem import Problem
from ..store.records import Cell
from .case import CaseRunner
from .plan import own_size

# Every further predictor doubles the number of subsets.
MAX_SUBSET_PREDICTORS = 16
MAX_SUBSET_ROWS = 2 * 10**9  # summed over the subsets: a minute or two


@dataclass(frozen=True)
class Model:
    rows: int
    intercept: float
    coefficients: dict[str, float]
    mae: float
    mse: float
    r2: float | None  # None for a constant target
    adjusted_r2: float | None


def described(problem: Problem, answer: np.ndarray) -> Model:
    y, first = problem.y.astype(float), int(problem.fit_intercept)
    intercept, slopes = float(answer[0]) if first else 0.0, answer[first:]
    residual = y - intercept - problem.X @ slopes
    mse, spread = float(residual @ residual) / len(y), float(y.var() if first else y @ y / len(y))
    r2 = 1 - mse / spread if spread else None
    freedom = len(y) - problem.parameters
    adjusted = 1 - (1 - r2) * (len(y) - first) / freedom if r2 is not None and freedom > 0 else None
    coefficients = dict(zip(problem.names[first:], slopes.tolist(), strict=True))
    return Model(len(y), intercept, coefficients, float(abs(residual).mean()), mse, r2, adjusted)


def fitted(
    spec: str, solver_specs: list[str], target: str | None, predictors: list[str], with_subsets: bool
) -> dict[str, Any]:
    """The model by lsqbench.fit or, if solvers are named, by the first of them that is right."""
    (dataset,) = datasets.resolve([spec], target, predictors)
    job = own_size(dataset)
    problem, _ = dataset.make(job.key.rows, job.features, job.seed)
    result: dict[str, Any] = {"dataset": dataset.name, "notes": list(problem.notes)}
    if solver_specs:
        with closing(CaseRunner(solvers.resolve(solver_specs))) as runner:
            case = runner.run(job, {})
        rank, models = case.rank, {cell.solver: _outcome(problem, cell) for cell in case.cells}
        best = min(case.cells, key=lambda cell: (cell.status != "ok", "mse" not in models[cell.solver]))
        if "mse" not in models[best.solver]:
            raise UsageError(f"{best.solver} gave no fit ({best.status}). {best.message}")
        result |= {"solver": best.solver, **models[best.solver], "solvers": models}
    else:
        from ..adaptive import fit

        own = fit(problem.X, problem.y, problem.fit_intercept)
        rank = own.rank
        result |= {"solver": "adaptive", **vars(described(problem, own.parameters))}
    if rank < problem.parameters:
        result["notes"].append(f"The rank is {rank} of {problem.parameters}, so other coefficients fit as well.")
    return result | {"rank": rank} | ({"subsets": [vars(model) for model in subsets(problem)]} if with_subsets else {})


def _outcome(problem: Problem, cell: Cell) -> dict[str, Any]:
    verdict = {"status": cell.status, "digits": cell.digits, "message": cell.message}
    has_fit = cell.coefficients and None not in cell.coefficients
    return verdict | vars(described(problem, np.array(cell.coefficients))) if has_fit else verdict


def subsets(problem: Problem) -> list[Model]:
    """A model for every set of predictors, the best adjusted R² first."""
    from ..adaptive import fit

    rows, features = problem.X.shape
    if features > MAX_SUBSET_PREDICTORS or rows * 2**features > MAX_SUBSET_ROWS:
        most = min(MAX_SUBSET_PREDICTORS, int(math.log2(MAX_SUBSET_ROWS / rows)))
        raise UsageError(f"--subsets takes at most {most} predictors here, not {features}. Choose with --predictors.")
    names, X = problem.names[problem.fit_intercept :], np.asfortranarray(problem.X)
    models = []
    for size in range(1, features + 1):
        for chosen in itertools.combinations(range(features), size):
            part = Problem(X[:, chosen], problem.y, problem.fit_intercept, tuple(names[j] for j in chosen))
            models.append(described(part, fit(part.X, part.y, part.fit_intercept).parameters))
    return sorted(models, key=lambda model: math.inf if model.adjusted_r2 is None else -model.adjusted_r2)
