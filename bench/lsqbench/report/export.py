"""A run in the formats of other tools."""

import json
import re
import statistics
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import printable
from ..store.cases import Case, Cell, Run
from . import findings, tables, text
from .tables import Table


def write(run: Run, folder: Path, picture_format: str) -> list[Path]:
    from . import plots

    folder.mkdir(parents=True, exist_ok=True)
    texts = {
        "pytest-benchmark.json": json.dumps(pytest_benchmark(run), indent=1),
        "summary.md": markdown(run),
    }
    for name, content in texts.items():
        (folder / name).write_text(content, encoding="utf-8")
    return [folder / name for name in texts] + plots.save(plots.of_run(run, all_plots=True), folder, picture_format)


def markdown(run: Run) -> str:
    answer = "\n".join(f"- {_escaped(line)}" for line in (*findings.answer(run), *findings.caveats(run)))
    return "\n\n".join([answer, *map(_markdown_table, tables.main(run))]) + "\n"


def pytest_benchmark(run: Run) -> dict[str, Any]:
    """Only ok cells: that format cannot say that a fast answer was wrong."""
    machine = run.manifest.machine
    return {
        "machine_info": {
            "node": machine.host,
            "system": machine.system,
            "python_version": run.manifest.packages["python"],
            "cpu": {"brand_raw": machine.cpu, "count": machine.cores},
        },
        "commit_info": {},
        "benchmarks": [_benchmark(case, cell) for case in run.cases for cell in case.cells if cell in case.correct],
        "datetime": run.manifest.started,
        "version": "5.0.0",
    }


def _benchmark(case: Case, cell: Cell) -> dict[str, Any]:
    key = case.key
    group = "-".join(
        [text.dataset(case), f"{key.rows}x{key.features}", key.dtype, f"{key.threads}t", *text.traits(case)]
    )
    return {
        "group": group,
        "name": f"{cell.solver}[{group}]",
        "fullname": f"lsqbench::{cell.solver}[{group}]",
        "params": case.key._asdict() | {"solver": cell.solver},
        "param": group,
        "extra_info": {"seconds": cell.seconds, "digits": cell.digits, "peak_bytes": cell.outcome.peak_bytes},
        "options": {},
        "stats": _statistics(list(cell.samples)),
    }


def _statistics(samples: list[float]) -> dict[str, Any]:
    mean, deviation = statistics.mean(samples), statistics.stdev(samples) if len(samples) > 1 else 0.0
    q1, median, q3 = np.percentile(samples, [25, 50, 75]).tolist()
    inside = [sample for sample in samples if q1 - 1.5 * (q3 - q1) <= sample <= q3 + 1.5 * (q3 - q1)]
    far = sum(abs(sample - mean) > deviation for sample in samples)
    return {
        "min": min(samples), "max": max(samples), "mean": mean, "stddev": deviation, "rounds": len(samples),
        "median": median, "iqr": q3 - q1, "q1": q1, "q3": q3, "ld15iqr": min(inside), "hd15iqr": max(inside),
        "iqr_outliers": len(samples) - len(inside), "stddev_outliers": far,
        "outliers": f"{far};{len(samples) - len(inside)}", "ops": 1 / mean, "total": sum(samples),
        "iterations": 1, "data": samples,
    }  # fmt: skip


def _markdown_table(table: Table) -> str:
    header, *rows = (" | ".join(map(_escaped, row)) for row in (table.header, *table.rows))
    rule = " | ".join(":--" if j in table.words else "--:" for j in range(len(table.header)))
    body = "\n".join(f"| {line} |" for line in (header, rule, *rows))
    notes = "\n".join(f"- {_escaped(note)}" for note in table.notes)
    return "\n\n".join(filter(None, (table.title and f"### {_escaped(table.title)}", body, notes)))


def _escaped(words: str) -> str:
    words = printable(words).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return re.sub(r"([\\`*\[\]|$~#@]|(?<![^\W_])_|_(?![^\W_])|^[-+=])", r"\\\1", words)
