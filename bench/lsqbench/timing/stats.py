"""Estimates, intervals and comparisons. Sample i of every cell in a case comes from round i."""

import math
import statistics
from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

# The sign test needs six rounds to reach 95%.
ROUNDS_FOR_INTERVAL = 6
# Smaller gaps are within what memory layout alone does to one solver.
FLOOR = 1.03
# With 1, 2, or 3 to 5 rounds, whole ranges must lie this far apart.
FAR = (1.6, 1.3, 1.15)


class Interval(NamedTuple):
    middle: float
    low: float
    high: float


def estimate(samples: Sequence[float]) -> Interval:
    """The median with its 95% sign-test interval, or with the range if there are too few samples."""
    ordered = sorted(samples)
    k = _tail(len(ordered))
    return Interval(statistics.median(ordered), ordered[k], ordered[-1 - k])


def ratio(samples: Sequence[float], base: Sequence[float]) -> Interval:
    """How many times longer `samples` take than `base`, paired over the rounds that both ran."""
    return Interval(*map(math.exp, estimate([math.log(a / b) for a, b in zip(samples, base, strict=False)])))


def is_faster(samples: Sequence[float], other: Sequence[float]) -> bool:
    rounds = min(len(samples), len(other))
    if rounds >= ROUNDS_FOR_INTERVAL:
        return ratio(other, samples).low > FLOOR
    # The shorter series may be a lone slow call, and one disturbed round must not hide a gap of 100×.
    return estimate(other).low > estimate(samples).high * FAR[min(rounds, len(FAR)) - 1]


def place(samples: Sequence[float], rivals: Iterable[Sequence[float]]) -> int:
    return 1 + sum(is_faster(rival, samples) for rival in rivals)


@cache
def _tail(count: int) -> int:
    """How many samples can be dropped from each end while the rest holds the median with 95% confidence."""
    k, mass = 0, 1
    while (mass := mass + math.comb(count, k + 1)) <= 0.025 * 2**count:
        k += 1
    return k
