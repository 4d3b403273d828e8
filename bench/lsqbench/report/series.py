"""Groups a run's cases into series that differ in one thing: rows, features or threads."""

from collections import defaultdict
from dataclasses import dataclass

from ..store.cases import Case, Run
from . import text


@dataclass(frozen=True)
class Series:
    axis: str
    cases: tuple[Case, ...]
    title: str

    @property
    def sizes(self) -> list[int]:
        return [size(case, self.axis) for case in self.cases]

    @property
    def is_sweep(self) -> bool:
        return len(self.cases) > 1


def size(case: Case, axis: str) -> int:
    return case.facts.rows if axis == "rows" else int(getattr(case.key, axis))


def main_case(run: Run) -> Case | None:
    """The largest case in which rivals ran, on easy data if there is any. The answer is taken from it."""

    def weight(case: Case) -> tuple[float, ...]:
        timed = {run.family(cell) for cell in case.cells if cell.time}
        entries = case.facts.nonzeros or case.facts.rows * case.key.features
        return (
            min(len(timed), 2),
            not case.facts.hard,
            entries,
            not case.facts.resampled,
            case.key.features,
            case.key.threads,
        )

    return max(run.measured, key=weight, default=None)


def by_size(run: Run) -> list[Series]:
    """Every case, in a sweep over rows or features if it is part of one, else alone. The main case's comes first."""
    sweeps = [series for series in along(run, "rows") if series.is_sweep]
    covered = {case.key for series in sweeps for case in series.cases}
    for series in along(run, "features"):
        keys = {case.key for case in series.cases}
        if len(keys) > (2 if keys <= covered else 1):
            sweeps.append(series)
    covered = {case.key for series in sweeps for case in series.cases}
    alone = [Series("rows", (case,), label(run, case)) for case in run.measured if case.key not in covered]
    main = main_case(run)
    return sorted(sweeps + alone, key=lambda series: main not in series.cases)


def along(run: Run, axis: str) -> list[Series]:
    """Different hardware never shares a series."""
    groups = defaultdict(list)
    for case in run.measured:
        groups[case.key._replace(**{axis: 0}), case.facts.machine.hardware].append(case)  # type: ignore[arg-type]
    ordered = [sorted(cases, key=lambda case: size(case, axis)) for cases in groups.values()]
    return [Series(axis, tuple(cases), label(run, cases[-1], axis)) for cases in ordered]


def label(run: Run, case: Case, without: str = "") -> str:
    """Names a case by all that sets it apart within its run."""
    sizes = {"rows": text.count(case.key.features, "feature"), "features": text.count(case.facts.rows, "row")}
    name = f"{text.dataset(case)} (resampled)" if case.facts.resampled else text.dataset(case)
    parts = [name, sizes.get(without, text.shape(case)), *text.traits(case)]
    if without != "threads" and any(key.threads != case.key.threads for key in run.manifest.cases):
        parts.append(text.count(case.key.threads, "thread"))
    if len(run.hardware) > 1:
        parts.append(f"on {case.facts.machine.hardware}")
    return ", ".join(parts)
