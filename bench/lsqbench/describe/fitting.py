"""Finds the exact fit of one dataset, and asks solvers for theirs."""

import json
import math
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Any

import msgspec
import numpy as np

from ..catalog.datasets import DatasetSpec
from ..catalog.reading import Reading
from ..catalog.solvers import SolverSpecs
from ..errors import UsageError
from ..problem import Problem
from ..runner import setup, trial
from ..runner.pool import Pool
from ..status import Status
from ..store.cases import Cell
from ..store.records import Settings
from ..timing.child.failures import Failure
from ..timing.pool import Workers
from . import figures, subsets
from .figures import Equation, Figures
from .subsets import Subset

# On large data, a trial on this many rows shows which solvers would keep the user waiting longer than this.
TRIAL_ROWS, TRIAL_CAP = 2_000, 2.0
TIMEOUT = 120.0
TOO_SLOW = "It would be slow on this many rows. Name it with -s to run it."


@dataclass(frozen=True)
class Answer:
    status: Status
    digits: float | None
    message: str
    equations: list[Equation]  # one a target; none if it gave no answer


@dataclass(frozen=True, eq=False)
class Description:
    dataset: str
    problem: Problem
    rank: int | None
    notes: list[str]
    targets: list[Figures]
    residuals: np.ndarray
    answers: dict[str, Answer]
    subsets: list[Subset]

    @property
    def best_subset(self) -> Subset:
        return max(self.subsets, key=lambda subset: -math.inf if subset.adjusted_r2 is None else subset.adjusted_r2)

    def as_json(self) -> str:
        """With one target, its figures stand at the top level."""

        def flattened(each: list[Any]) -> dict[str, Any]:
            return dict(msgspec.to_builtins(each[0]) if len(each) == 1 else {"targets": each} if each else {})

        found = {"dataset": self.dataset, "rows": self.problem.rows, "rank": self.rank, "notes": self.notes}
        found |= flattened(self.targets)
        if self.answers:
            found["solvers"] = {
                name: {"status": a.status, "digits": a.digits, "message": a.message} | flattened(a.equations)
                for name, a in self.answers.items()
            }
        if self.subsets:
            found |= {"subsets": self.subsets, "best_subset": self.best_subset}
        # msgspec turns NaN into null, and json escapes the letters that a terminal's encoding may lack.
        return json.dumps(json.loads(msgspec.json.encode(found)), indent=1)


def describe(
    dataset: DatasetSpec, solvers: SolverSpecs | None, reading: Reading, ridge: tuple[float, ...], with_subsets: bool
) -> Description:
    """With `solvers` None, every installed one that is quick enough is asked."""
    settings = Settings(reading=reading, ridge=ridge, timeout=TIMEOUT)
    with closing(Workers()) as workers:
        ready = setup.prepare(settings, setup.Asked(solvers or [], [dataset], at_own_size=True), workers)
        jobs, limits = list(ready.plan.jobs.values()), ready.plan.limits
        if solvers is None and jobs[0].key.rows > 10 * TRIAL_ROWS:
            jobs.insert(0, replace(jobs[0], key=jobs[0].key._replace(rows=TRIAL_ROWS)))
            limits = replace(limits, cap=TRIAL_CAP)
        with closing(Pool(ready.variants, workers)) as pool:
            try:
                with pool.blas.limit(limits=1):  # the reference brings its own threads
                    held = pool.hold(len(jobs) - 1, jobs[-1], limits)
            except Failure as failure:
                raise UsageError(f"dataset {jobs[-1].key.dataset}: {failure.message}") from None
            problem, reference = held.problem, held.reference
            chosen = subsets.best_of_each_size(problem, reference) if with_subsets else []
            cells: tuple[Cell, ...] = ()
            if solvers or solvers is None:
                cells = [*trial.first_pass(ready.with_jobs(jobs, limits), pool)][-1].cells
    notes = list(problem.notes)
    if not reference.full_rank:
        cause = (
            f"The rank is {reference.rank} of {problem.parameters}" if reference.condition else "Columns are dependent"
        )
        notes.append(f"{cause}, so other coefficients fit as well.")
    residuals = figures.residuals(problem, reference)
    answers = {
        cell.solver: _answer(problem, cell) for cell in cells if solvers or cell.status is not Status.UNSUPPORTED
    }
    targets = figures.figures(problem, reference, residuals)
    return Description(jobs[-1].key.dataset, problem, reference.rank, notes, targets, residuals, answers, chosen)


def _answer(problem: Problem, cell: Cell) -> Answer:
    values, count = cell.outcome.coefficients, problem.targets
    equations = [Equation.of(problem, list(values[t::count])) for t in range(count)] if values else []
    return Answer(cell.status, cell.digits, TOO_SLOW if cell.status is Status.SKIPPED else cell.message, equations)
