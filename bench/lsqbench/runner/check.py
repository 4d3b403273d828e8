"""Tries one solver against the contract, on easy data and then on hard."""

import dataclasses
from collections.abc import Iterator
from contextlib import closing

from msgspec.structs import replace

from ..catalog.datasets import Dataset
from ..catalog.solvers import SolverSpec
from ..store.records import Case, Cell, Settings
from .case import CaseRunner
from .plan import Job, plan
from .setup import prepare

EASY = Settings(rows=(200,), features=(1, 4))
HARD = [
    "conditioned:condition=1e4", "conditioned:condition=1e8", "conditioned:condition=1e8,residual=1",
    "mixed_scales", "timestamps", "polynomial:degree=10", "collinear:kind=duplicate", "collinear:kind=constant",
    "wide", "large_integers", "column_major", "strided",
]  # fmt: skip
# These statuses break the contract on any data. Other failures on hard data are a solver's limits.
BROKEN = ("mutated_input",)


@dataclasses.dataclass(frozen=True)
class Finding:
    case: Case
    cell: Cell
    trace: str

    @property
    def is_fault(self) -> bool:
        return self.cell.status in BROKEN or (self.cell.status not in ("ok", "skipped") and not self.case.hard)


def _through_the_origin(job: Job) -> Job:
    problem, _ = job.dataset.make(job.key.rows, job.features, job.seed)
    dataset = Dataset("synthetic, no intercept", "", data=dataclasses.replace(problem, fit_intercept=False))
    return dataclasses.replace(job, key=job.key._replace(dataset=dataset.name), dataset=dataset)


def check(spec: SolverSpec, timeout: float) -> Iterator[Finding]:
    """Stops at the first fault: what follows would only repeat it."""
    ready = prepare(replace(EASY, timeout=timeout), [spec], ["synthetic"], local=True)
    jobs = (
        ready.jobs + plan(Settings(timeout=timeout), HARD) + plan(Settings(timeout=timeout, rows=(10**4,)), ["float32"])
    )
    jobs.insert(len(ready.jobs), _through_the_origin(ready.jobs[-1]))
    with closing(CaseRunner(ready.solvers)) as runner:
        for job in jobs:
            case = runner.run(dataclasses.replace(job, rounds=1), {})
            finding = Finding(case, case.cells[0], runner.traces.pop(case.cells[0].solver, ""))
            yield finding
            if finding.is_fault:
                return
