"""Tables of plain text, which the terminal, the page and Markdown each lay out in their own way."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass

from ..store.records import Case, Cell, Run
from ..timing import stats
from . import findings, text
from .ranking import PENALTY, ranking
from .series import Series, label
from .summary import places, seconds, winners

MARKS = {"inaccurate": "~", "wrong": "!"}
KEY = "* first place   ~ inaccurate   ! wrong"
# Statuses as they fit a column of times, and a column of digits.
SHORT = {"mutated_input": "mutated", "out_of_memory": "memory", "unavailable": "absent"}
SHORTEST = {"skipped": "skip", "unavailable": "n/a"}


@dataclass(frozen=True)
class Table:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    notes: Sequence[str] = ()


def marked_digits(cell: Cell, value: float | None) -> str:
    """The mark comes last: in front, !0.3 would read as 10.3."""
    return SHORTEST.get(cell.status, "fail") if value is None else text.digits(value) + MARKS.get(cell.status, " ")


def times(run: Run) -> list[Table]:
    tables = []
    for series in findings.featured(run):
        tables.append(_sweep(series) if len(series.cases) > 1 else _details(series.title, series.cases[0]))
    return tables + _devices(run)


def digits(run: Run) -> list[Table]:
    """Solvers × hard problems, and the same against certified values. Columns are numbered to stay narrow."""
    hard = [case for case in run.cases if case.hard]
    certified = [case for case in hard if any(cell.certified_digits is not None for cell in case.cells)]
    grids = [
        ("Correct digits (~ inaccurate, ! wrong)", hard, "digits"),
        ("Log relative error against NIST's certified values", certified, "certified_digits"),
    ]
    return [_grid(run, title, cases, field) for title, cases, field in grids if len(cases) > 1]


def standings(run: Run) -> Table:
    rows = [
        [
            s.solver,
            f"{text.figure(s.relative_time)}×",
            f"{s.ok}/{len(run.cases)}",
            str(s.wins),
            text.digits(s.worst_digits),
        ]
        for s in ranking(run.cases)
    ]
    note = (
        "Time is the geometric mean, over all cases, of time relative to the best correct solver. "
        f"A cell that is not ok counts as {PENALTY} times the slowest correct one."
    )
    return Table("Ranking across cases", ["solver", "time", "ok", "first", "worst digits"], rows, [note])


def _sweep(series: Series) -> Table:
    first = [winners(case) for case in series.cases]
    rows = [
        [
            solver,
            *(_time(case.cell(solver), solver in names) for case, names in zip(series.cases, first, strict=True)),
        ]
        for solver in (cell.solver for cell in findings.fastest_first(series.cases[-1]))
    ]
    header = [series.axis, *(f"{size:,}" for size in series.sizes)]
    return Table(series.title, header, rows, findings.scaling(series))


def _time(cell: Cell | None, is_first: bool) -> str:
    assert cell
    if not cell.samples:
        return SHORT.get(cell.status, cell.status)
    return ("*" if is_first else MARKS.get(cell.status, "")) + text.seconds(seconds(cell))


def _details(title: str, case: Case) -> Table:
    place = places(case)
    has_certified = any(cell.certified_digits is not None for cell in case.cells)
    rows = [
        [
            cell.solver,
            str(place.get(cell.solver, SHORT.get(cell.status, cell.status))),
            text.seconds(seconds(cell)) if cell.samples else "",
            _margin(cell.samples),
            text.seconds(cell.first_call_seconds),
            text.size(cell.peak_bytes),
            text.digits(cell.digits),
            *[text.digits(cell.certified_digits)] * has_certified,
        ]
        for cell in findings.fastest_first(case)
    ]
    return Table(
        title,
        ["solver", "place", "time", "±", "first call", "memory", "digits"] + ["LRE"] * has_certified,
        rows,
    )


def _margin(samples: Sequence[float]) -> str:
    if len(samples) < 2:
        return ""
    middle, low, high = stats.estimate(samples)
    return f"{max(high - middle, middle - low) / middle:.0%}"


def _devices(run: Run) -> list[Table]:
    cells = [(case, cell) for series in findings.featured(run) for case in series.cases for cell in case.cells]
    rows = [
        [
            f"{cell.solver}, {label(run, case)}",
            text.seconds(seconds(cell)),
            text.seconds(statistics.median(cell.resident_samples)),
            text.size(cell.device_bytes),
        ]
        for case, cell in cells
        if cell.resident_samples
    ]
    cards = ", ".join(sorted({cell.device for _, cell in cells if cell.device}))
    return [Table(f"On {cards}", ["solver", "with copy", "on the card", "card memory"], rows)] if rows else []


def _grid(run: Run, title: str, cases: list[Case], field: str) -> Table:
    rows = [
        [cells[0].solver, *(marked_digits(cell, getattr(cell, field)) for cell in cells)]
        for cells in zip(*(case.cells for case in cases), strict=True)
    ]
    numbers = [f"#{number + 1}" for number in range(len(cases))]
    key = [f"{number} {label(run, case)}" for number, case in zip(numbers, cases, strict=True)]
    return Table(title, ["problem", *numbers], rows, key)
