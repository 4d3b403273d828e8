"""Pairs the cells of two runs, and separates a change in a solver from the drift of the machine."""

import math
import statistics
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

from ..store.records import Case, Cell, Run
from ..timing import stats
from ..timing.stats import Interval

# A cell must have moved this many times as far as nine in ten cells of the controls did.
NOISE_MULTIPLE = 2.0
# Noise strikes single cells. A solver that moved in most of this many, or more, has really moved.
CELLS_FOR_A_TREND = 3
# On a virtual machine, a threaded call can take twice as long for seconds at a time.
# With no change to explain it, a lone cell must move by more.
WORST_MOOD = 2.5


@dataclass(frozen=True, eq=False)
class Pair:
    """One cell in both runs."""

    case: Case
    old: Cell
    new: Cell
    same_machine: bool  # hardware and threads
    same_code: bool

    @cached_property
    def ratio(self) -> Interval | None:
        """New time over old."""
        if not (self.old.samples and self.new.samples):
            return None
        old, new = stats.estimate(self.old.samples), stats.estimate(self.new.samples)
        # The runs are independent, so their uncertainties add in quadrature.
        below = math.hypot(math.log(new.middle / new.low), math.log(old.high / old.middle))
        above = math.hypot(math.log(new.high / new.middle), math.log(old.middle / old.low))
        middle = new.middle / old.middle
        return Interval(middle, middle / math.exp(below), middle * math.exp(above))


def pairs(old: Run, new: Run) -> list[Pair]:
    earlier = {case.key: case for case in old.cases}
    threads = [{case.threads for case in run.cases} for run in (old, new)]
    if len(threads[0]) == len(threads[1]) == 1:  # machines with different cores have different defaults
        earlier = {key._replace(threads=new.cases[0].threads): case for key, case in earlier.items()}
    found = []
    for case in new.cases:
        if before := earlier.get(case.key):
            same_machine = (before.machine.hardware, before.threads) == (case.machine.hardware, case.threads)
            for cell in case.cells:
                if was := before.cell(cell.solver):
                    same_code = old.manifest.solvers[cell.solver] == new.manifest.solvers[cell.solver]
                    found.append(Pair(case, was, cell, same_machine, same_code))
    return found


class Controls:
    """The solvers whose code and libraries did not change. No solver is ever its own control."""

    def __init__(self, every: list[Pair]) -> None:
        self.ratios = {
            pair: pair.ratio.middle
            for pair in every
            if pair.ratio and pair.same_code and pair.old.libraries == pair.new.libraries
        }
        self._by_case = defaultdict(list)
        for pair in self.ratios:
            self._by_case[pair.case.key].append(pair)
        self._moves = defaultdict(list)  # the log of each cell's net ratio, by solver
        for pair in every:
            if net := self.net(pair):
                self._moves[pair.new.solver].append(math.log(net.middle))

    def net(self, pair: Pair) -> Interval | None:
        """A cell's ratio over that of the controls timed with it; None if its time cannot be judged."""
        near = [other for other in self._by_case[pair.case.key] if other is not pair]
        near = near or [other for other in self.ratios if other.new.solver != pair.new.solver]
        if not pair.ratio or not (near or pair.same_machine):
            return None
        drift = statistics.median(self.ratios[other] for other in near) if near else 1.0
        return Interval(*(value / drift for value in pair.ratio))

    def noise(self, pair: Pair, threshold: float) -> float:
        """The factor by which this cell might have moved for no reason."""
        own = self._moves[pair.new.solver]
        if len(own) >= CELLS_FOR_A_TREND and abs(statistics.median(own)) > math.log1p(threshold):
            return 1.0
        if len(own) >= CELLS_FOR_A_TREND and pair in self.ratios:
            return WORST_MOOD
        others = {control.new.solver for control in self.ratios} - {pair.new.solver}
        moves = sorted(abs(move) for solver in others for move in self._moves[solver])
        return math.exp(NOISE_MULTIPLE * moves[9 * (len(moves) - 1) // 10]) if moves else 1.0
