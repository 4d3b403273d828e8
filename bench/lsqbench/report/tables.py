"""Tables of plain text, which the terminal, the page and Markdown each lay out in their own way."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from ..status import Status
from ..store.cases import Case, Cell, Run
from . import findings, ranking, text
from .series import Series, by_size, label, main_case

MARKS = {Status.INACCURATE: "~", Status.WRONG: "!"}
KEYS = {"*": "first place", "~": "inaccurate", "!": "wrong", "?": "disturbed"}
# Statuses as they fit a column of times.
SHORT = {
    Status.MUTATED_INPUT: "mutated",
    Status.OUT_OF_MEMORY: "memory",
    Status.UNAVAILABLE: "absent",
    Status.UNSUPPORTED: "n/a",
}


@dataclass(frozen=True)
class Table:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    notes: Sequence[str] = ()
    words: Sequence[int] = (0,)  # the columns that hold words, and so are set to the left


def main(run: Run) -> list[Table]:
    """What a reader needs beside the answer: the times or the digits, and a line for each solver."""
    every = by_size(run)
    if not every:
        return []
    if len(run.measured) == 1:
        return [details(run, run.measured[0])]
    if every[0].is_sweep and (len(every) == 1 or not every[0].cases[0].facts.hard):
        first = [sweep(run, every[0]), *on_devices(run, every[0].cases)]
    elif all(case.facts.hard for case in run.measured):
        first = grids(run, run.measured)
    else:
        first = [winners(run)]
    return [*first, standings(run)]


def sweep(run: Run, series: Series) -> Table:
    rows = []
    for family in ranking.families(run):
        cells = [ranking.best_variant(run, case, family) for case in series.cases]
        if any(cell.status.ran or cell.status is Status.SKIPPED for cell in cells):
            rows.append([family, *(_time(case, cell) for case, cell in zip(series.cases, cells, strict=True))])
    header = [series.axis, *(f"{size:,}" for size in series.sizes)]
    return Table(f"Time a call: {series.title}{_key(rows)}", header, rows)


def details(run: Run, case: Case) -> Table:
    """Every variant that ran in one case. Columns with nothing in them are left out."""
    base = ranking.reference(run, case)
    cells = [cell for cell in ranking.fastest_first(case) if cell.status is not Status.UNSUPPORTED]
    columns: dict[str, Callable[[Cell], str]] = {
        "solver": lambda cell: cell.solver,
        "time": lambda cell: _time(case, cell),
        "±": _margin,
        _ratio_title(run): lambda cell: text.versus(case.factor(cell, base)) if base and cell.time else "",
        "digits": lambda cell: text.digits(cell.digits),
        "LRE": lambda cell: text.digits(cell.outcome.certified_digits),
        "memory": lambda cell: text.size(cell.outcome.peak_bytes),
        "on the card": lambda cell: text.seconds(cell.resident_seconds),
        "X": lambda cell: ("dense" if cell.outcome.made_dense else "sparse") if case.key.sparse and cell.time else "",
    }
    columns = {title: entry for title, entry in columns.items() if any(map(entry, cells))}
    rows = [[entry(cell) for entry in columns.values()] for cell in cells]
    unable = dict.fromkeys(run.family(cell) for cell in case.cells if cell.status is Status.UNSUPPORTED)
    notes = [f"Cannot take this problem: {', '.join(unable)}."] if unable else []
    return Table(f"{label(run, case)}{_key(rows)}", list(columns) or ["solver"], rows, notes)


def winners(run: Run) -> Table:
    """For cases of different kinds, each of which has an answer of its own."""
    rows = []
    for case in run.measured:
        others = [cell for cell in case.correct if not findings.is_ours(run, cell)]
        rows.append([label(run, case), *_named_time(case.correct)])
        if others and others[0] is not case.correct[0]:
            rows.append(["", *_named_time(others)])
    title = "The fastest correct solver"
    title += " and, below ours, the fastest of the others" if len(rows) > len(run.measured) else ""
    return Table(title, ["case", "solver", "time"], rows, words=(0, 1))


def standings(run: Run) -> Table:
    rows = []
    for standing in (standing for standing in ranking.standings(run) if standing.ran):
        where = Counter(case.key.dataset for case, _ in standing.faults)
        remarks = [", ".join(name if count == 1 else f"{name} ({count})" for name, count in where.items())]
        if standing.default_ok is not None:
            remarks.append(f"default ok in {standing.default_ok}")
        rows.append(
            [
                standing.family,
                text.versus(standing.typical) if standing.typical else "",
                f"{standing.ok}/{standing.ran}",
                text.digits(standing.worst_digits),
                "; ".join(filter(None, remarks)),
            ]
        )
    header = [f"over {len(run.measured)} cases", _ratio_title(run), "ok", "min digits", "wrong or failed on"]
    columns = 5 if any(row[-1] for row in rows) else 4
    based, baseline = sum(bool(ranking.reference(run, case)) for case in run.measured), run.manifest.settings.baseline
    notes = [f"Ratios are over the {text.count(based, 'case')} in which {baseline} has a time."]
    is_partial = baseline and based < len(run.measured)
    return Table("", header[:columns], [row[:columns] for row in rows], notes if is_partial else (), (0, 4))


def grids(run: Run, cases: Sequence[Case]) -> list[Table]:
    """Solvers × cases, and the same against certified values. Columns are numbered to stay narrow."""
    found = [_grid(run, "Correct digits", cases, lambda cell: cell.digits)]
    if certified := [case for case in cases if any(c.outcome.certified_digits is not None for c in case.cells)]:
        title = "Log relative error against NIST's certified values"
        found.append(_grid(run, title, certified, lambda cell: cell.outcome.certified_digits))
    return found


def on_devices(run: Run, cases: Sequence[Case]) -> list[Table]:
    cells = [(case, cell) for case in cases[-1:] for cell in case.cells if cell.resident_seconds]
    rows = [
        [
            cell.solver,
            text.seconds(cell.seconds),
            text.seconds(cell.resident_seconds),
            text.size(cell.outcome.device_bytes),
        ]
        for _, cell in cells
    ]
    if not cells:
        return []
    title = f"{label(run, cases[-1])}, on {cells[0][1].software.device}"
    return [Table(title, ["solver", "with copy", "on the card", "card memory"], rows)]


def side_by_side(runs: Mapping[str, Run]) -> Table:
    """The main one of the cases that most of the runs share, as each timed it."""
    last = [*runs.values()][-1]
    sharers = {case: sum(bool(run.twin(case, last)) for run in runs.values()) for case in last.measured}
    case = main_case(replace(last, cases=tuple(case for case in sharers if sharers[case] == max(sharers.values()))))
    twins = [run.twin(case, last) if case else None for run in runs.values()]
    lacking = [name for name, twin in zip(runs, twins, strict=True) if not twin]
    notes = [f"Not in {text.listed(lacking)}: the runs have no case in common."] if lacking else []
    solvers = dict.fromkeys(cell.solver for twin in twins[::-1] if twin for cell in ranking.fastest_first(twin))
    rows = [
        [solver, *(_time(twin, cell) if twin and (cell := twin.cell(solver)) else "" for twin in twins)]
        for solver in solvers
    ]
    return Table(f"Time a call: {label(last, case) if case else ''}{_key(rows)}", ["solver", *runs], rows, notes)


def marked_digits(cell: Cell, value: float | None) -> str:
    """The mark comes last: in front, !0.3 would read as 10.3."""
    if value is None:
        return "fail" if cell.status.ran else "skip" if cell.status is Status.SKIPPED else "n/a"
    return text.digits(value) + MARKS.get(cell.status, " ")


def _grid(run: Run, title: str, cases: Sequence[Case], value: Callable[[Cell], float | None]) -> Table:
    rows = []
    for family in ranking.families(run):
        cells = [ranking.best_variant(run, case, family) for case in cases]
        if any(cell.status.ran for cell in cells):
            rows.append([family, *(marked_digits(cell, value(cell)) for cell in cells)])
    numbers = [f"#{number + 1}" for number in range(len(cases))]
    key = [f"{number} {label(run, case)}" for number, case in zip(numbers, cases, strict=True)]
    return Table(f"{title}{_key(rows)}", ["problem", *numbers], rows, key)


def _time(case: Case, cell: Cell) -> str:
    if not cell.time:
        return f"{SHORT.get(cell.status, cell.status)} "
    is_first = case.places.get(cell.solver) == 1 and len(case.cells) > 1
    return text.seconds(cell.seconds) + MARKS.get(cell.status, "?" if cell.is_disturbed else "*" if is_first else " ")


def _named_time(cells: Sequence[Cell]) -> list[str]:
    return [cells[0].solver, text.seconds(cells[0].seconds)] if cells else ["none", ""]


def _margin(cell: Cell) -> str:
    if not cell.time:
        return ""
    middle, low, high = cell.time
    return f"{max(high - middle, middle - low) / middle:.0%}"


def _ratio_title(run: Run) -> str:
    return f"vs {run.manifest.settings.baseline or 'best'}"


def _key(rows: Sequence[Sequence[str]]) -> str:
    """Explains the marks that the rows use."""
    used = {entry[-1:] for row in rows for entry in row[1:]}
    keys = ", ".join(f"{mark} {meaning}" for mark, meaning in KEYS.items() if mark in used)
    return f"  ({keys})" if keys else ""
