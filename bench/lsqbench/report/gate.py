"""Decides whether a new run is slower, or less right, than an old one."""

import statistics
from collections import defaultdict
from dataclasses import dataclass
from enum import StrEnum

from ..status import Status
from ..store.cases import Case, Cell, Run
from ..store.records import Software
from ..timing import stats
from ..timing.stats import Interval

DIGITS_LOST = 2.0
# A cell is too blurred to pass when its interval reaches this far past the threshold.
BLURRED = 0.15
# With this many controls in a case, they alone show its drift. With fewer, those of the whole run do.
CONTROLS_IN_A_CASE = 3
# Cores that were this many times further apart than in the old run may have slowed a call by up to this factor,
# if it is long enough to use more than one.
FAR_APART, MOST_FROM_DISTANCE, SHORTEST_THREADED = 1.6, 2.2, 1e-4


class Verdict(StrEnum):
    SAME = ""
    CONTROL = "unchanged"
    FASTER = "faster"
    SLOWER = "slower"
    FEWER_DIGITS = "fewer digits"
    WORSE_STATUS = "worse status"
    SUSPECT = "slower, or noise"
    BLURRED = "too noisy"

    @property
    def is_fault(self) -> bool:
        return self in (Verdict.SLOWER, Verdict.FEWER_DIGITS, Verdict.WORSE_STATUS)


@dataclass(frozen=True, eq=False)
class Pair:
    """One cell in both runs."""

    case: Case
    old: Cell
    new: Cell
    is_control: bool  # its code and its libraries are the same
    is_same_machine: bool  # hardware and threads


@dataclass(frozen=True)
class Change:
    pair: Pair
    ratio: Interval | None  # new time over old, net of the controls' drift
    verdict: Verdict


@dataclass(frozen=True, repr=False)
class Comparison:
    old: Run
    new: Run
    changes: list[Change]
    missing_solvers: list[str]
    missing_cases: list[Case]

    @property
    def faults(self) -> list[Change]:
        return [change for change in self.changes if change.verdict.is_fault]

    @property
    def undecided(self) -> list[str]:
        """The changed solvers with a cell that may be slower, or with half their cells too blurred to tell."""
        verdicts = defaultdict(list)
        for change in self.changes:
            if change.pair.old.time and change.pair.new.time:
                verdicts[change.pair.new.solver].append(change.verdict)
        return [
            solver
            for solver, own in verdicts.items()
            if Verdict.SUSPECT in own or 2 * own.count(Verdict.BLURRED) >= len(own)
        ]

    @property
    def exit_status(self) -> int:
        """0 if the new run passes, 1 if it fails, and 3 if the runs were too disturbed to tell."""
        if self.faults or self.missing_solvers or self.missing_cases or not (self.new.is_finished and self.changes):
            return 1
        return 3 if self.undecided else 0

    @property
    def passed(self) -> bool:
        return not self.exit_status

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        from .comparison import render

        return render(self)


def compare(old: Run, new: Run, threshold: float) -> Comparison:
    changed = _changed_solvers(old, new)
    pairs = [
        Pair(case, was, cell, cell.solver not in changed, _machine(before) == _machine(case))
        for case in new.measured
        if (before := old.twin(case, new))
        for cell in case.cells
        if (was := before.cell(cell.solver))
    ]
    drifts = {
        pair: pair.new.seconds / pair.old.seconds
        for pair in pairs
        if pair.is_control and all(cell.time and not cell.is_disturbed for cell in (pair.old, pair.new))
    }
    by_case = defaultdict(list)
    for pair, drift in drifts.items():
        by_case[pair.case].append(drift)
    overall = [statistics.median(drifts.values())] if drifts else []
    changes = []
    for pair in pairs:
        near = by_case[pair.case]
        ratio = _net_ratio(pair, near if len(near) >= CONTROLS_IN_A_CASE or not pair.is_same_machine else overall)
        changes.append(Change(pair, ratio, _verdict(pair, ratio, threshold)))
    missing = [case for case in old.measured if not new.twin(case, old)]
    return Comparison(old, new, changes, [name for name in old.identities if name not in new.identities], missing)


def _changed_solvers(old: Run, new: Run) -> set[str]:
    def software(run: Run, name: str) -> Software:
        cells = (case.cell(name) for case in run.cases)
        return Software(name, libraries={k: v for cell in cells if cell for k, v in cell.software.libraries.items()})

    def has_changed(name: str) -> bool:
        """One that has stopped loading tells no libraries, and one of them is the likely cause."""
        before, now = software(old, name), software(new, name)
        is_edited = old.identities[name].digest != new.identities[name].digest
        return is_edited or bool(now.changed_since(before)) or bool(before.libraries) != bool(now.libraries)

    return set(filter(has_changed, new.identities.keys() & old.identities.keys()))


def _net_ratio(pair: Pair, drifts: list[float]) -> Interval | None:
    """On another machine, a time means nothing without controls."""
    if not (pair.old.estimate and pair.new.estimate) or not (drifts or pair.is_same_machine):
        return None
    ratio = stats.ratio(pair.new.estimate, pair.old.estimate, with_drift=not drifts)
    return Interval(*(value / statistics.median(drifts or [1]) for value in ratio))


def _verdict(pair: Pair, ratio: Interval | None, threshold: float) -> Verdict:
    old, new = pair.old, pair.new
    if pair.is_control:
        return Verdict.CONTROL
    # A solver near the cap on a call may be skipped in one run and not in the next; its smaller cases decide.
    if old.status.ran and new.status is not Status.SKIPPED and new.status.badness > old.status.badness:
        return Verdict.WORSE_STATUS
    if old.digits is not None and new.digits is not None and old.digits - new.digits > DIGITS_LOST:
        return Verdict.FEWER_DIGITS
    if not (old.time and new.time):
        return Verdict.SAME
    if not ratio or old.is_disturbed or new.is_disturbed:
        return Verdict.BLURRED
    if ratio.middle > 1 + threshold:
        were_apart = 0 < FAR_APART * old.link < new.link and old.seconds > SHORTEST_THREADED
        return (
            Verdict.SLOWER
            if ratio.low > 1 and not (were_apart and ratio.middle < MOST_FROM_DISTANCE)
            else Verdict.SUSPECT
        )
    if ratio.high > 1 + threshold + BLURRED:
        return Verdict.BLURRED
    return Verdict.FASTER if 1 / ratio.middle > 1 + threshold and ratio.high < 1 else Verdict.SAME


def _machine(case: Case) -> tuple[str, int]:
    return case.facts.machine.hardware, case.key.threads
