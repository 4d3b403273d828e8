"""Derives a run's cases from its log: times, intervals and places."""

import math
import statistics
from dataclasses import dataclass
from functools import cached_property, cmp_to_key

from ..catalog.solvers import Identity
from ..status import Status
from ..timing import stats
from ..timing.stats import Estimate, Interval
from . import format1
from .log import Log
from .moods import Moods, Series
from .records import End, Facts, Key, Manifest, Outcome, Software

# An added solver was sampled in other moods than the rest. Its ratio to a neighbour is taken over the visits that
# they share, once there are this many.
VISITS_TO_PAIR = 8


@dataclass(frozen=True, eq=False)
class Cell:
    """One variant of a solver in one case."""

    outcome: Outcome
    software: Software
    samples: tuple[float, ...] = ()  # every warm loop's mean
    time: Interval | None = None
    estimate: Estimate | None = None
    series: Series | None = None
    is_disturbed: bool = False  # other programs ran beside every sample
    resident_seconds: float | None = None
    link: float = 0.0  # how far apart the cores were in its better visits

    @property
    def solver(self) -> str:
        return self.outcome.solver

    @property
    def status(self) -> Status:
        return self.outcome.status

    @property
    def digits(self) -> float | None:
        return self.outcome.digits

    @property
    def message(self) -> str:
        warned = f"It warned: {self.outcome.warning}" if self.outcome.warning else ""
        return f"{self.outcome.message} {warned}".strip()

    @property
    def seconds(self) -> float:
        """Infinite for a cell with no time, which so sorts last."""
        return self.time.middle if self.time else math.inf


@dataclass(frozen=True, eq=False)
class Case:
    key: Key
    facts: Facts
    cells: tuple[Cell, ...]
    agreement: dict[tuple[str, str], float]
    noise: float  # the share of its samples that were disturbed
    format: int = 2

    def cell(self, solver: str) -> Cell | None:
        return next((cell for cell in self.cells if cell.solver == solver), None)

    @cached_property
    def correct(self) -> list[Cell]:
        """The ok cells, fastest first."""
        order = cmp_to_key(lambda a, b: -1 if self.factor(a, b) < 1 else 1)  # type: ignore[arg-type]
        return sorted((cell for cell in self.cells if cell.status is Status.OK), key=order)

    @cached_property
    def places(self) -> dict[str, int]:
        """For each ok cell, 1 plus the number that are clearly faster."""
        return {c.solver: 1 + sum(self.is_faster(rival, c) for rival in self.correct) for c in self.correct}

    @property
    def winners(self) -> list[str]:
        return [solver for solver, place in self.places.items() if place == 1]

    def factor(self, cell: Cell, base: Cell) -> float:
        """One time over another. Where one was added on another day, the visits that they share decide."""
        is_apart = cell.series and base.series and cell.series.stage != base.series.stage
        return self.ratio(cell, base).middle if is_apart else cell.seconds / base.seconds

    def ratio(self, cell: Cell, base: Cell) -> Interval:
        """How many times longer one timed cell takes than another."""
        if self.format == 1:
            return format1.ratio(cell.samples, base.samples)
        assert cell.estimate and base.estimate and cell.series and base.series
        if cell.series.stage == base.series.stage:
            return stats.ratio(cell.estimate, base.estimate)
        if len(shared := cell.series.samples.keys() & base.series.samples.keys()) < VISITS_TO_PAIR:
            return stats.ratio(cell.estimate, base.estimate, with_drift=True)
        return stats.ratio(cell.series.within(shared).estimate(), base.series.within(shared).estimate())

    def is_faster(self, cell: Cell, other: Cell) -> bool:
        if self.format == 1:
            return format1.is_faster(cell.samples, other.samples)
        return self.ratio(other, cell).low > 1


@dataclass(frozen=True, eq=False)
class Run:
    manifest: Manifest
    cases: tuple[Case, ...]  # those in which every cell has had its first call
    end: End | None = None  # None if it was interrupted

    @property
    def is_whole(self) -> bool:
        return len(self.cases) == len(self.manifest.cases)

    @property
    def is_finished(self) -> bool:
        return self.is_whole and (self.end is not None or self.manifest.format == 1)

    @cached_property
    def measured(self) -> tuple[Case, ...]:
        """Without the cases whose dataset failed, which say nothing of any solver."""
        return tuple(case for case in self.cases if case.facts.has_data)

    @cached_property
    def hardware(self) -> list[str]:
        return sorted({case.facts.machine.hardware for case in self.cases})

    @cached_property
    def identities(self) -> dict[str, Identity]:
        return self.manifest.solvers

    def family(self, cell: Cell) -> str:
        return self.identities[cell.solver].family

    def twin(self, case: Case, other: "Run | None" = None) -> Case | None:
        """This run's version of another's case. Machines differ in their default threads, so lone counts match."""
        counts = [{key.threads for key in run.manifest.cases} for run in (self, other or self)]
        key = case.key._replace(threads=min(counts[0])) if len(counts[0]) == len(counts[1]) == 1 else case.key
        return next((own for own in self.measured if own.key == key), None)


def run_of(log: Log) -> Run:
    return Run(log.manifest, cases(log), log.end)


def cases(log: Log) -> tuple[Case, ...]:
    moods = Moods(log)
    # A solver whose addition was interrupted must not take the finished cases with it.
    needed = set(log.manifest.stages[0].solvers)
    return tuple(_case(log, number, moods) for number, tallies in enumerate(log.tallies) if needed <= tallies.keys())


def _case(log: Log, number: int, moods: Moods) -> Case:
    key, facts, tallies = log.manifest.cases[number], log.facts[number], log.tallies[number]
    series = moods.series({name: tally.samples for name, tally in tallies.items() if tally.is_timed})
    cells = []
    for name, identity in log.manifest.solvers.items():
        software = log.software.get((identity.family, key.threads), Software(identity.family))
        if own := series.get(name):
            # Its later samples, as a neighbour, serve that ratio alone: a stored run keeps its times.
            own_stage = own.within({visit for visit in own.samples if log.visits[visit].stage == own.stage})
            estimate, samples = own_stage.estimate(), own_stage.samples.values()
            resident = sorted(sample.resident_seconds for sample in samples if sample.resident_seconds)
            cell = Cell(
                tallies[name].outcome,
                software,
                samples=tuple(sample.seconds for sample in samples),
                time=estimate.interval,
                estimate=estimate,
                series=own,
                is_disturbed=all(sample.crowded for sample in samples),
                link=statistics.quantiles([log.visits[visit].link for visit in own_stage.samples] * 2)[0],
                resident_seconds=stats.low_end(resident) if resident else None,
            )
        else:
            unrun = Outcome(name, Status.SKIPPED, "The run was interrupted before it. --resume does the rest.")
            cell = Cell(tallies[name].outcome if name in tallies else unrun, software)
        cells.append(cell)
    calm, every = (sum(len(getattr(own, part)) for own in series.values()) for part in ("calm", "samples"))
    return Case(key, facts, tuple(cells), log.agreement[number], round(1 - calm / every, 3) if every else 0.0)


def of_format_1(old: format1.Case) -> Case:
    cells = []
    for cell in old.cells:
        time = format1.interval(cell.samples) if cell.samples else None
        cells.append(
            Cell(
                cell.outcome,
                Software(cell.solver, None, cell.device, cell.libraries, cell.pools),
                samples=cell.samples,
                time=time,
                estimate=time
                and Estimate(time.middle, math.log(time.middle / time.low), math.log(time.high / time.middle)),
                resident_seconds=statistics.median(cell.resident_samples) if cell.resident_samples else None,
            )
        )
    agreement = {(a, b): digits for a, b, digits in old.agreement}
    return Case(old.key, old.facts, tuple(cells), agreement, old.noise, format=1)
