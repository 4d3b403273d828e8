"""Ranks solvers across cases."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass

from ..store.records import Case
from .summary import correct, seconds, winners

# A cell that is not ok counts as this many times the slowest ok one, so failing is never a way to gain.
PENALTY = 10


@dataclass(frozen=True)
class Standing:
    solver: str
    relative_time: float  # the geometric mean, over cases, of its time over the best ok time
    ok: int
    wins: int
    worst_digits: float | None


def ranking(cases: Sequence[Case]) -> list[Standing]:
    first = [winners(case) for case in cases]
    relative = [_relative_times(case) for case in cases]
    standings = []
    for cells in zip(*(case.cells for case in cases), strict=True):
        solver = cells[0].solver
        standings.append(
            Standing(
                solver,
                statistics.geometric_mean(times[solver] for times in relative),
                sum(cell.status == "ok" for cell in cells),
                sum(solver in names for names in first),
                min((cell.digits for cell in cells if cell.digits is not None), default=None),
            )
        )
    return sorted(standings, key=lambda standing: standing.relative_time)


def _relative_times(case: Case) -> dict[str, float]:
    times = {cell.solver: seconds(cell) for cell in correct(case)}
    best, slowest = min(times.values(), default=1), max(times.values(), default=1)
    return {cell.solver: times.get(cell.solver, PENALTY * slowest) / best for cell in case.cells}
