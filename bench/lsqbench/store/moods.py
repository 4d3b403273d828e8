"""Tells a cell's calm samples from those that the machine disturbed, and draws its time from them."""

import math
import statistics
from collections.abc import Mapping, Set
from dataclasses import dataclass, replace
from itertools import groupby

from msgspec import structs

from ..timing import stats
from ..timing.stats import Estimate, Loop
from . import clocks
from .log import Log
from .records import Sample

# A busy neighbour on the same physical core slows a solver by up to this factor. With no calm sample, the truth may
# lie that far below.
SLOW_MOOD = 1.7
# The run's cells show by how much a loop is apt to exceed its cell's time: those whose calls are within this factor as
# long, since longer calls use more memory and more threads, and scatter more.
ALIKE = 10
# An interval allows for so many times their median, and at least for this share; where they show nothing, for this.
SCATTERS, LEAST_SCATTER, UNKNOWN_SCATTER = 1.5, 0.08, 0.2
# With fewer loops, a cell's own scatter says nothing of its solver.
ENOUGH_LOOPS = 8
# However few of a cell's samples were calm, its time rests on this share of them, the quickest.
LEAST_SHARE = 0.15
# A neighbour's short bursts fall between the pulses of a call this long, and in proportion for a shorter one.
HIDES_BURSTS = 0.001
# The jitter that such bursts give a steady solver, where nearly every sample is disturbed.
BURSTS_JITTER = 0.4


@dataclass(frozen=True)
class Series:
    """A cell's samples, by the number of their visit."""

    samples: dict[int, Sample]
    calm: Set[int]
    stage: int  # in which it began
    scatter: float
    slow_share: float  # of the run's samples
    is_uneven: bool = False

    def within(self, visits: Set[int]) -> "Series":
        return replace(self, samples={v: s for v, s in self.samples.items() if v in visits}, calm=self.calm & visits)

    @property
    def loops(self) -> list[Loop]:
        """The calm ones; failing that, those that no other program held up; failing that, all."""
        visits = self.calm or {v for v, sample in self.samples.items() if not sample.crowded} or self.samples
        return [Loop(sample.seconds, sample.calls) for v, sample in self.samples.items() if v in visits]

    def estimate(self) -> Estimate:
        if self.is_uneven:
            times = [loop.seconds for loop in stats.evened(self.loops)]
        else:
            # Disturbance only adds time. So the signs say how many samples were calm, and the times say which.
            count = max(len(self.calm), math.ceil(LEAST_SHARE * len(self.samples)))
            times = sorted(sample.seconds for sample in self.samples.values())[:count]
        estimate = stats.estimate(times, self.scatter)
        bursts = self._from_bursts(estimate.seconds)
        below, above = math.hypot(estimate.below, max(bursts, self._from_no_calm())), math.hypot(estimate.above, bursts)
        return Estimate(estimate.seconds, below, above)

    def _from_bursts(self, seconds: float) -> float:
        """The error, as a logarithm, that a neighbour's bursts between two pulses may leave."""
        unseen = self.slow_share * min(seconds / HIDES_BURSTS, 1)
        return math.log(SLOW_MOOD) * unseen * math.sqrt(2 / (len(self.samples) + 1))

    def _from_no_calm(self) -> float:
        """Likewise, should no sample have been calm. Each one that seemed so halves the doubt."""
        is_blind = not self.calm and len(self.samples) < ENOUGH_LOOPS
        return math.log(SLOW_MOOD) * (1 if is_blind else self.slow_share * 0.5 ** len(self.calm))


class Moods:
    """What a whole run shows of its machines: the pulse of each when calm, and how far loops scatter."""

    def __init__(self, log: Log) -> None:
        self._log = log
        is_slow = [log.has_slow_pulse(visit, sample) for visit in log.visits for sample in visit.samples]
        self._slow_share = statistics.fmean(is_slow or [0])
        self._scatters = []
        for tally in (tally for tallies in log.tallies for tally in tallies.values()):
            times = sorted(s.seconds for visit, s in _warm(tally.samples).items() if log.is_calm(log.visits[visit], s))
            if len(times) > 1:
                self._scatters.append((times[0], math.log(statistics.geometric_mean(times[1:]) / stats.low_end(times))))
        self._factors = clocks.factors(log)
        self._known_scatters: dict[float, float] = {}

    def series(self, cells: Mapping[str, dict[int, Sample]]) -> dict[str, Series]:
        """For one case's cells. A cell's steadiest neighbour shows how much of its jitter is the machine's."""
        found = {}
        for name, every in cells.items():
            samples: dict[int, Sample] = {}
            for _, visits in groupby(every, lambda visit: self._log.visits[visit].stage):
                counted = _long_enough(_warm({visit: every[visit] for visit in visits}))
                samples |= {visit: self._at_one_clock(visit, sample) for visit, sample in counted.items()}
            calm = {visit for visit, sample in samples.items() if self._log.is_calm(self._log.visits[visit], sample)}
            best = min(sample.seconds for sample in samples.values())
            found[name] = Series(
                samples, calm, self._log.visits[min(every)].stage, self._scatter(best), self._slow_share
            )
        jitters = {name: stats.jitter(loops) for name, series in found.items() if len(loops := series.loops) > 1}
        for name, jitter in jitters.items():
            steadiest = min((each for other, each in jitters.items() if other != name), default=0)
            allowed = steadiest + stats.UNEVEN + BURSTS_JITTER * self._slow_share
            is_uneven = len(found[name].calm) >= ENOUGH_LOOPS and jitter > allowed
            found[name] = replace(found[name], is_uneven=is_uneven)
        return found

    def _scatter(self, seconds: float) -> float:
        seconds = float(f"{seconds:.0e}")  # so that a large run needs only a few of these
        if seconds not in self._known_scatters:
            alike = [scatter for time, scatter in self._scatters if seconds / ALIKE < time < seconds * ALIKE]
            found = max(SCATTERS * statistics.median(alike), LEAST_SCATTER) if alike else UNKNOWN_SCATTER
            self._known_scatters[seconds] = found
        return self._known_scatters[seconds]

    def _at_one_clock(self, visit: int, sample: Sample) -> Sample:
        return structs.replace(sample, seconds=sample.seconds * self._factors.get((visit, sample.solver), 1))


def _warm(samples: dict[int, Sample]) -> dict[int, Sample]:
    """A first call may have compiled or imported. It counts where it is all there is, or where it clearly did not."""
    warm = [sample for sample in samples.values() if not sample.cold]
    slowest = max((sample.seconds for sample in warm), default=math.inf)
    has_loops = any(sample.calls > 1 for sample in warm)
    return {v: s for v, s in samples.items() if not s.cold or (s.seconds <= slowest and not has_loops)}


def _long_enough(samples: dict[int, Sample]) -> dict[int, Sample]:
    """An early loop that was sized by a slow call is short, and may have met none of an uneven solver's slow calls."""
    usual = statistics.median_low(sample.calls for sample in samples.values())
    return {visit: sample for visit, sample in samples.items() if 2 * sample.calls >= usual}
