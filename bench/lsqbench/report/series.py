"""Groups a run's cases into series that differ in one thing: rows, features or threads."""

from collections import defaultdict
from dataclasses import dataclass

from ..store.records import Case, Run
from . import text


@dataclass(frozen=True)
class Series:
    axis: str
    cases: tuple[Case, ...]
    title: str

    @property
    def sizes(self) -> list[int]:
        return [getattr(case, self.axis) for case in self.cases]

    @property
    def hard(self) -> bool:
        return self.cases[0].hard


def by_size(run: Run) -> list[Series]:
    """Every case, in a sweep over rows or features if it is part of one, else alone."""
    sweeps = [series for series in along(run, "rows") if len(series.cases) > 1]
    covered = {case.key for series in sweeps for case in series.cases}
    for series in along(run, "features"):
        keys = {case.key for case in series.cases}
        if len(keys) > (2 if keys <= covered else 1):
            sweeps.append(series)
    covered = {case.key for series in sweeps for case in series.cases}
    return sweeps + [Series("rows", (case,), label(run, case)) for case in run.cases if case.key not in covered]


def along(run: Run, axis: str) -> list[Series]:
    """Different hardware never shares a series."""
    groups = defaultdict(list)
    for case in sorted(run.cases, key=lambda case: run.manifest.cases.index(case.key)):
        groups[case.key._replace(**{axis: 0}), case.machine.hardware].append(case)  # type: ignore[arg-type]
    ordered = [sorted(cases, key=lambda case: getattr(case, axis)) for cases in groups.values()]
    return [Series(axis, tuple(cases), label(run, cases[-1], axis)) for cases in ordered]


def label(run: Run, case: Case, without: str = "") -> str:
    """Names a case by all that sets it apart within its run."""
    size = {"rows": text.count(case.features, "feature"), "features": text.count(case.rows, "row")}
    parts = [text.dataset(case) + " (resampled)" * case.resampled, size.get(without, text.shape(case))]
    if without != "threads" and any(key.threads != case.threads for key in run.manifest.cases):
        parts.append(text.count(case.threads, "thread"))
    if any(other.machine.hardware != case.machine.hardware for other in run.cases):
        parts.append(f"on {case.machine.hardware}")
    return ", ".join(parts)


def hardest(cases: tuple[Case, ...] | list[Case]) -> Case:
    """The case on which the solvers' digits differ most."""

    def gap(case: Case) -> float:
        digits = [cell.digits for cell in case.cells if cell.digits is not None]
        return max(digits, default=0) - min(digits, default=0)

    return max(cases, key=gap)
