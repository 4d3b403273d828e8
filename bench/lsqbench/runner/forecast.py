"""Predicts from smaller cases which solvers to leave out of a larger one."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..status import Status
from ..store.log import Log, Tally
from ..store.records import Key
from .plan import Limits

# Shorter calls are mostly fixed overhead, and say nothing of how a solver grows.
TELLING_SECONDS = 0.01
# For each axis: the growth exponent to assume from one size, and the steepest to believe from two.
GROWTH = {"rows": (1.0, 1.0), "features": (0.0, 2.0)}
# A time is good evidence once it is the lowest of this many samples with no other program beside them. It is
# tried for so many times. Two sizes whose times are in proportion, to within this factor, also bear each other out.
SAMPLES_TO_TRUST, TRIES, IN_PROPORTION = 2, 4, 1.3
# Without such evidence, the best of all those tries must be over the cap by this factor.
BEYOND_DOUBT = 10
# A case keeps this many of its quickest solvers, whatever the cap: a winner needs a rival.
ALWAYS_RUN = 2
NEXT_STEP = "Raise --timeout to run it."


@dataclass(frozen=True)
class Forecast:
    seconds: float
    basis: int  # the case that it is drawn from
    is_sure: bool


@dataclass(frozen=True)
class Skip:
    reason: str
    doubt: int | None = None  # a case in which to time the solver again, before this is believed


def skips(log: Log, case: int, solvers: Sequence[str], limits: Limits) -> dict[str, Skip]:
    """Those of these solvers to leave out of the case."""
    forecasts = {solver: _forecast(log, case, solver) for solver in log.manifest.solvers}
    rivals = [solver for solver in forecasts if _may_win(log, case, solver)]
    quickest = sorted(rivals, key=lambda solver: found.seconds if (found := forecasts[solver]) else 0)[:ALWAYS_RUN]
    found = {}
    for solver in solvers:
        if reason := _timed_out(log, case, solver):
            found[solver] = Skip(reason)
        elif (forecast := forecasts[solver]) and forecast.seconds > (
            limits.timeout if solver in quickest else limits.cap
        ):
            reason = (
                f"Predicted to take {forecast.seconds:,.1f} s a call, over the cap of {limits.cap:g} s. {NEXT_STEP}"
            )
            if forecast.is_sure:
                found[solver] = Skip(reason)
            elif len(log.tallies[forecast.basis][solver].samples) < TRIES:
                found[solver] = Skip(reason, doubt=forecast.basis)
            elif forecast.seconds > min(limits.timeout, BEYOND_DOUBT * limits.cap):
                found[solver] = Skip(reason)
    return found


def second_thought(log: Log, case: int, solver: str, limits: Limits) -> float | None:
    """The time of a skipped cell, if later samples have brought it well under the cap."""
    forecast = _forecast(log, case, solver)
    is_quick = forecast and forecast.seconds < limits.cap / IN_PROPORTION and not _timed_out(log, case, solver)
    return forecast.seconds if forecast and is_quick else None


def _tallies(log: Log, solver: str) -> Iterator[tuple[int, Key, Tally]]:
    for number, (key, tallies) in enumerate(zip(log.manifest.cases, log.tallies, strict=True)):
        if solver in tallies and log.facts[number].has_data:
            yield number, key, tallies[solver]


def _may_win(log: Log, case: int, solver: str) -> bool:
    """Whether it has been ok so far on this data."""
    key = log.manifest.cases[case]
    earlier = [tally for _, other, tally in _tallies(log, solver) if other._replace(rows=key.rows) == key]
    return all(tally.outcome.status in (Status.OK, Status.SKIPPED) for tally in earlier)


def _timed_out(log: Log, case: int, solver: str) -> str:
    key, every = log.manifest.cases[case], list(_tallies(log, solver))
    never_answered = not any(tally.samples for _, _, tally in every)
    for _, other, tally in every:
        is_no_larger = other.rows <= key.rows and other.features <= key.features
        is_alike = never_answered or other._replace(rows=key.rows, features=key.features) == key
        if tally.outcome.status is Status.TIMEOUT and is_no_larger and is_alike:
            return f"It timed out on {other.dataset} at {other.rows:,} × {other.features:,}. {NEXT_STEP}"
    return ""


def _forecast(log: Log, case: int, solver: str) -> Forecast | None:
    """The longer of the forecasts along rows and along features."""
    key, found = log.manifest.cases[case], []
    timed = [each for each in _tallies(log, solver) if each[2].outcome.is_timed and each[1][:2] == key[:2]]
    for axis, (exponent, steepest) in GROWTH.items():
        size = getattr(key, axis)
        points = sorted(
            (getattr(other, axis), number, tally)
            for number, other, tally in timed
            if getattr(other, axis) < size and other._replace(**{axis: size}) == key
        )
        if not points or points[-1][2].best < TELLING_SECONDS:
            continue
        last, basis, tally = points[-1]
        is_sure = tally.quiet >= SAMPLES_TO_TRUST
        if len(points) > 1:
            before, _, earlier = points[-2]
            exponent = min(math.log(tally.best / earlier.best) / math.log(last / before), steepest)
            excess = tally.best / earlier.best / (last / before)
            is_sure |= bool(tally.quiet and earlier.quiet and 1 / IN_PROPORTION < excess < IN_PROPORTION)
        found.append(Forecast(tally.best * (size / last) ** exponent, basis, is_sure))
    return max(found, key=lambda forecast: forecast.seconds, default=None)
