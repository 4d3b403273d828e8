"""Times every solver of a pool on the data that the pool holds."""

import random
import statistics
import time
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import Any

from .child.failures import Failure
from .pool import Pool
from .rounds import race

# Beyond this a call is not repeated just to measure its memory: the first call's figure serves.
SLOW_CALL = 0.1
# tracemalloc slows Python code severalfold, and adds nothing once a call uses megabytes.
TRACE_BELOW = 0.01
# What a request may take beyond its calls: a second, and the time to compare the input with the original.
GRACE = 1.0
GRACE_PER_BYTE = 5e-9
# The stale-answer probe costs three calls. Calls quick enough to be a cache's get it in every case, others once.
ALWAYS_PROBE_BELOW, PROBE_BELOW = 0.02, 1.0
# With fewer rows, new values need not change a right answer.
FEWEST_ROWS_TO_PROBE = 3


@dataclass
class Measurement:
    """All that is learnt of one cell while it is timed."""

    failure: Failure | None = None
    answers: list[list[float]] = field(default_factory=list)  # the first, the least like it, and the last
    warning: str = ""
    stale: bool = False
    first_call_seconds: float | None = None
    samples: list[float] = field(default_factory=list)
    resident_samples: list[float] = field(default_factory=list)
    peak_bytes: int | None = None
    device_bytes: int | None = None


class Stopwatch:
    """One case on its way through first calls, rounds and closing checks."""

    def __init__(self, pool: Pool, skip: Collection[str], timeout: float, tick: Callable[[], None]) -> None:
        self.pool, self.timeout, self.tick = pool, timeout, tick
        self.cells = {
            solver.name: Measurement(pool.broken.get(solver.name)) for solver in pool.solvers if solver.name not in skip
        }

    def run(self, most_rounds: int) -> dict[str, Measurement]:
        for name in self._running():
            self._first_call(name)
        for name, samples in race(self._running(), self._sample, random.Random(), most_rounds).items():
            self.cells[name].samples = samples or [self.cells[name].first_call_seconds or 0.0]
            if samples:
                self._finish(name)
        self.pool.release()
        return self.cells

    def _running(self) -> list[str]:
        return [name for name, cell in self.cells.items() if not cell.failure]

    def _ask(self, name: str, method: str, calls: int = 1, **arguments: Any) -> dict[str, Any]:
        """The worker's reply; empty if the solver failed, which is then on record."""
        self.tick()
        grace = GRACE + GRACE_PER_BYTE * self.pool.data.layout["size"]
        try:
            reply = self.pool.workers[name].ask(method, calls * self.timeout + grace, **arguments)
            if reply.get("seconds", 0) > self.timeout:
                raise Failure("timeout", "")
            return reply
        except Failure as failure:
            if failure.status == "timeout":
                failure.message = f"A call took more than {self.timeout:g} s. Raise --timeout to wait longer."
            self.cells[name].failure = failure
            return {}

    def _first_call(self, name: str) -> None:
        cell = self.cells[name]
        if reply := self._ask(name, "begin", **self.pool.data.layout):
            cell.first_call_seconds, cell.peak_bytes = reply["seconds"], reply["peak"]
            cell.answers, cell.warning = [reply["answer"]], reply["warning"]

    def _sample(self, name: str) -> tuple[float, float] | None:
        while True:
            self.pool.quiet.wait()
            start = time.perf_counter()
            if not (reply := self._ask(name, "sample")):
                return None
            cost = time.perf_counter() - start
            if self.pool.quiet.accepts(cost, reply["pulse"], self.pool.workers[name].python):
                if reply["resident"] is not None:
                    self.cells[name].resident_samples.append(reply["resident"])
                return reply["seconds"], cost

    def _finish(self, name: str) -> None:
        cell, facts = self.cells[name], self.pool.facts[name]
        seconds = statistics.median(cell.samples)
        # A first call that took much longer than the rest was compiling or importing, and its memory too.
        first_serves = cell.peak_bytes is not None and seconds > max(SLOW_CALL, (cell.first_call_seconds or 0) / 3)
        if not (reply := self._ask(name, "finish", 3, measure_peak=not first_serves, trace=seconds < TRACE_BELOW)):
            return
        cell.answers += reply["answers"]
        cell.peak_bytes, cell.device_bytes = reply.get("peak", cell.peak_bytes), reply.get("device_bytes")
        if "libraries" not in facts:
            facts |= self._ask(name, "software", 3)
        is_due = seconds < (ALWAYS_PROBE_BELOW if "stale" in facts else PROBE_BELOW) and not facts.get("stale")
        if is_due and not cell.failure and self.pool.data.layout["arrays"][1]["shape"][0] >= FEWEST_ROWS_TO_PROBE:
            facts |= self._ask(name, "is_stale", 3)
            cell.failure = None  # a solver may refuse the probe's data, which is not the case's
        cell.stale = facts.get("stale", False)
