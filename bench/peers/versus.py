"""Runs the standard workload under lsqbench and other harnesses in turn, and compares how well each repeats."""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

import workload
from workload import Times

import lsqbench

HERE = Path(__file__).parent
# A tool's wall time, and each of the figures that it reports.
Outcome = tuple[float, dict[str, Times]]


def python(*arguments: str | Path) -> float:
    """The wall time of a Python command."""
    start = time.perf_counter()
    subprocess.run([sys.executable, *arguments], check=True, capture_output=True)
    return time.perf_counter() - start


def under_lsqbench(out: Path) -> Outcome:
    cells = [*(f"-s{name}" for name in workload.SOLVERS), "--rows", ",".join(map(str, workload.ROWS))]
    wall = python("-m", "lsqbench", "run", "-dsynthetic", "--features=1", *cells, "--no-plots", "--out", out)
    return wall, {"time": workload.times(lsqbench.load(out))}


def under_pytest_benchmark(out: Path) -> Outcome:
    chosen = [f"--solver={name}" for name in workload.SOLVERS]
    wall = python("-m", "pytest", HERE / "test_solvers.py", *chosen, f"--benchmark-json={out}")
    cells = {
        (c["params"]["solver"], c["params"]["rows"]): c["stats"] for c in json.loads(out.read_text())["benchmarks"]
    }
    return wall, {figure: {cell: stats[figure] for cell, stats in cells.items()} for figure in ("min", "median")}


def under_perfplot(out: Path) -> Outcome:
    wall = python(HERE / "with_perfplot.py", out)
    return wall, {"min": {(solver, rows): seconds for solver, rows, seconds in json.loads(out.read_text())}}


TOOLS: dict[str, Callable[[Path], Outcome]] = {
    "lsqbench": under_lsqbench,
    "pytest-benchmark": under_pytest_benchmark,
    "perfplot": under_perfplot,
}


def spread(runs: list[Times]) -> float:
    """max/min − 1 over the runs, for the median cell."""
    cells = ([run[cell] for run in runs if cell in run] for cell in runs[0])
    return statistics.median(max(times) / min(times) - 1 for times in cells)


def coverage(folders: Sequence[Path]) -> tuple[float, float]:
    """How often a run's interval holds the median of the other runs, and the median width of an interval."""
    cells = defaultdict(list)
    for folder in folders:
        for row in lsqbench.load(folder).summary.query("samples > 0").itertuples():
            cells[row.solver, row.dataset, row.knobs, row.rows, row.features].append(row)
    rows = [(row, [other.seconds for other in own if other is not row]) for own in cells.values() for row in own]
    held = [row.seconds_low <= statistics.median(others) <= row.seconds_high for row, others in rows if others]
    return statistics.mean(held), statistics.median(row.seconds_high / row.seconds_low - 1 for row, _ in rows)


def compare(folder: Path, tools: Sequence[str], runs: int) -> None:
    walls, figures = defaultdict(list), defaultdict(list)
    for number in range(runs):
        for name in tools:
            wall, found = TOOLS[name](folder / f"{name}-{number}")
            walls[name].append(wall)
            for figure, times in found.items():
                figures[name, figure].append(times)
    for (name, figure), own in figures.items():
        print(f"{name}, its {figure}: {statistics.median(walls[name]):.1f} s a run, spread {spread(own):.1%}")
    held, width = coverage([folder / f"lsqbench-{number}" for number in range(runs)])
    print(f"lsqbench's interval holds the other runs' median {held:.0%} of the time, and is {width:.1%} wide")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=4)
    with tempfile.TemporaryDirectory() as temporary:
        compare(Path(temporary), list(TOOLS), parser.parse_args().runs)
