"""Decides the next visit from the plan and the log alone. Skipping, the budget and stopping all live here.

The first pass makes one call of every cell. Then the run goes round its cases until the budget is spent. A quick
cell is sampled in every round, and a slower one in fewer, spread over the whole run.
"""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from ..status import Status
from ..store.log import DISTURBED_WORTH, Log, Tally
from ..store.records import Outcome
from ..timing.child.clock import LONG_CALL, warm_up_seconds
from . import forecast
from .plan import Job, Limits

# A loop lasts long enough for the budget to buy each cell about this many, within these bounds.
LOOPS_A_CELL, SHORTEST_LOOP, LONGEST_LOOP = 400, 0.002, 0.02
# What a sample costs beyond its calls: waking the worker, the pulses and the messages.
OVERHEAD = 0.0005
# A cell whose samples cost k times as much gets k**-FAIRNESS as many. At 1, every cell would get the same time.
FAIRNESS = 0.7
# The two fastest ok cells of a case, and those within this factor of another, are sampled twice as often.
CLOSE = 1.15
# A lone first call that is this many times slower than expected gets a second at once.
SUSPICIOUS = 20
# A sample may start if it is expected to end within this share past the budget.
OVERRUN = 0.04
# Unless the user set the budget, a long first pass is followed by this many seconds, in which to settle the winner.
AFTER_FIRST_PASS = 12
# Likewise, a run with under this share of calm samples goes on until it has this many, for up to so many budgets.
STARVED, ENOUGH_CALM, WHEN_STARVED = 0.33, 130, 3
# An added solver is sampled beside this many of the stored ones, those nearest to it in time.
NEIGHBOURS = 3


@dataclass(frozen=True)
class Plan:
    jobs: Mapping[int, Job]  # by their place in the manifest. On a cluster, those of one host
    limits: Limits
    neighbours: frozenset[str] = frozenset()  # the solvers of earlier stages that can still be run


@dataclass(frozen=True)
class Turn:
    """A solver's part in a visit."""

    solver: str
    outcome: Outcome | None = None  # None before its first call
    seconds: float = math.inf  # what a call is expected to take


@dataclass(frozen=True)
class Request:
    case: int
    job: Job
    limits: Limits
    round: int = 0
    turns: tuple[Turn, ...] = ()
    loop_seconds: float = SHORTEST_LOOP
    skips: Mapping[str, str] = field(default_factory=dict)  # the reason for each solver that is left out
    others: tuple[Outcome, ...] = ()  # of the case's other cells, whose answers new ones are compared with


def next_visit(plan: Plan, log: Log) -> Request | None:
    """None when the budget is spent, or nothing is left that could be timed."""
    latest = next((v for v in reversed(log.visits) if v.case in plan.jobs and v.stage == log.stage), None)
    solvers = log.manifest.stages[-1].solvers
    for case in plan.jobs:
        if waiting := [solver for solver in solvers if solver not in log.tallies[case]]:
            return _first_visit(plan, log, case, waiting)
    round, after = (latest.round, latest.case) if latest and latest.round else (1, -1)
    soonest = math.inf
    # The rest of this round, and then the next in which anything is due.
    for case in sorted(plan.jobs, key=lambda case: case <= after):
        due = dict(_due(plan, log, case))
        if min(due.values(), default=math.inf) <= round + (case <= after):
            return _later_visit(plan, log, case, round + (case <= after), due)
        soonest = min([soonest, *due.values()])
    if soonest == math.inf:
        return None
    for case in plan.jobs:
        if min((due := dict(_due(plan, log, case))).values(), default=math.inf) <= math.ceil(soonest):
            break
    return _later_visit(plan, log, case, math.ceil(soonest), due)


def budget(log: Log) -> float:
    """Where the user chose none, it stretches for a slow first pass or a disturbed run, up to the suite's budget."""
    stage = log.manifest.stages[-1]
    if not stage.longest:
        return stage.budget
    first_pass = log.first_pass_seconds
    is_starved = log.calm < min(ENOUGH_CALM, STARVED * (log.calm + log.disturbed))
    for_calm = min(WHEN_STARVED * stage.budget, stage.longest) if is_starved else 0.0
    for_first_pass = min(2 * first_pass, max(stage.longest, first_pass + AFTER_FIRST_PASS))
    return max(stage.budget, for_calm, for_first_pass)


def _first_visit(plan: Plan, log: Log, case: int, waiting: list[str]) -> Request:
    job, tallies = plan.jobs[case], log.tallies[case]
    skips = forecast.skips(log, case, waiting, plan.limits)
    for solver, skip in skips.items():
        if skip.doubt in plan.jobs:  # the sample behind the forecast is taken again first
            assert skip.doubt is not None
            turn = _turn(log.tallies[skip.doubt][solver])
            return Request(skip.doubt, plan.jobs[skip.doubt], plan.limits, turns=(turn,))
    return Request(
        case,
        job,
        plan.limits,
        turns=tuple(Turn(solver) for solver in waiting if solver not in skips),
        skips={solver: skip.reason for solver, skip in skips.items()},
        others=tuple(tally.outcome for tally in tallies.values()),
    )


def _later_visit(plan: Plan, log: Log, case: int, round: int, due: dict[str, float]) -> Request:
    tallies, loop = log.tallies[case], _loop_seconds(log)
    solvers = [
        solver for solver in sorted(due, key=lambda name: (due[name], tallies[name].best)) if due[solver] <= round
    ]
    earlier = plan.neighbours - set(log.manifest.stages[-1].solvers) - log.lost
    stored = [name for name, tally in tallies.items() if name in earlier and tally.is_timed]
    for solver in [solver for solver in solvers if tallies[solver].is_timed]:
        solvers += sorted(stored, key=lambda name: abs(math.log(tallies[name].best / tallies[solver].best)))[
            :NEIGHBOURS
        ]
    turns, spent = list[Turn](), _making_seconds(plan, log, case)
    for solver in dict.fromkeys(solvers):
        cost = _cost(tallies[solver].latest, loop) if tallies[solver].is_timed else 0
        if not turns or _fits(log, spent, cost):
            turns.append(_turn(tallies[solver]))
            spent += cost
    is_new = any(turn.outcome is None for turn in turns)
    others = tuple(tally.outcome for tally in tallies.values()) if is_new else ()
    return Request(case, plan.jobs[case], plan.limits, round, tuple(turns), loop, others=others)


def _due(plan: Plan, log: Log, case: int) -> Iterator[tuple[str, float]]:
    """The round in which each cell wants its next sample, if the budget has room for it."""
    tallies, loop, making = log.tallies[case], _loop_seconds(log), _making_seconds(plan, log, case)
    correct = sorted(tally.best for tally in tallies.values() if tally.outcome.status is Status.OK)
    for solver in log.manifest.stages[-1].solvers:
        tally = tallies[solver]
        if tally.outcome.status is Status.SKIPPED:
            seconds = forecast.second_thought(log, case, solver, plan.limits)
            if seconds is not None and _fits(log, making, seconds):
                yield solver, 0
        elif tally.is_timed:
            done = tally.progress.get(log.stage, 0)
            expected = math.inf if done else _warm_seconds(log, case, solver)
            # A lone first call that may have compiled, or that was disturbed, gets its second at once.
            is_doubted = not done and (not tally.quiet or tally.best > SUSPICIOUS * (expected or 0))
            is_doubted &= tally.outcome.status is Status.OK
            if _fits(log, making, _cost(expected if is_doubted and expected and tally.quiet else tally.latest, loop)):
                step = ((making + _cost(tally.best, loop)) / _cost(0, loop)) ** FAIRNESS * _patience(tally, correct)
                yield solver, 1 if is_doubted else (done + 0.5) * max(step, 1) / DISTURBED_WORTH


def _patience(tally: Tally, correct: list[float]) -> float:
    """Scales the rounds between a cell's samples. `correct` holds the times of its case's ok cells, in order."""
    if tally.outcome.status is not Status.OK:
        return 2
    rivals = sum(tally.best / CLOSE < seconds < tally.best * CLOSE for seconds in correct) - 1
    return 0.5 if rivals or tally.best in correct[:2] else 1


def _warm_seconds(log: Log, case: int, solver: str) -> float | None:
    """The most that a call should take, going by the solver's warm calls in other cases."""
    key, explained = log.manifest.cases[case], []
    for other, tallies in zip(log.manifest.cases, log.tallies, strict=True):
        if (tally := tallies.get(solver)) and tally.is_timed and tally.progress:
            explained.append(tally.best * max(key.rows / other.rows, 1) * max(key.features / other.features, 1) ** 2)
    return min(explained, default=None)


def _turn(tally: Tally) -> Turn:
    return Turn(tally.outcome.solver, tally.outcome, tally.best) if tally.is_timed else Turn(tally.outcome.solver)


def _cost(seconds: float, loop: float) -> float:
    """Of one sample of calls that take `seconds`."""
    return OVERHEAD + (seconds if seconds >= LONG_CALL else warm_up_seconds(seconds) + seconds + max(loop, seconds))


def _fits(log: Log, before: float, cost: float) -> bool:
    left = budget(log) - log.elapsed - before
    return cost / 2 < left and cost < left + OVERRUN * budget(log)


def _making_seconds(plan: Plan, log: Log, case: int) -> float:
    return 0.0 if plan.jobs[case].is_kept else log.facts[case].making_seconds


def _loop_seconds(log: Log) -> float:
    cells = len(log.manifest.cases) * len(log.manifest.stages[-1].solvers)
    return min(max(log.manifest.stages[-1].budget / cells / LOOPS_A_CELL, SHORTEST_LOOP), LONGEST_LOOP)
