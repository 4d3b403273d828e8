"""Takes cases through timing and accuracy. The same runner serves the local loop and a Dask worker."""

import itertools
import math
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import msgspec
import numpy as np
from threadpoolctl import threadpool_limits

from ..accuracy.reference import Reference
from ..accuracy.verdict import Verdict, certified_digits, judge
from ..catalog.solvers import Solver
from ..errors import UsageError, printable
from ..problem import Problem
from ..store.records import Case, Cell
from ..timing.measure import Measurement, Stopwatch
from ..timing.pool import Pool
from . import machine
from .plan import Job

STALE = "It gave the same answer when its input held new values. Keep nothing between calls."


class CaseRunner:
    def __init__(self, solvers: Sequence[Solver]) -> None:
        self.solvers = solvers
        self.pool: Pool | None = None
        self.traces: dict[str, str] = {}  # each solver's last traceback; not stored, as it holds paths

    def run(self, job: Job, skips: Mapping[str, str], tick: Callable[[], None] = lambda: None) -> Case:
        start = time.perf_counter()
        if not self.pool or self.pool.threads != job.key.threads:
            self.close()
            self.pool = Pool(self.solvers, job.key.threads)
        self.pool.start()
        # With more threads, this process's own BLAS would go on spinning beside the first samples.
        with threadpool_limits(1):
            problem, resampled = job.dataset.make(job.key.rows, job.features, job.seed)
            if (problem.X.shape[1], problem.X.dtype.name) != (job.key.features, job.key.dtype):
                raise UsageError(f"dataset {job.key.dataset}: its features and dtype must not depend on rows.")
            problem = self.pool.data.hold(problem)
            reference = Reference(problem)
            self.pool.wait_until_loaded(job.timeout)
            measured = Stopwatch(self.pool, skips, job.timeout, tick).run(job.rounds)
            verdicts = {
                name: _worst(problem, reference, cell.answers, job.digits)
                for name, cell in measured.items()
                if cell.answers and not cell.failure
            }
        self.traces |= {name: cell.failure.trace for name, cell in measured.items() if cell.failure}
        cells = [
            Cell(name, "skipped", skips[name])
            if name in skips
            else _cell(name, problem, measured[name], verdicts.get(name), self.pool.facts.get(name, {}), job)
            for name in (solver.name for solver in self.solvers)
        ]
        return Case(
            *job.key,
            resampled=resampled,
            hard=job.dataset.hard,
            rank=reference.rank,
            parameters=problem.parameters,
            condition=reference.condition,
            attainable=round(reference.attainable, 2),
            machine=machine.describe(),
            noise=round(self.pool.quiet.noise(), 3),
            seconds=round(time.perf_counter() - start, 3),
            cells=tuple(cells),
            agreement=_agreement(reference, verdicts),
        )

    def close(self) -> None:
        if self.pool:
            self.pool.close()
        self.pool = None


def _worst(problem: Problem, reference: Reference, answers: list[list[float]], digits: float | None) -> Verdict:
    distinct = dict.fromkeys(map(tuple, answers))
    verdicts = [judge(problem, reference, np.array(answer), digits) for answer in distinct]
    return min(verdicts, key=lambda verdict: (verdict.status == "ok", verdict.digits))


def _cell(
    name: str,
    problem: Problem,
    measured: Measurement,
    verdict: Verdict | None,
    facts: dict[str, Any],
    job: Job,
) -> Cell:
    fields = {"solver": name} | {key: facts[key] for key in ("device", "libraries", "pools") if key in facts}
    if measured.failure:
        fields |= {"status": measured.failure.status, "message": measured.failure.message}
    elif verdict and verdict.status == "ok" and measured.stale:
        fields |= {"status": "wrong", "message": STALE}
    elif verdict:
        warning = f"It warned: {measured.warning}" if measured.warning else ""
        threads = max((pool["threads"] for pool in facts.get("pools", ())), default=0)
        excess = f"It used {threads} threads, not {job.key.threads}." if threads > job.key.threads else ""
        fields |= {
            "status": verdict.status,
            "message": " ".join(filter(None, (verdict.message, warning, excess))),
            "samples": _rounded(measured.samples),
            "resident_samples": _rounded(measured.resident_samples),
            "first_call_seconds": measured.first_call_seconds,
            "peak_bytes": measured.peak_bytes,
            "device_bytes": measured.device_bytes,
            "digits": round(verdict.digits, 2),
            "certified_digits": certified_digits(problem, verdict.answer),
            "coefficients": [value if math.isfinite(value) else None for value in verdict.answer.tolist()],
        }
    fields["message"] = " ".join(printable(fields["message"]).split())
    return msgspec.convert(fields, Cell)


def _rounded(samples: list[float]) -> list[float]:
    return [float(f"{seconds:.5g}") for seconds in samples]


def _agreement(reference: Reference, verdicts: dict[str, Verdict]) -> tuple[tuple[str, str, float], ...]:
    return tuple(
        (
            a,
            b,
            round(reference.digits(first.error - second.error), 2) if first.error and second.error else 0.0,
        )
        for (a, first), (b, second) in itertools.combinations(verdicts.items(), 2)
    )
