"""Predicts from finished cases: which solvers to skip, and how long the rest of the run will take."""

import math
import statistics
from collections.abc import Sequence

from ..store.records import Case, Key
from .plan import Job

# Shorter calls are mostly fixed overhead, and say nothing of how a solver grows.
TELLING_SECONDS = 0.01
# For each axis: the growth exponent to assume from one size, and the steepest to believe from two.
GROWTH = {"rows": (1.0, 1.0), "features": (0.0, 2.0)}
# Fitted to the default suite: a case of this many numbers takes twice as long as a tiny one. The power is
# below 1 because slower cells get fewer rounds.
EFFORT_ELEMENTS, EFFORT_POWER = 4e5, 0.65
NEXT_STEP = "Raise --timeout to run it."


def skips(job: Job, solvers: Sequence[str], done: Sequence[Case]) -> dict[str, str]:
    """The solvers to leave out of this case, each with the reason."""
    reasons = {solver: _timed_out(job.key, solver, done) or _too_slow(job, solver, done) for solver in solvers}
    return {solver: reason for solver, reason in reasons.items() if reason}


def effort(key: Key) -> float:
    """A case's share of the run's time, for the progress bar."""
    return 1 + math.pow(key.rows * (key.features + 1) / EFFORT_ELEMENTS, EFFORT_POWER)


def _timed_out(key: Key, solver: str, done: Sequence[Case]) -> str:
    cells = [(case, cell) for case in done if (cell := case.cell(solver))]
    never_answered = not any(cell.samples for _, cell in cells)
    for case, cell in cells:
        same_data = (case.dataset, case.knobs, case.threads) == (key.dataset, key.knobs, key.threads)
        no_larger = case.rows <= key.rows and case.features <= key.features
        if cell.status == "timeout" and no_larger and (same_data or never_answered):
            return f"It timed out on {case.dataset} at {case.rows:,} × {case.features:,}. {NEXT_STEP}"
    return ""


def _too_slow(job: Job, solver: str, done: Sequence[Case]) -> str:
    for axis, (exponent, steepest) in GROWTH.items():
        size = getattr(job.key, axis)
        points = sorted(
            (getattr(case, axis), statistics.median(cell.samples))
            for case in done
            if case.key._replace(**{axis: size}) == job.key and getattr(case, axis) < size
            if (cell := case.cell(solver)) and cell.samples
        )
        if not points or points[-1][1] < TELLING_SECONDS:
            continue
        last, seconds = points[-1]
        if len(points) > 1:
            exponent = min(math.log(seconds / points[-2][1]) / math.log(last / points[-2][0]), steepest)
        if (predicted := seconds * (size / last) ** exponent) > job.cap:
            return f"Predicted to take {predicted:,.1f} s a call, over the cap of {job.cap:g} s. {NEXT_STEP}"
    return ""
