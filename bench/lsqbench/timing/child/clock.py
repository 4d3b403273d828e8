"""Takes one sample: the mean time of a call, in the state that a warm loop would reach."""

from __future__ import annotations

import os
import random
from collections.abc import Callable
from contextlib import suppress
from itertools import repeat
from statistics import fmean
from time import perf_counter, process_time
from typing import Any, NamedTuple

from .protocol import Timing

# A call this long warms the caches itself.
LONG_CALL = 0.02
# Shorter calls first run about this long unmeasured, because other workers have just had the core.
WARM_UP = 0.0006
# A call that runs much code is slow until the core has seen it this many times. That is worth up to so many seconds.
WARM_CALLS, WARM_CALLS_AT_MOST = 4, 0.003
# The largest cache takes several passes over the data to fill: so many seconds a byte, up to its size.
WARM_UP_A_BYTE, LARGEST_CACHE = 3e-10, 2**25
# This share of the warm-ups has one call more, so that the loops cannot fall in step with a solver's own rhythm.
OUT_OF_STEP = 0.3
# A neighbour on the same physical core comes and goes within a millisecond, so loops are cut in stretches this long.
STRETCH = 0.00015
# Such a neighbour slows the pulse by 40 to 90%; the core's own clock wanders by up to 15%.
SLOW_PULSE = 1.25
# No neighbour makes stretches differ by this factor. They may hold the solver's own slow calls, so all of them count.
SLOWEST_MOOD = 2.5
# To add these up keeps most of a core's units busy, so that it suffers from a neighbour as much as a solver does.
SCRAP = list(range(600))
TASKS = "/proc/self/task"
DICE = random.Random()


class Watched(NamedTuple):
    timing: Timing
    answers: list[Any]


def timed(solve: Callable[..., Any], X: Any, y: Any, keep: Callable[[Any], Any], calls: int) -> tuple[float, list[Any]]:
    """The mean call, and every answer. `keep` copies one's numbers on the clock: a lazy one works only then."""
    loop = repeat(None, calls)
    start = perf_counter()
    answers = [keep(solve(X, y)) for _ in loop]
    return (perf_counter() - start) / calls, answers


def watched(
    solve: Callable[..., Any], X: Any, y: Any, keep: Callable[[Any], Any], calls: int = 1, stretches: int = 1
) -> Watched:
    """Times a loop in stretches of so many calls, with a pulse between each two, and takes the mean of the calmest.

    The pulses choose them, and never their times.
    """
    queued, start, pulses = _queued_seconds(), process_time(), [pulse()]
    times, answers = [], []
    for _ in range(stretches):
        seconds, kept = timed(solve, X, y, keep, calls)
        pulses.append(pulse())
        times.append(seconds)
        answers += kept
    computed, waited, whole = process_time() - start, _queued_seconds() - queued, sum(times) * calls
    around = [max(pair) for pair in zip(pulses, pulses[1:])]
    limit = SLOW_PULSE * min(around)
    calm = [n for n, slower in enumerate(around) if slower <= limit]
    counted = times if max(times) > SLOWEST_MOOD * min(times) else [times[n] for n in calm]
    calm_pulse = fmean(around[n] for n in calm)
    return Watched(Timing(fmean(counted), calls * stretches, calm_pulse, waited / whole, computed / whole), answers)


def sample(
    solve: Callable[..., Any], X: Any, y: Any, keep: Callable[[Any], Any], seconds: float, length: float, size: int = 0
) -> Watched:
    """A loop of about `length`, for calls of about `seconds` on `size` bytes.

    The number of calls is fixed beforehand. A loop that ran until a time had passed would always end on a slow call.
    """
    warm = []
    if seconds < LONG_CALL:
        warm_up = max(warm_up_seconds(seconds), WARM_UP_A_BYTE * size if size <= LARGEST_CACHE else 0)
        warm = timed(solve, X, y, keep, 1 + int(warm_up / seconds) + (DICE.random() < OUT_OF_STEP))[1]
    calls = max(round(STRETCH / seconds), 1)
    timing, answers = watched(solve, X, y, keep, calls, max(round(length / (calls * seconds)), 1))
    return Watched(timing, warm + answers)


def warm_up_seconds(call: float) -> float:
    """After the first call, which is never timed either."""
    return max(WARM_UP, min(WARM_CALLS * call, WARM_CALLS_AT_MOST))


def pulse() -> float:
    """The time of a fixed scrap of work, which shows how fast the core is running just now."""
    return min(timed(sum, SCRAP, 0, int, 1)[0], timed(sum, SCRAP, 0, int, 1)[0])


def unqueued() -> float:
    """A clock that stops while the main thread waits for a core, for work that runs beside other work."""
    return perf_counter() - _queued_seconds([str(os.getpid())])


def _queued_seconds(threads: list[str] | None = None) -> float:
    """How long these threads, or all of this process, have been ready to run and had no core. Linux only."""
    nanoseconds = 0
    with suppress(OSError):  # no such figures here, or a thread has just ended
        for thread in threads or os.listdir(TASKS):  # noqa: PTH208
            fd = os.open(f"{TASKS}/{thread}/schedstat", os.O_RDONLY)
            try:
                nanoseconds += int(os.read(fd, 100).split()[1])
            finally:
                os.close(fd)
    return nanoseconds / 1e9
