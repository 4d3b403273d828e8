"""Takes one sample: the time of a call, in the state that a warm loop would reach."""

from __future__ import annotations

import zlib
from collections.abc import Callable
from itertools import repeat
from time import perf_counter
from typing import Any

# A call this long warms the caches itself, so it is a whole sample.
LONG_CALL = 0.02
# Shorter calls first run this long unmeasured, because other workers have just had the core.
WARM_UP = 0.0004
# Calls are timed in batches of about this length, so that reading the clock costs under 1%.
BATCH = 0.00003
# A sample is the best of its batches. It lasts this long, and goes on to three batches unless they are slow.
SHORTEST_SAMPLE, LONGEST_SAMPLE, BATCHES = 0.0012, 0.008, 3
SCRAP = bytes(4096)


def timed(solve: Callable[..., Any], X: Any, y: Any, calls: int = 1) -> tuple[float, Any]:
    loop = repeat(None, calls)
    start = perf_counter()
    for _ in loop:
        answer = solve(X, y)
    return (perf_counter() - start) / calls, answer


def pulse() -> float:
    """The time of a fixed scrap of work, which shows how fast the core is running just now."""
    return min(timed(zlib.adler32, SCRAP, 1, 4)[0] for _ in range(3))


def sample(solve: Callable[..., Any], X: Any, y: Any) -> tuple[float, Any]:
    """Seconds a call, and an answer of the batch that set that time.

    Interrupts and cold caches only ever add time, hence the best.
    """
    start = perf_counter()
    seconds, answer = timed(solve, X, y)
    if seconds >= LONG_CALL:
        return seconds, answer
    while perf_counter() < start + WARM_UP:
        seconds, answer = timed(solve, X, y)
    calls, start = 1 + int(BATCH / max(seconds, 1e-7)), perf_counter()
    batches: list[tuple[float, Any]] = []
    while not batches or perf_counter() - start < (LONGEST_SAMPLE if len(batches) < BATCHES else SHORTEST_SAMPLE):
        batches.append(timed(solve, X, y, calls))
    return min(batches, key=lambda batch: batch[0])
