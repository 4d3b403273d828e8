"""Makes one visit: takes each of its solvers through the clock and the judge. The same here and on Dask."""

import math
import random
from contextlib import suppress
from itertools import combinations
from typing import TypeVar

import numpy as np
from msgspec.structs import replace

from ..accuracy.verdict import certified_digits, judge
from ..errors import shareable
from ..status import Status
from ..store.records import Facts, Outcome, Sample, Software, Visit
from ..timing import crowd, link
from ..timing.child import protocol
from ..timing.child.clock import LONG_CALL
from ..timing.child.failures import Failure
from ..timing.child.protocol import Reply
from ..timing.pool import SolverWorker
from ..timing.worker import Worker
from . import machine
from .pool import Held, Pool
from .schedule import Request, Turn

STALE = "It gave the same answer when its input held new values. Keep nothing between calls."
# What a request may take beyond its calls: a second, and the time to compare the input with the original.
GRACE, GRACE_PER_BYTE = 1.0, 1e-8
# A first call this short says too little about a warm one to size a loop by.
TOO_SHORT_TO_SIZE = 0.002
# Inspection costs three or four calls. A cell gets it if it is quick enough to be a cache's, or this many times as
# quick as its first call, which then compiled, imported or filled a cache. Each worker gets it once anyway.
QUICKER, INSPECT_ONCE_BELOW = 2, 0.25
# tracemalloc slows Python code severalfold, and adds nothing once a call uses megabytes.
TRACE_BELOW = 0.005
# Before a call, a worker uses and frees up to this many times the data, and at most this many bytes.
REHEARSED_COPIES, MOST_REHEARSED = 4, 10**9
# Longer answers are judged, but not stored.
MOST_COEFFICIENTS = 5_000

Timed = TypeVar("Timed", protocol.Called, protocol.Looped)


def measure(request: Request, pool: Pool) -> Visit:
    turns, key = list(request.turns), request.job.key
    random.shuffle(turns)
    workers = pool.workers.start((pool.variants[turn.solver] for turn in turns), key.threads)
    skipped = [Outcome(solver, Status.SKIPPED, reason) for solver, reason in request.skips.items()]
    # With more threads, this process's own BLAS would go on spinning beside the samples.
    with pool.blas.limit(limits=1):
        try:
            held = pool.hold(request.case, request.job, request.limits)
        except Failure as failure:
            return _without_data(request, failure)
        finally:
            pool.workers.wait_until_loaded(request.limits.timeout)
        stays = [_Stay(request, turn, pool, held) for turn in turns]
        for stay in stays:
            stay.take(workers[stay.turn.solver])
        changed = [stay.outcome for stay in stays if stay.outcome and stay.outcome != stay.turn.outcome]
        return Visit(
            request.case,
            tuple(stay.sample for stay in stays if stay.sample),
            request.round,
            link=link.microseconds() if key.threads > 1 else 0.0,
            facts=None if request.round else held.facts,
            outcomes=(*changed, *skipped),
            software=tuple(stay.software for stay in stays if stay.software),
            agreement=_agreement(held, changed, request.others),
        )


def _without_data(request: Request, failure: Failure) -> Visit:
    message = shareable(f"The dataset failed, not the solver: {failure.message}")
    solvers = [*(turn.solver for turn in request.turns), *request.skips]
    facts = Facts(machine.describe(), request.job.key.rows, has_data=False)
    outcomes = tuple(Outcome(solver, failure.status, message) for solver in solvers)
    return Visit(request.case, (), request.round, facts=facts, outcomes=outcomes)


class _Stay:
    """One solver's turn in a visit."""

    worker: SolverWorker

    def __init__(self, request: Request, turn: Turn, pool: Pool, held: Held) -> None:
        self.request, self.turn, self.pool, self.held = request, turn, pool, held
        self.variant = pool.variants[turn.solver]
        self.cell = protocol.Cell(request.case, turn.solver, self.variant.spec.arguments)
        self.outcome = turn.outcome or Outcome(turn.solver, Status.OK)
        self.sample: Sample | None = None
        self.software: Software | None = None

    def take(self, worker: SolverWorker) -> None:
        self.worker = worker
        if not worker.alive:  # another variant of its solver has just crashed it
            self.worker = self.pool.workers.start([self.variant], self.request.job.key.threads)[self.turn.solver]
            self.worker.wait_until_loaded(self.request.limits.timeout)
        try:
            self._hand_over()
            self._time()
            self._describe()
        except Failure as failure:
            self.pool.traces[self.turn.solver] = failure.trace
            self.outcome, self.sample = Outcome(self.turn.solver, failure.status, shareable(failure.message)), None
            self.held.verdicts.pop(self.turn.solver, None)

    def _hand_over(self) -> None:
        loaded, problem = self.worker.loaded, self.held.problem
        if isinstance(loaded, Failure):
            raise loaded.with_traceback(None)
        assert loaded
        for keyword, feature, is_needed in (
            ("fit_intercept", "no intercept", not problem.fit_intercept),
            ("sample_weight", "weights", problem.sample_weight is not None),
            ("alpha", "a penalty", problem.alpha),
        ):
            if is_needed and keyword not in loaded.keywords:
                raise Failure(Status.UNSUPPORTED, f"This problem has {feature}, and solve does not take {keyword}.")
        if problem.targets > 1 and "targets" not in loaded.accepts:
            raise Failure(Status.UNSUPPORTED, 'This problem has several targets, and ACCEPTS lacks "targets".')
        made_dense = problem.is_sparse and "sparse" not in loaded.accepts
        self.outcome = replace(self.outcome, made_dense=made_dense)
        if self.request.case not in self.worker.cases:
            fd, layout = self.held.dense() if made_dense else (self.held.fd, self.held.layout)
            rehearsal = min(REHEARSED_COPIES * layout.size, MOST_REHEARSED, self.held.free_bytes // 4)
            self.worker.ask(
                protocol.Hold(self.request.case, layout, rehearsal), self.request.limits.timeout + GRACE, fd
            )
            self.worker.cases.add(self.request.case)

    def _time(self) -> None:
        seconds = self.turn.seconds
        is_cold = (self.request.case, self.turn.solver) not in self.worker.warm
        if is_cold or not self.turn.outcome:
            first = self._first_call()
            seconds = min(first.timing.seconds, seconds)
            # A call that imported or compiled says nothing of a warm one, and the budget may end before the next visit.
            if seconds >= LONG_CALL and not first.loaded_code:
                return
            if seconds < TOO_SHORT_TO_SIZE and not self.turn.outcome:
                seconds = self._loop(seconds)
        seconds = self._loop(seconds)
        is_quick = seconds < max(LONG_CALL, (self.outcome.first_call_seconds or 0) / QUICKER)
        if not self.outcome.inspected and (is_quick or (seconds < INSPECT_ONCE_BELOW and not self.worker.is_probed)):
            self._inspect(seconds)

    def _first_call(self) -> protocol.Called:
        called = self._ask_for_time(protocol.Call(self.cell))
        self._record(called.timing, cold=True)
        self.worker.is_described &= not called.loaded_code
        self.worker.warm.add((self.request.case, self.turn.solver))
        if not self.turn.outcome:
            self.outcome = replace(
                self.outcome,
                first_call_seconds=_rounded(called.timing.seconds),
                peak_bytes=called.peak_bytes,
                warning=shareable(called.warning),
            )
        self._judge(called.answers)
        return called

    def _loop(self, seconds: float) -> float:
        calls = 1 if seconds >= LONG_CALL and not self._is_on_device() else 4
        looped = self._ask_for_time(protocol.Loop(self.cell, seconds, self.request.loop_seconds), calls)
        self._record(looped.timing, resident=looped.resident_seconds)
        self._judge(looped.answers)
        return looped.timing.seconds

    def _inspect(self, seconds: float) -> None:
        weighed = self._ask(protocol.Weigh(self.cell, trace=seconds < TRACE_BELOW), calls=3)
        self.outcome = replace(
            self.outcome, peak_bytes=weighed.peak_bytes, device_bytes=weighed.device_bytes, inspected=True
        )
        self._judge(weighed.answers)
        if self.outcome.status is Status.OK:
            self._describe()  # while the worker is sure to be alive
            self.worker.is_probed = True
            try:
                is_stale = self._ask(protocol.IsStale(self.cell), calls=3)
            except Failure:  # it may refuse the probe's data, which is not the case's
                is_stale = False
            if is_stale:
                raise Failure(Status.WRONG, STALE)

    def _describe(self) -> None:
        """After a call, since libraries may be imported only then."""
        loaded = self.worker.loaded
        if not self.worker.is_described and isinstance(loaded, protocol.Loaded):
            self.worker.is_described = True
            with suppress(Failure):
                found = self._ask(protocol.Describe(), calls=3)
                family, seconds = self.variant.identity.family, round(loaded.seconds, 3)
                self.software = Software(family, seconds, loaded.device, found.libraries, tuple(found.pools))

    def _ask_for_time(self, request: protocol.Request[Timed], calls: int = 1) -> Timed:
        """Asks again if the job was suspended meanwhile, as a batch system or `docker pause` does to all of it."""
        suspended = Worker.suspended_seconds
        reply = self._ask(request, calls)
        if Worker.suspended_seconds == suspended:
            return reply
        self._judge(reply.answers)
        return self._ask(request, calls)

    def _ask(self, request: protocol.Request[Reply], calls: int = 1) -> Reply:
        timeout, size = self.request.limits.timeout, self.held.layout.size
        try:
            return self.worker.ask(request, calls * timeout + GRACE + GRACE_PER_BYTE * size)
        except Failure as failure:
            raise self._timed_out() if failure.status is Status.TIMEOUT else failure from None

    def _record(self, timing: protocol.Timing, cold: bool = False, resident: float | None = None) -> None:
        if timing.seconds > self.request.limits.timeout:
            raise self._timed_out()
        self.sample = Sample(
            self.turn.solver,
            _rounded(timing.seconds),
            timing.calls,
            pulse=round(timing.pulse * 1e6, 3),
            computing=0.0 if self._is_on_device() else round(min(timing.computed, 1), 2),
            waited=round(max(timing.waited, 0), 2),
            crowded=crowd.is_crowded(timing.waited),
            cold=cold,
            resident_seconds=resident and _rounded(resident),
        )

    def _judge(self, answers: list[bytes]) -> None:
        """The worst answer that a cell ever gives counts."""
        problem, solver = self.held.problem, self.turn.solver
        for answer in answers:
            verdict = judge(problem, self.held.reference, np.frombuffer(answer), self.held.required)
            digits, so_far = round(verdict.digits, 2), self.outcome
            if so_far.digits is None or (verdict.status.badness, -digits) > (so_far.status.badness, -so_far.digits):
                values = verdict.answer.ravel().tolist() if verdict.answer.size <= MOST_COEFFICIENTS else []
                self.held.verdicts[solver] = verdict
                self.outcome = replace(
                    so_far,
                    status=verdict.status,
                    message=shareable(verdict.message),
                    digits=digits,
                    certified_digits=certified_digits(problem, verdict.answer),
                    coefficients=tuple(value if math.isfinite(value) else None for value in values),
                )

    def _timed_out(self) -> Failure:
        timeout = self.request.limits.timeout
        return Failure(Status.TIMEOUT, f"A call took more than {timeout:g} s. Raise --timeout to wait longer.")

    def _is_on_device(self) -> bool:
        return isinstance(self.worker.loaded, protocol.Loaded) and bool(self.worker.loaded.device)


def _agreement(held: Held, changed: list[Outcome], others: tuple[Outcome, ...]) -> tuple[tuple[str, str, float], ...]:
    """The digits that each changed answer shares with every other."""
    names = {outcome.solver for outcome in changed} & held.verdicts.keys()
    for other in others if names else ():
        if other.solver not in held.verdicts and other.coefficients:
            answer = np.array(other.coefficients, float)
            held.verdicts[other.solver] = judge(held.problem, held.reference, answer, held.required)
    return tuple(
        (a, b, round(held.reference.digits(first.error - second.error), 2) if first.error and second.error else 0.0)
        for (a, first), (b, second) in combinations(sorted(held.verdicts.items()), 2)
        if a in names or b in names
    )


def _rounded(seconds: float) -> float:
    return max(float(f"{seconds:.5g}"), 1e-9)
