"""What a run found, in sentences."""

import itertools
import math
import statistics
from collections import defaultdict
from collections.abc import Sequence

from ..store.records import Case, Cell, Run
from ..timing import stats
from . import text
from .ranking import ranking
from .series import Series, by_size, label
from .summary import correct, seconds, winners

BASELINE = "lstsq"
# Hard cases get lines of their own only while there are this few.
FEW_CASES = 3
# Above this share of time lost to other programs, the run says so.
NOISY = 0.25
# Growth is fitted to the largest sizes, where fixed costs have faded.
SIZES_FOR_GROWTH = 3


def answer(run: Run) -> list[str]:
    """The lines that come first: who wins, who was wrong, and any reason for doubt."""
    shown = featured(run)
    lines = [f"{label(run, series.cases[-1])}: {headline(series.cases[-1])}." for series in shown]
    easy = [case for case in run.cases if not case.hard]
    if easy and len(easy) < len(run.cases):
        lines.append(f"Fastest on easy data: {_best(easy)}.")
    if len(run.cases) > 1:
        lines.append(f"Fastest that was right everywhere: {_best(run.cases, len(run.cases))}.")
    for title, statuses in (
        ("Wrong or inaccurate", ("wrong", "inaccurate")),
        ("Failed", ("mutated_input", "error", "crashed", "timeout", "out_of_memory")),
    ):
        cases: dict[str, int] = defaultdict(int)
        for cell in (cell for case in run.cases for cell in case.cells if cell.status in statuses):
            cases[cell.solver] += 1
        if cases:
            counts = ", ".join(f"{solver} ({number})" for solver, number in cases.items())
            lines.append(f"{title}, out of {text.count(len(run.cases), 'case')}: {counts}.")
    return lines + caveats(run)


def featured(run: Run) -> list[Series]:
    """The series whose times are shown in full. Many hard cases are better seen as one grid of digits."""
    every = by_size(run)
    return [series for series in every if not series.hard or len(every) <= FEW_CASES] or [
        series for series in every if len(series.cases) > 1 and len({case.dataset for case in run.cases}) == 1
    ]


def headline(case: Case) -> str:
    first, cells = winners(case), correct(case)
    if not first:
        return "no solver was correct"
    sentence = f"fastest correct solver is {first[0]}"
    if len(first) > 1:
        sentence = f"fastest correct solvers are {text.listed(first)} (a tie)"
    rivals = [cell for cell in (case.cell(BASELINE), *cells) if cell and cell.samples and cell.solver not in first]
    best = next(cell for cell in cells if cell.solver == first[0])
    if rival := next((cell for cell in rivals if stats.is_faster(best.samples, cell.samples)), None):
        sentence += f", {text.times(stats.ratio(rival.samples, best.samples))} faster than {rival.solver}"
        sentence += "" if rival.status == "ok" else f", which is {rival.status} here"
    return sentence


def caveats(run: Run) -> list[str]:
    lines = []
    if len(run.cases) < len(run.manifest.cases):
        lines.append(f"Unfinished: {len(run.cases)} of {len(run.manifest.cases)} cases. --resume does the rest.")
    if run.cases and (noise := statistics.mean(case.noise for case in run.cases)) > NOISY:
        lines.append(
            f"The machine was noisy: other work disturbed it for {noise:.0%} of the time. "
            "Trust ratios more than times, or run again when it is idle."
        )
    if len(hardware := sorted({case.machine.hardware for case in run.cases})) > 1:
        lines.append(f"Cases ran on different hardware, shown apart: {'; '.join(hardware)}.")
    return lines


def scaling(series: Series) -> list[str]:
    """How time grows along a sweep, and where the winner changes."""
    growth = {solver: _exponent(series, solver) for solver in (cell.solver for cell in series.cases[0].cells)}
    exponents = ", ".join(f"{solver} {k:.2f}" for solver, k in growth.items() if k is not None)
    leaders = [(size, first) for size, case in zip(series.sizes, series.cases, strict=True) if (first := winners(case))]
    if not leaders:
        return []
    # The leader stays while it shares first place, so that a tie is not reported as a change.
    always = [name for name in leaders[0][1] if all(name in first for _, first in leaders)]
    leader, changes = (always or leaders[0][1])[0], []
    for (below, _), (size, first) in itertools.pairwise(leaders):
        if leader not in first:
            changes.append(f"from {leader} to {first[0]} between {below:,} and {size:,} {series.axis}")
            leader = first[0]
    return [
        f"The winner changes {text.listed(changes)}." if changes else f"First at every size: {text.listed(always)}.",
        *[f"Time grows as {series.axis}^k, with k: {exponents}."] * bool(exponents),
    ]


def remarks(run: Run) -> list[tuple[Case, Cell]]:
    """Every cell that is not ok."""
    return [(case, cell) for case in run.cases for cell in case.cells if cell.status != "ok"]


def fastest_first(case: Case) -> list[Cell]:
    others = [cell for cell in case.cells if cell.status != "ok"]
    return correct(case) + sorted(others, key=lambda cell: seconds(cell) if cell.samples else math.inf)


def _best(cases: Sequence[Case], ok: int = 1) -> str:
    """The leader of the ranking among solvers that were ok often enough, with any that it does not clearly beat."""
    standings = [standing for standing in ranking(cases) if standing.ok >= ok]
    level = [s.solver for s in standings if s.relative_time <= standings[0].relative_time * stats.FLOOR]
    return text.listed(level) if level else "none"


def _exponent(series: Series, solver: str) -> float | None:
    points = [
        (math.log(size), math.log(seconds(cell)))
        for size, case in zip(series.sizes, series.cases, strict=True)
        if (cell := case.cell(solver)) and cell.samples
    ][-SIZES_FOR_GROWTH:]
    return statistics.linear_regression(*zip(*points, strict=True)).slope if len(points) > 1 else None
