"""Takes one sample: the time of a call, in the state that a warm loop would reach."""

from __future__ import annotations

from collections.abc import Callable
from itertools import repeat
from time import perf_counter
from typing import Any

# A call this long warms the caches itself, so it is a whole sample.
LONG_CALL = 0.02
# Shorter calls first run this long unmeasured, because other workers have just had the core.
WARM_UP = 0.0004
SAMPLE = 0.0012
# Calls are timed in batches of about this length, so that reading the clock costs under 1%.
BATCH = 0.00003


def timed(solve: Callable[..., Any], X: Any, y: Any, calls: int = 1) -> tuple[float, Any]:
    loop = repeat(None, calls)
    start = perf_counter()
    for _ in loop:
        answer = solve(X, y)
    return (perf_counter() - start) / calls, answer


def sample(solve: Callable[..., Any], X: Any, y: Any) -> tuple[float, Any]:
    """Seconds a call, and the last answer. The median over batches sheds interrupts."""
    warm = perf_counter() + WARM_UP
    seconds, answer = timed(solve, X, y)
    if seconds >= LONG_CALL:
        return seconds, answer
    while perf_counter() < warm:
        seconds, answer = timed(solve, X, y)
    calls, batches = 1 + int(BATCH / max(seconds, 1e-7)), []
    end = perf_counter() + SAMPLE
    while True:
        seconds, answer = timed(solve, X, y, calls)
        batches.append(seconds)
        if perf_counter() >= end:
            return sorted(batches)[(len(batches) - 1) // 2], answer
