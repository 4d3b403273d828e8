"""Tries one solver against the contract, on easy data and then on hard."""

from contextlib import closing
from dataclasses import dataclass, replace

import msgspec

from ..catalog.solvers import SolverSpec
from ..status import Status
from ..store.cases import Case, Cell
from ..store.records import Settings
from ..timing.pool import Workers
from . import plan, setup, trial
from .plan import Job
from .pool import Pool

EASY = Settings(rows=(200,), features=(1, 4))
WIDER = ["weighted:decades=1", "several_targets:targets=3", "one_hot:levels=8"]
HARD = [
    "conditioned:condition=1e4", "conditioned:condition=1e8", "conditioned:condition=1e8,residual=1",
    "mixed_scales", "timestamps", "polynomial:degree=10", "collinear:kind=duplicate", "collinear:kind=constant",
    "wide", "large_integers", "column_major", "strided",
]  # fmt: skip


@dataclass(frozen=True)
class Finding:
    case: Case
    cell: Cell
    trace: str

    @property
    def is_fault(self) -> bool:
        """Writing to the input breaks the contract on any data. Other failures on hard data are a solver's limits."""
        status = self.cell.status
        is_passed = status in (Status.OK, Status.SKIPPED, Status.UNSUPPORTED)
        return status is Status.MUTATED_INPUT or not (is_passed or self.case.facts.hard)


@dataclass(frozen=True)
class Check:
    """The findings end at the first fault: what follows would only repeat it."""

    findings: tuple[Finding, ...]

    @property
    def passed(self) -> bool:
        return not self.findings[-1].is_fault and any(each.cell.status is Status.OK for each in self.findings)

    def __bool__(self) -> bool:
        return self.passed


def check(solver: SolverSpec, timeout: float) -> Check:
    settings, findings = msgspec.structs.replace(EASY, timeout=timeout), []
    with closing(Workers()) as workers:
        ready = setup.prepare(settings, setup.Asked([solver], ["synthetic"]), workers)

        def jobs(given: list[str], *rows: int) -> list[Job]:
            sizes = Settings(timeout=timeout, rows=rows)
            return plan.jobs(sizes, plan.datasets(sizes, given), workers, sweeps=())

        easy = list(ready.plan.jobs.values())
        key = easy[-1].key
        easy += [replace(easy[-1], key=other) for other in (key._replace(intercept=False), key._replace(alpha=10.0))]
        easy += jobs(WIDER, 200)
        every = easy + jobs(HARD) + jobs(["float32"], 10**4)
        with closing(Pool(ready.variants, workers)) as pool:
            for case in trial.first_pass(ready.with_jobs(every, ready.plan.limits), pool):
                findings.append(Finding(case, case.cells[0], pool.traces.pop(case.cells[0].solver, "")))
                if findings[-1].is_fault:
                    break
    return Check(tuple(findings))
