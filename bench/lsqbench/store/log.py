"""The visits of a run, with a running tally for each cell, so that nothing has to go through them again."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from msgspec.structs import replace

from ..timing.child.clock import SLOW_PULSE
from ..timing.crowd import HELD_UP
from .records import End, Facts, Manifest, Outcome, Sample, Software, Visit

# A longer loop spans many moods, and the pulse at its ends says little of it.
LONGEST_FOR_A_PULSE = 0.1
# The schedule counts a disturbed sample as this share of a calm one, so its cell is soon tried again.
DISTURBED_WORTH = 0.25

Place = tuple[int, str, str]


@dataclass
class Tally:
    outcome: Outcome
    samples: dict[int, Sample] = field(default_factory=dict)  # by the number of their visit
    best: float = math.inf  # the lowest sample
    latest: float = math.inf
    quiet: int = 0  # the samples that were not crowded
    # The worth of each stage's warm samples, which the schedule goes by.
    progress: dict[int, float] = field(default_factory=lambda: defaultdict(float))

    @property
    def is_timed(self) -> bool:
        return self.outcome.is_timed

    def add(self, number: int, sample: Sample, stage: int, is_calm: bool) -> None:
        self.samples[number] = sample
        self.best, self.latest = min(self.best, sample.seconds), sample.seconds
        self.quiet += not sample.crowded
        if not sample.cold or len(self.samples) > 1:
            self.progress[stage] += 1 if is_calm else DISTURBED_WORTH


class Log:
    def __init__(self, manifest: Manifest, entries: Iterable[Visit | End] = ()) -> None:
        self.manifest, self._solvers = manifest, manifest.solvers
        self.visits: list[Visit] = []
        self.end: End | None = None  # of the latest stage
        self.elapsed = self.first_pass_seconds = 0.0  # of the latest stage
        self.facts: dict[int, Facts] = {}
        self.tallies: list[dict[str, Tally]] = [{} for _ in manifest.cases]
        self.software: dict[tuple[str, int], Software] = {}  # by solver and thread count
        self.agreement: list[dict[tuple[str, str], float]] = [{} for _ in manifest.cases]
        self.calm_pulse: dict[Place, float] = {}  # the lowest so far
        self.calm = self.disturbed = 0  # samples of the latest stage, as they seemed when they came
        self.lost: set[str] = set()  # solvers of earlier stages that failed or had changed, when run as neighbours
        for entry in entries:
            self.add(entry)

    @property
    def stage(self) -> int:
        return len(self.manifest.stages) - 1

    def add(self, entry: Visit | End) -> None:
        """Raises LookupError for an entry of another run."""
        if entry.stage == self.stage:
            self.elapsed = entry.at
            self.end = entry if isinstance(entry, End) else None
            if isinstance(entry, Visit) and not entry.round:
                self.first_pass_seconds = entry.at
        if isinstance(entry, End):
            return
        tallies = self.tallies[entry.case]
        entry = self._without_neighbours_news(entry) if entry.stage else entry
        if entry.facts:
            self.facts[entry.case] = entry.facts
        if entry.case not in self.facts:
            raise LookupError(entry.case)
        for outcome in entry.outcomes:
            name = self._solvers[outcome.solver].name
            tallies.setdefault(name, Tally(outcome)).outcome = outcome
        for sample in entry.samples:
            place = self.place(entry, sample)
            self.calm_pulse[place] = min(self.calm_pulse.get(place, math.inf), sample.pulse)
            tallies[sample.solver].add(len(self.visits), sample, entry.stage, is_calm := self.is_calm(entry, sample))
            if entry.stage == self.stage:
                self.calm, self.disturbed = self.calm + is_calm, self.disturbed + (not is_calm)
        if any(outcome.is_timed and not tallies[outcome.solver].samples for outcome in entry.outcomes):
            raise LookupError(entry.case)
        for software in entry.software:
            key = software.family, self.manifest.cases[entry.case].threads
            first = self.software.get(key, software)
            self.software[key] = replace(first, libraries=software.libraries | first.libraries)
        self.agreement[entry.case] |= {(a, b): digits for a, b, digits in entry.agreement}
        self.visits.append(entry)

    def place(self, visit: Visit, sample: Sample) -> Place:
        """Pulses compare only on one day, host and interpreter."""
        return visit.stage, self.facts[visit.case].machine.host, self._solvers[sample.solver].environment

    def has_slow_pulse(self, visit: Visit, sample: Sample) -> bool:
        return sample.pulse > SLOW_PULSE * self.calm_pulse[self.place(visit, sample)]

    def is_calm(self, visit: Visit, sample: Sample) -> bool:
        is_slow = self.has_slow_pulse(visit, sample) and sample.seconds * sample.calls < LONGEST_FOR_A_PULSE
        return sample.waited <= HELD_UP and not is_slow

    def _without_neighbours_news(self, visit: Visit) -> Visit:
        """A stored solver keeps its result. As a neighbour it gives only samples, and only while it is as it was."""
        own, solvers = set(self.manifest.stages[visit.stage].solvers), self._solvers
        threads, tallies = self.manifest.cases[visit.case].threads, self.tallies[visit.case]
        for software in visit.software:
            if software.changed_since(self.software.get((software.family, threads), software)):
                self.lost |= {name for name in solvers if solvers[name].family == software.family} - own
        for outcome in visit.outcomes:
            if outcome.solver not in own and outcome.status is not tallies[outcome.solver].outcome.status:
                self.lost.add(outcome.solver)
        return replace(
            visit,
            samples=tuple(sample for sample in visit.samples if sample.solver not in self.lost),
            outcomes=tuple(outcome for outcome in visit.outcomes if outcome.solver in own),
            agreement=tuple(pair for pair in visit.agreement if own & {*pair} and not self.lost & {*pair}),
        )
