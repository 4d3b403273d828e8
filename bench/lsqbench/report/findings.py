"""What a run found, in sentences."""

import itertools
import math
import statistics

from ..status import Status
from ..store.cases import Case, Cell, Run
from . import ranking, text
from .series import Series, by_size, label, main_case

OURS = "adaptive"
# A run of this few solvers is summed up solver by solver.
FEW_SOLVERS = 3
# The slowest solver gets a sentence when it takes this many times as long as the best that is not ours.
FAR_SLOWER = 100
# A run of this few solvers has room for their messages.
SMALL_RUN = 5
# Loading is mentioned from this many seconds in a small run, and in a large one beyond what any library takes.
SLOW_LOAD, VERY_SLOW_LOAD = 1.0, 5.0
# Growth is fitted to the largest sizes, where fixed costs have faded.
SIZES_FOR_GROWTH = 3
RUN_AGAIN = "Run again when it is idle, or with a longer --budget."


def answer(run: Run) -> list[str]:
    """Who is fastest, and who was right."""
    case = main_case(run)
    if not case:
        return ["Nothing was measured."]
    lines = [f"{label(run, case)}: {headline(run, case)}"]
    standings = [standing for standing in ranking.standings(run) if standing.ran]
    if len(standings) > FEW_SOLVERS:
        lines += _slowest(run)
    baseline = run.identities.get(run.manifest.settings.baseline or "")
    owed = [baseline.family] if baseline else [each.family for each in standings if len(standings) <= FEW_SOLVERS]
    lines += [line for family in owed if (line := _at_a_smaller_size(run, case, family))]
    if len(run.measured) > 1 and any(standing.faults for standing in standings):
        lines.append(_right_everywhere(standings))
    return lines


def best(run: Run) -> str | None:
    case = main_case(run)
    return case.correct[0].solver if case and case.correct else None


def headline(run: Run, case: Case) -> str:
    if not case.correct:
        closest = max((cell for cell in case.cells if cell.time), key=lambda cell: cell.digits or 0, default=None)
        nearest = f" The closest is {closest.solver}, with {closest.digits:.1f} digits." if closest else ""
        return f"no solver was correct.{nearest}"
    first, *rivals = (cell for cell in case.correct if cell is ranking.best_variant(run, case, run.family(cell)))
    if first.is_disturbed or any(cell.is_disturbed for cell in rivals[:1]):
        return f"the machine was too busy to tell which correct solver is fastest. {RUN_AGAIN}"
    tied = [first.solver, *(cell.solver for cell in rivals if not case.is_faster(first, cell))]
    sentence = f"the fastest correct solver is {first.solver} ({text.seconds(first.seconds)})."
    if len(tied) > 1:
        sentence = f"the fastest correct solvers are {text.listed(tied)} (a tie, at {text.seconds(first.seconds)})."
    few = len({run.family(cell) for cell in case.cells if cell.time}) <= FEW_SOLVERS
    others = [cell for cell in rivals if not is_ours(run, cell)]
    if is_ours(run, first) and others and len(rivals) > 1:
        sentence += f" The fastest that is not ours is {others[0].solver} ({text.seconds(others[0].seconds)})."
    compared = rivals if few else (others or rivals)[:1]
    if (base := ranking.reference(run, case)) and base is not first:
        compared = [base]
    gains = [_gain(case, first, cell) for cell in compared if not cell.is_disturbed and case.is_faster(first, cell)]
    return f"{sentence} {first.solver} is {text.listed(gains)}." if gains else sentence


def caveats(run: Run) -> list[str]:
    """Reasons for doubt, and how the run ended."""
    lines = [f"{label(run, case)}: {case.cells[0].message}" for case in run.cases if not case.facts.has_data]
    if not run.is_whole:
        lines.append(f"Unfinished: {len(run.cases)} of {len(run.manifest.cases)} cases. --resume does the rest.")
    elif run.manifest.format > 1 and not run.end:
        lines.append("Interrupted before the budget was spent. --resume narrows the intervals.")
    elif run.end and run.end.reason == "first pass":
        lines.append(
            f"One call of every cell took {run.end.at:.1f} s, longer than the budget, so the run ended there and its "
            "times are rough. Raise --budget."
        )
    if busy := [case for case in run.measured if any(cell.is_disturbed for cell in case.cells)]:
        cells = text.count(sum(cell.is_disturbed for case in busy for cell in case.cells), "cell")
        lines.append(f"Other programs ran beside every sample of {cells} (marked ?), which may read slow. {RUN_AGAIN}")
    if len(run.hardware) > 1:
        lines.append(f"Cases ran on different hardware, shown apart: {'; '.join(run.hardware)}.")
    loads = {run.family(cell): cell.software.load_seconds or 0 for case in run.cases[::-1] for cell in case.cells}
    least = SLOW_LOAD if is_small(run) else VERY_SLOW_LOAD
    if slow := [f"{name} {text.seconds(seconds, 2)}" for name, seconds in loads.items() if seconds >= least]:
        lines.append(f"Slow to load, before any call: {', '.join(slow)}.")
    return lines


def is_small(run: Run) -> bool:
    return len({identity.family for identity in run.manifest.variants}) <= SMALL_RUN


def ending(run: Run) -> str:
    """For a run that went as planned; `caveats` speaks of the others."""
    return f"Measured to its budget, {run.end.at:.0f} s." if run.end and run.end.reason == "budget" else ""


def left_out(run: Run) -> list[str]:
    """The notes on rows and columns of a table that no solver saw."""
    return [note for note in run.manifest.notes if ": Left out" in note or "dropped for" in note]


def scaling(run: Run, series: Series) -> list[str]:
    """Where the winner changes along a sweep, and how time grows."""
    leaders = [(size, case.winners) for size, case in zip(series.sizes, series.cases, strict=True) if case.winners]
    if not leaders:
        return []
    # The leader stays while it shares first place, so that a tie is not reported as a change.
    always = [name for name in leaders[0][1] if all(name in first for _, first in leaders)]
    leader, changes = (always or leaders[0][1])[0], []
    for (below, _), (size, first) in itertools.pairwise(leaders):
        if leader not in first:
            changes.append(f"from {leader} to {first[0]} between {below:,} and {size:,} {series.axis}")
            leader = first[0]
    lines = [f"The winner changes {text.listed(changes)}."] if changes else []
    growth = {solver: _exponent(series, solver) for solver in run.manifest.solvers}
    if exponents := ", ".join(f"{solver} {k:.2f}" for solver, k in growth.items() if k is not None):
        lines.append(f"Time grows as {series.axis}^k, with k: {exponents}.")
    return lines


def _right_everywhere(standings: list[ranking.Standing]) -> str:
    right = [standing.family for standing in standings if not standing.faults]
    others = [standing.family for standing in standings if standing.faults]
    if not right:
        return "No solver was right in every case."
    names = f"all but {text.listed(others)}" if len(right) > 2 * len(others) else text.listed(right)
    return f"Right in every case that it ran: {names}."


def _gain(case: Case, fast: Cell, slow: Cell) -> str:
    remark = "" if slow.status is Status.OK else f", which is {slow.status} here"
    return f"{text.factor(case.ratio(slow, fast).middle)}× faster than {slow.solver}{remark}"


def _at_a_smaller_size(run: Run, main: Case, family: str) -> str:
    """For a solver that was skipped or disturbed in the main case, its ratio in the largest where it was neither."""
    for case in reversed(by_size(run)[0].cases):
        slow = ranking.best_variant(run, case, family)
        if slow.time and case.correct and not (slow.is_disturbed or (fast := case.correct[0]).is_disturbed):
            is_news = case is not main and case.is_faster(fast, slow)
            return f"At {text.shape(case)}, {fast.solver} is {_gain(case, fast, slow)}." if is_news else ""
    return ""


def _slowest(run: Run) -> list[str]:
    """Along the main sweep, since a slow solver is skipped at the largest sizes."""
    ratios: dict[str, dict[str, list[float]]] = {}
    for case in by_size(run)[0].cases:
        cells = [cell for cell in case.correct if not cell.is_disturbed and not is_ours(run, cell)]
        for cell, base in itertools.product(cells[-1:], cells[:-1]):
            ratios.setdefault(cell.solver, {}).setdefault(base.solver, []).append(cell.seconds / base.seconds)
    pairs = [(statistics.geometric_mean(own), slow, fast) for slow in ratios for fast, own in ratios[slow].items()]
    typical, slow, fast = max(pairs, default=(0, "", ""))
    if typical < FAR_SLOWER:
        return []
    span = " to ".join(dict.fromkeys(text.factor(pick(ratios[slow][fast])) for pick in (min, max)))
    return [f"The slowest, {slow}, takes {span} times as long as {fast}."]


def is_ours(run: Run, cell: Cell) -> bool:
    return run.identities[cell.solver].solver == OURS


def _exponent(series: Series, solver: str) -> float | None:
    points = {
        math.log(size): math.log(cell.seconds)
        for size, case in zip(series.sizes, series.cases, strict=True)
        if (cell := case.cell(solver)) and cell.time
    }
    largest = list(points.items())[-SIZES_FOR_GROWTH:]
    return statistics.linear_regression(*zip(*largest, strict=True)).slope if len(largest) > 1 else None
