"""The tidy tables: a row a cell, and a row a pair of solvers."""

import csv
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..store.cases import Case, Cell, Run

PLAIN = ("dataset", "knobs", "rows", "features", "dtype", "threads")
WIDER = ("alpha", "weighted", "targets", "nonzeros", "intercept")
COLUMNS = (
    *PLAIN, "solver", "status", "seconds", "seconds_low", "seconds_high", "samples", "first_call_seconds",
    "peak_bytes", "digits", "place", "message", "certified_digits", "attainable", "condition", "rank",
    "resampled", "resident_seconds", "device_bytes", "device", "machine", "noise", *WIDER, "load_seconds",
    "made_dense", "disturbed",
)  # fmt: skip
AGREEMENT_COLUMNS = (*PLAIN, "solver", "other", "digits", *WIDER)


def rows(run: Run) -> list[dict[str, Any]]:
    return [_of_case(case) | _of_cell(case, cell) for case in run.cases for cell in case.cells]


def agreement_rows(run: Run) -> list[dict[str, Any]]:
    return [
        _of_case(case) | {"solver": solver, "other": other, "digits": digits}
        for case in run.cases
        for (solver, other), digits in case.agreement.items()
    ]


def write(run: Run, folder: Path) -> None:
    _write_csv(folder / "summary.csv", COLUMNS, rows(run))
    _write_csv(folder / "agreement.csv", AGREEMENT_COLUMNS, agreement_rows(run))


def _of_case(case: Case) -> dict[str, Any]:
    facts = case.facts
    return case.key._asdict() | {
        "rows": facts.rows,
        "nonzeros": facts.nonzeros,
        "attainable": facts.attainable,
        "condition": facts.condition,
        "rank": facts.rank,
        "resampled": facts.resampled,
        "machine": f"{facts.machine.hardware}, host {facts.machine.host}",
        "noise": case.noise,
    }


def _of_cell(case: Case, cell: Cell) -> dict[str, Any]:
    seconds, low, high = cell.time or (None, None, None)
    return {
        "solver": cell.solver,
        "status": cell.status.value,
        "seconds": seconds,
        "seconds_low": low,
        "seconds_high": high,
        "samples": len(cell.samples),
        "first_call_seconds": cell.outcome.first_call_seconds,
        "peak_bytes": cell.outcome.peak_bytes,
        "digits": cell.digits,
        "place": case.places.get(cell.solver),
        "message": cell.message,
        "certified_digits": cell.outcome.certified_digits,
        "resident_seconds": cell.resident_seconds,
        "device_bytes": cell.outcome.device_bytes,
        "device": cell.software.device,
        "load_seconds": cell.software.load_seconds,
        "made_dense": cell.outcome.made_dense,
        "disturbed": cell.is_disturbed,
    }


def _write_csv(path: Path, columns: Sequence[str], table: list[dict[str, Any]]) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(columns)
        writer.writerows([_inert(row[name]) for name in columns] for row in table)


def _inert(value: Any) -> Any:
    """A spreadsheet would run text that starts like a formula."""
    return f"'{value}" if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")) else value
