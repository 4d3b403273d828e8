"""The tidy tables: a row a cell, and a row a pair of solvers."""

import csv
import statistics
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ..store.records import Case, Cell, Key, Run
from ..timing import stats

COLUMNS = (
    *Key._fields, "solver", "status", "seconds", "seconds_low", "seconds_high", "samples", "first_call_seconds",
    "peak_bytes", "digits", "place", "message", "certified_digits", "attainable", "condition", "rank",
    "resampled", "resident_seconds", "device_bytes", "device", "machine", "noise",
)  # fmt: skip
AGREEMENT_COLUMNS = (*Key._fields, "solver", "other", "digits")


def seconds(cell: Cell) -> float:
    return statistics.median(cell.samples)


def correct(case: Case) -> list[Cell]:
    """The ok cells, fastest first."""
    return sorted((cell for cell in case.cells if cell.status == "ok"), key=seconds)


def places(case: Case) -> dict[str, int]:
    """The place of each ok solver, fastest first."""
    cells = correct(case)
    return {c.solver: stats.place(c.samples, (rival.samples for rival in cells if rival is not c)) for c in cells}


def winners(case: Case) -> list[str]:
    return [solver for solver, place in places(case).items() if place == 1]


def rows(run: Run) -> list[dict[str, Any]]:
    table = []
    for case in run.cases:
        place = places(case)
        for cell in case.cells:
            time = stats.estimate(cell.samples) if cell.samples else (None, None, None)
            derived = dict(zip(("seconds", "seconds_low", "seconds_high"), time, strict=True)) | {
                "samples": len(cell.samples),
                "place": place.get(cell.solver),
                "resident_seconds": statistics.median(cell.resident_samples) if cell.resident_samples else None,
                "machine": f"{case.machine.hardware}, host {case.machine.host}",
            }
            table.append(
                {
                    name: derived[name] if name in derived else getattr(cell if hasattr(cell, name) else case, name)
                    for name in COLUMNS
                }
            )
    return table


def agreement_rows(run: Run) -> list[dict[str, Any]]:
    pairs = ((*case.key, *pair) for case in run.cases for pair in case.agreement)
    return [dict(zip(AGREEMENT_COLUMNS, pair, strict=True)) for pair in pairs]


def write(run: Run, folder: Path) -> None:
    _write_csv(folder / "summary.csv", COLUMNS, rows(run))
    _write_csv(folder / "agreement.csv", AGREEMENT_COLUMNS, agreement_rows(run))


def _write_csv(path: Path, columns: Iterable[str], table: list[dict[str, Any]]) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(columns)
        writer.writerows(map(_inert, row.values()) for row in table)


def _inert(value: Any) -> Any:
    """A spreadsheet would run text that starts like a formula."""
    return f"'{value}" if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")) else value
