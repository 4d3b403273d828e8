"""Reads samples at one clock. A host raises and lowers that of its cores by some percent, for minutes at a time."""

from collections import defaultdict
from collections.abc import Iterable

from ..timing.child.clock import SLOW_PULSE
from .log import Log, Place
from .records import Sample

# This quantile of calm pulses stands for the clock, and the clock at a sample comes from so many on either side.
QUANTILE, NEARBY = 0.25, 20
# A pulse that differs from the usual one by more than this factor is of another power setting, and no drift.
MOST_DRIFT = 1.1


def home(log: Log) -> Place:
    """The place of the runner's own host and interpreter, in the latest stage."""
    return log.stage, log.manifest.machine.host, ""


def calm_pulses(log: Log, place: Place, samples: Iterable[Sample]) -> list[float]:
    return [sample.pulse for sample in samples if sample.pulse <= SLOW_PULSE * log.calm_pulse[place]]


def level(pulses: list[float]) -> float:
    return sorted(pulses)[int(QUANTILE * len(pulses))]


def by_place(log: Log) -> dict[Place, list[tuple[int, Sample]]]:
    """The samples in the order in which they were taken, each with the number of its visit."""
    found = defaultdict(list)
    for number, visit in enumerate(log.visits):
        for sample in visit.samples:
            found[log.place(visit, sample)].append((number, sample))
    return found


def factors(log: Log) -> dict[tuple[int, str], float]:
    """By visit and solver, what brings a sample to the machine's usual clock or, failing that, to the run's."""
    found, usual = {}, log.manifest.usual_pulse
    for place, numbered in by_place(log).items():
        samples = [sample for _, sample in numbered]
        own = level(calm_pulses(log, place, samples))
        is_usual = place[1:] == home(log)[1:] and usual / MOST_DRIFT < own < usual * MOST_DRIFT
        for n, (number, sample) in enumerate(numbered if own else ()):
            near = level(calm_pulses(log, place, samples[max(n - NEARBY, 0) : n + NEARBY + 1]) or [own])
            found[number, sample.solver] = 1 + ((usual if is_usual else own) / near - 1) * sample.computing
    return found
