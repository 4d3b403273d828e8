"""The visits of a run, with a running tally for each cell, so that nothing has to go through them again."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from msgspec.structs import replace

from .records import End, Facts, Manifest, Outcome, Sample, Software, Visit


@dataclass
class Tally:
    outcome: Outcome
    samples: dict[int, Sample] = field(default_factory=dict)  # by the number of their visit
    best: float = math.inf  # the lowest sample
    latest: float = math.inf
    quiet: int = 0  # the samples that were not crowded
    # The warm samples of the stage, in which a crowded one counts half. The schedule goes by this.
    progress: dict[int, float] = field(default_factory=lambda: defaultdict(float))

    @property
    def is_timed(self) -> bool:
        return self.outcome.is_timed

    def add(self, number: int, sample: Sample, stage: int) -> None:
        self.samples[number] = sample
        self.best, self.latest = min(self.best, sample.seconds), sample.seconds
        self.quiet += not sample.crowded
        if not sample.cold or len(self.samples) > 1:
            self.progress[stage] += 0.5 if sample.crowded else 1


class Log:
    def __init__(self, manifest: Manifest, entries: Iterable[Visit | End] = ()) -> None:
        self.manifest = manifest
        self.visits: list[Visit] = []
        self.end: End | None = None  # of the latest stage
        self.elapsed = self.first_pass_seconds = 0.0  # of the latest stage
        self.facts: dict[int, Facts] = {}
        self.tallies: list[dict[str, Tally]] = [{} for _ in manifest.cases]
        self.software: dict[tuple[str, int], Software] = {}  # by solver and thread count
        self.agreement: list[dict[tuple[str, str], float]] = [{} for _ in manifest.cases]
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
            name = self.manifest.solvers[outcome.solver].name
            tallies.setdefault(name, Tally(outcome)).outcome = outcome
        for sample in entry.samples:
            tallies[sample.solver].add(len(self.visits), sample, entry.stage)
        if any(outcome.is_timed and not tallies[outcome.solver].samples for outcome in entry.outcomes):
            raise LookupError(entry.case)
        for software in entry.software:
            key = software.family, self.manifest.cases[entry.case].threads
            first = self.software.get(key, software)
            self.software[key] = replace(first, libraries=software.libraries | first.libraries)
        self.agreement[entry.case] |= {(a, b): digits for a, b, digits in entry.agreement}
        self.visits.append(entry)

    def _without_neighbours_news(self, visit: Visit) -> Visit:
        """A stored solver keeps its result. As a neighbour it gives only samples, and only while it is as it was."""
        own, solvers = set(self.manifest.stages[visit.stage].solvers), self.manifest.solvers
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
