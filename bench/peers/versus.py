"""Runs the standard workload under lsqbench, pytest-benchmark and perfplot in turn, and compares them."""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

import workload
from workload import Times

import lsqbench

HERE = Path(__file__).parent


def python(*arguments: str | Path) -> float:
    """The wall time of a Python command."""
    start = time.perf_counter()
    subprocess.run([sys.executable, *arguments], check=True, capture_output=True)
    return time.perf_counter() - start


def under_lsqbench(out: Path) -> tuple[float, Times]:
    cells = [*(f"-s{name}" for name in workload.SOLVERS), "--rows", ",".join(map(str, workload.ROWS))]
    wall = python("-m", "lsqbench", "run", "-dsynthetic", "--features=1", *cells, "--no-plots", "--out", out)
    return wall, workload.times(lsqbench.load(out))


def under_pytest_benchmark(out: Path) -> tuple[float, Times]:
    chosen = [f"--solver={name}" for name in workload.SOLVERS]
    wall = python("-m", "pytest", HERE / "test_solvers.py", *chosen, f"--benchmark-json={out}")
    cells = json.loads(out.read_text())["benchmarks"]
    return wall, {(cell["params"]["solver"], cell["params"]["rows"]): cell["stats"]["median"] for cell in cells}


def under_perfplot(out: Path) -> tuple[float, Times]:
    wall = python(HERE / "with_perfplot.py", out)
    return wall, {(solver, rows): seconds for solver, rows, seconds in json.loads(out.read_text())}


TOOLS: dict[str, Callable[[Path], tuple[float, Times]]] = {
    "lsqbench": under_lsqbench,
    "pytest-benchmark": under_pytest_benchmark,
    "perfplot": under_perfplot,
}


def spread(runs: list[Times]) -> float:
    """max/min − 1 over the runs, for the median cell."""
    cells = ([run[cell] for run in runs] for cell in runs[0])
    return statistics.median(max(times) / min(times) - 1 for times in cells)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=4)
    walls, runs = defaultdict(list), defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        for number in range(parser.parse_args().runs):
            for name, tool in TOOLS.items():
                wall, times = tool(Path(folder, f"{name}-{number}"))
                walls[name].append(wall)
                runs[name].append(times)
                print(f"run {number + 1}, {name}: {wall:.1f} s", flush=True)
    figures = {name: (statistics.median(walls[name]), spread(runs[name])) for name in TOOLS}
    print(f"\n{'':18}{'wall':>8}{'spread':>8}{'spread of ratios':>18}   against pytest-benchmark")
    for name, (wall, moved) in figures.items():
        base_wall, base_moved = figures["pytest-benchmark"]
        against = f"{wall / base_wall:.2f} of the time, {moved / (base_moved or 1):.2f} of the spread"
        print(f"{name:18}{wall:6.1f} s{moved:8.1%}{spread(list(map(workload.relative, runs[name]))):18.1%}   {against}")


if __name__ == "__main__":
    main()
