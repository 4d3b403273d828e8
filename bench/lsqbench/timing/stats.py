"""A cell's time and its interval, from the means of its loops.

Disturbance only ever adds time, and comes and goes. So the time is a low quantile of loops spread over the run.
"""

import math
import statistics
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

# Low enough to lie in the undisturbed loops of a run that is mostly disturbed, and above the lucky few.
QUANTILE = 0.1
# Each end of an interval of order statistics misses the quantile this often.
TAIL = 0.05
# What no number of loops in one run can show: the bias of its worker processes, and the machine's drift between
# runs. Drift is common to all the cells of a run, so it cancels in their ratios.
BIAS, DRIFT = 0.03, 0.035
# A solver is uneven when successive loops differ by this much more than its neighbours' do.
UNEVEN = 0.15
# This share of the differences may come from long interruptions that no sign revealed. So may the two around one
# slow loop, once there are this many.
INTERRUPTED, STEPS_TO_SPARE_TWO = 0.05, 5


class Interval(NamedTuple):
    middle: float
    low: float
    high: float


class Loop(NamedTuple):
    seconds: float  # the mean call
    calls: int


class Estimate(NamedTuple):
    """A time, with how far below and above it the truth may lie, as logarithms."""

    seconds: float
    below: float
    above: float

    @property
    def interval(self) -> Interval:
        return _widened(self, math.hypot(BIAS, DRIFT))


def low_end(ordered: Sequence[float]) -> float:
    return ordered[int(QUANTILE * len(ordered))]


def estimate(times: Sequence[float], scatter: float) -> Estimate:
    """`scatter` is the logarithm of the factor by which a loop of this run is apt to exceed its cell's time.

    With enough loops, the interval is the distribution-free one of the binomial law. With too few, the lowest of n
    lies about 1/n of the way into their scatter. Another run's may lie that far to either side.
    """
    ordered = sorted(times)
    low, high = _ranks(len(ordered))
    seconds = low_end(ordered)
    below = math.log(seconds / ordered[max(low, 0)])
    above = math.log(ordered[min(high, len(ordered) - 1)] / seconds)
    if low < 0:
        luck = max(scatter, math.log(statistics.median(ordered) / ordered[0])) / len(ordered)
        below, above = below + luck, max(above, luck)
    return Estimate(seconds, below, above)


def ratio(time: Estimate, base: Estimate, with_drift: bool = False) -> Interval:
    """How many times longer `time` is than `base`. Their errors are independent, and add in quadrature."""
    below, above = math.hypot(time.below, base.above), math.hypot(time.above, base.below)
    allowance = math.sqrt(2) * (math.hypot(BIAS, DRIFT) if with_drift else BIAS)
    return _widened(Estimate(time.seconds / base.seconds, below, above), allowance)


def jitter(loops: Sequence[Loop]) -> float:
    """The mean difference between successive loops, over their mean. The machine's slow moods hardly enter it."""
    steps = sorted(abs(first.seconds - second.seconds) for first, second in pairwise(loops))
    kept = steps[: len(steps) - max(round(INTERRUPTED * len(steps)), 2 if len(steps) >= STEPS_TO_SPARE_TWO else 0)]
    return statistics.fmean(kept) / statistics.fmean(loop.seconds for loop in loops) if kept else 0.0


def evened(loops: Sequence[Loop]) -> list[Loop]:
    """Joins an uneven solver's loops into ones that are long enough to hold its slow calls."""
    calls = 2 * statistics.median_low(loop.calls for loop in loops)
    while jitter(joined := _joined(loops, calls)) > UNEVEN / 3:
        calls *= 2
    return joined


def _joined(loops: Sequence[Loop], calls: int) -> list[Loop]:
    """Successive loops as loops of at least this many calls. What is left over joins the last."""
    groups: list[list[Loop]] = [[]]
    left, held = sum(loop.calls for loop in loops), 0
    for loop in loops:
        if held >= calls and left >= calls:
            groups.append([])
            held = 0
        groups[-1].append(loop)
        held, left = held + loop.calls, left - loop.calls
    return [_mean(group) for group in groups]


def _mean(loops: Iterable[Loop]) -> Loop:
    seconds, calls = zip(*loops, strict=True)
    return Loop(statistics.fmean(seconds, calls), sum(calls))


def _widened(estimate: Estimate, allowance: float) -> Interval:
    below, above = math.hypot(estimate.below, allowance), math.hypot(estimate.above, allowance)
    return Interval(estimate.seconds, estimate.seconds / math.exp(below), estimate.seconds * math.exp(above))


@cache
def _ranks(count: int) -> tuple[int, int]:
    """The indices of the sorted loops between which the quantile lies. They may fall outside the loops."""
    mass, low = 0.0, -1
    for under in range(count + 1):  # the number of loops under the quantile is binomial
        ways = math.lgamma(count + 1) - math.lgamma(under + 1) - math.lgamma(count - under + 1)
        mass += math.exp(ways + under * math.log(QUANTILE) + (count - under) * math.log1p(-QUANTILE))
        if mass <= TAIL:
            low = under
        if mass >= 1 - TAIL:
            break
    return low, under
