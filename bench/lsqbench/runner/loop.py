"""Makes visits until the schedule has no more, and logs each as it ends."""

import time
from collections.abc import Callable, Generator
from contextlib import closing

from msgspec.structs import replace

from ..errors import UsageError, listed
from ..store.log import Log
from ..store.records import End, Visit
from ..timing.worker import Worker
from . import schedule
from .pool import Pool
from .schedule import Plan
from .visit import measure

Visits = Generator[Visit, None, None]
# The budget includes the time to end the workers and write the tables: this much, or this share of a short one.
WRAP_UP, WRAP_UP_SHARE = 0.4, 0.08


class Clock:
    """The seconds of a budget that are spent. It stands still while the run is suspended."""

    def __init__(self) -> None:
        self._start = self._now()

    def __call__(self) -> float:
        return round(self._now() - self._start, 3)

    @staticmethod
    def _now() -> float:
        return time.monotonic() - Worker.suspended_seconds


def complete(log: Log, visits: Visits, clock: Clock, keep: Callable[[Visit | End], None]) -> None:
    """`visits` reads the log, to which each visit is added before the next is asked for."""
    wrap_up = min(WRAP_UP, WRAP_UP_SHARE * schedule.budget(log))
    before = log.elapsed or wrap_up
    with closing(visits):
        for visit in visits:
            log.add(stamped := replace(visit, stage=log.stage, at=round(before + clock(), 3)))
            keep(stamped)
    end = End(log.stage, log.elapsed, "budget")
    if log.first_pass_seconds >= schedule.budget(log):
        end = replace(end, reason="first pass")
    elif not any(tally.is_timed for tallies in log.tallies for tally in tallies.values()):
        end = replace(end, reason="nothing to time")
    log.add(end)
    keep(end)


def local(plan: Plan, log: Log, pool: Pool) -> Visits:
    """A resumed run stops before it stores a visit of code that has changed, which only a worker can tell."""
    families = {log.manifest.solvers[name].family for name in log.manifest.stages[-1].solvers}
    stored = {family: software for (family, _), software in log.software.items() if family in families}
    while request := schedule.next_visit(plan, log):
        visit = measure(request, pool)
        if changed := [name for now in visit.software for name in now.changed_since(stored.get(now.family, now))]:
            raise UsageError(f"cannot resume: {listed(dict.fromkeys(changed))} changed. Start a new run.")
        yield visit
