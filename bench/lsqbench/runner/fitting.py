"""Describes the exact fit of one dataset, with each solver's answer beside it."""

import math
from contextlib import closing
from dataclasses import replace
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from ..accuracy.reference import Reference
from ..catalog import datasets, solvers
from ..problem import Problem
from . import forecast, subsets
from .case import CaseRunner
from .plan import Job, own_size

# On large data, a trial on this many rows shows which solvers would keep the user waiting longer than this.
TRIAL_ROWS, TRIAL_CAP = 2_000, 2.0


def fitted(
    spec: str, solver_specs: list[str] | None, target: str | None, predictors: list[str], with_subsets: bool
) -> tuple[dict[str, Any], Problem, np.ndarray]:
    """The description, the data and the predictions. With `solver_specs` None, every installed solver is asked."""
    (dataset,) = datasets.resolve([spec], target, predictors)
    job = own_size(dataset)
    chosen = solvers.resolve(solvers.installed()[0] if solver_specs is None else solver_specs)
    problem, _ = dataset.make(job.key.rows, job.features, job.seed)
    if with_subsets:
        subsets.check_size(problem)
    with threadpool_limits(1):  # the reference brings its own threads
        reference = Reference(problem)
    exact = _named(problem, reference.coefficients.tolist())
    predicted = exact["intercept"] + problem.X @ reference.coefficients[problem.fit_intercept :]
    notes = list(problem.notes)
    if not reference.full_rank:
        notes.append(f"The rank is {reference.rank} of {problem.parameters}, so other coefficients fit as well.")
    result = {"dataset": dataset.name, "target": problem.target, "rows": len(problem.y), "rank": reference.rank}
    result |= exact | _errors(problem, predicted, reference.rank) | {"notes": notes}
    if chosen:
        result["solvers"] = _answers(problem, job, chosen, may_skip=solver_specs is None)
    if with_subsets:
        found = subsets.best_of_each_size(problem, reference)
        best = max(found, key=lambda subset: -math.inf if subset.adjusted_r2 is None else subset.adjusted_r2)
        result |= {"subsets": [vars(subset) for subset in found], "best_subset": vars(best)}
    return result, problem, predicted


def _named(problem: Problem, answer: list[Any]) -> dict[str, Any]:
    first = problem.fit_intercept
    slopes = dict(zip(problem.names[first:], answer[first:], strict=True))
    return {"intercept": answer[0] if first else 0.0, "coefficients": slopes}


def _errors(problem: Problem, predicted: np.ndarray, rank: int) -> dict[str, float | None]:
    y = problem.y.astype(float, copy=False)
    residual = y - predicted
    mse = float(residual @ residual) / len(y)
    spread = float((y - y[0]).var() if problem.fit_intercept else y @ y / len(y))
    r2 = 1 - mse / spread if spread else None
    return {
        "mae": float(abs(residual).mean()),
        "mse": mse,
        "rmse": math.sqrt(mse),
        "r2": r2,
        "adjusted_r2": None if r2 is None else subsets.adjusted(r2, len(y), rank, problem.fit_intercept),
        "mean_y": float(y.mean()),
    }


def _answers(problem: Problem, job: Job, chosen: list[solvers.Solver], may_skip: bool) -> dict[str, Any]:
    with closing(CaseRunner(chosen)) as runner:
        skips = {}
        if may_skip and job.key.rows > 10 * TRIAL_ROWS:
            trial = runner.run(replace(job, key=job.key._replace(rows=TRIAL_ROWS), rounds=1), {})
            slow = forecast.skips(replace(job, cap=TRIAL_CAP), [solver.name for solver in chosen], [trial])
            skips = dict.fromkeys(slow, "It would be slow on this many rows. Name it with -s to run it.")
        cells = runner.run(job, skips).cells
    return {
        cell.solver: {"status": cell.status, "digits": cell.digits, "message": cell.message}
        | (_named(problem, list(cell.coefficients)) if cell.coefficients else {})
        for cell in cells
    }
