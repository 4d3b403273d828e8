"""Goes round the cells of a case, one short sample each, until every cell has had enough."""

import random
import statistics
from collections import defaultdict
from collections.abc import Callable, Iterable

from .stats import ROUNDS_FOR_INTERVAL, estimate, is_faster, ratio

# Quick cells run at least this many rounds, which spreads their samples over the machine's moods.
MIN_ROUNDS = 20
MAX_ROUNDS = 120
# An interval is narrow when its ends are within this factor.
NARROW = 1.025
# A wider interval cannot tell a tie from a gap of 10%. With this many rounds it sheds two outliers a side.
UNDECIDED, DECIDING_ROUNDS = 1.08, 12
# Two cells are in a close race while their medians are within this factor.
CLOSE = 1.25
# Seconds that a cell may use: alone, in a close race, and to reach the rounds that can decide one.
BUDGET = 0.12
RACE_BUDGET = 0.3
DECIDING_BUDGET = 2.0
# Once a whole case has used this many, six rounds must do for its slow cells.
CASE_BUDGET = 4.0
# A lone slow cell gets this long to collect the three samples that make a range worth showing.
RANGE_BUDGET = 1.0

# Given a solver's name: the seconds of a call and the seconds that the sample cost, or None if it failed.
Sampler = Callable[[str], tuple[float, float] | None]


def race(
    names: Iterable[str], take: Sampler, rng: random.Random, most_rounds: int = MAX_ROUNDS
) -> dict[str, list[float]]:
    """The samples of every solver that did not fail."""
    samples: dict[str, list[float]] = {name: [] for name in names}
    costs: dict[str, float] = defaultdict(float)
    running = list(samples)
    for _ in range(most_rounds):
        rng.shuffle(running)
        for name in running:
            if sample := take(name):
                samples[name].append(sample[0])
                costs[name] += sample[1]
            else:
                del samples[name]
        medians = {name: statistics.median(samples[name]) for name in running if name in samples}
        running = [name for name in medians if _wants_more(name, samples, medians, costs)]
    return samples


def _wants_more(name: str, samples: dict[str, list[float]], medians: dict[str, float], costs: dict[str, float]) -> bool:
    """Looks at widths and budgets, never at whether an interval excludes a tie: that would bias the ranks."""
    own, rivals = samples[name], [other for other in medians if other != name]
    spent = costs[name]
    if len(own) < ROUNDS_FOR_INTERVAL:
        if all(is_faster(own, samples[other]) or is_faster(samples[other], own) for other in rivals):
            return spent < (RANGE_BUDGET if len(own) < 3 else 2 * BUDGET)
        return spent < DECIDING_BUDGET
    close = [samples[other] for other in rivals if 1 / CLOSE < medians[name] / medians[other] < CLOSE]
    intervals = [ratio(own, rival) for rival in close] or [estimate(own)]
    width = max(interval.high / interval.low for interval in intervals)
    if close and width > UNDECIDED and len(own) < DECIDING_ROUNDS and sum(costs.values()) < CASE_BUDGET:
        return spent < DECIDING_BUDGET
    return spent < (RACE_BUDGET if close else BUDGET) and (len(own) < MIN_ROUNDS or width > NARROW)
