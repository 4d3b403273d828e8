"""Measures whether lsqbench's figures can be trusted. Run it on an otherwise idle machine."""

import argparse
import itertools
import json
import statistics
import subprocess
import sys
import tempfile
import time
import timeit
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import psutil
import versus
import workload

import lsqbench
from lsqbench.resources import cores
from lsqbench.timing.conditions import environment
from lsqbench.timing.stats import low_end

SLOWED = """
import time
from pathlib import Path
from lsqbench.catalog.loader import load
base = load(Path({path!r}), Path({path!r}).read_bytes(), "", "solve")[1]
def solve(X, y, now=time.perf_counter):
    start = now()
    answer = base(X, y)
    end = start + (now() - start) * {factor}
    while now() < end:
        pass
    return answer
"""
BUSY_IN_BURSTS = """
import random, time
while True:
    end = time.monotonic() + random.uniform(1, 4)
    while time.monotonic() < end:
        pass
    time.sleep(random.uniform(1, 4))
"""


def slowed(folder: Path, name: str, base: str, factor: float) -> Path:
    """A copy of a solver that spins after each call, to take `factor` times as long."""
    path = Path(folder, f"{name}.py")
    path.write_text(SLOWED.format(path=str(Path(__file__).parents[2] / "solvers" / f"{base}.py"), factor=factor))
    return path


def plain_loop(solver: str, rows: str, features: str) -> None:
    call = workload.call(solver, *workload.data("synthetic", int(rows), int(features)))
    call()
    calls = 1 + int(0.001 / timeit.timeit(call, number=1))
    end, times = time.perf_counter() + 0.5, list[float]()
    while time.perf_counter() < end or len(times) < 3:
        times.append(timeit.timeit(call, "gc.enable()", number=calls) / calls)
    print(json.dumps(low_end(sorted(times))))


def bias(folder: Path) -> None:
    """lsqbench against the best of three processes, each with the tenth percentile of its plain warm loops."""
    ratios, solvers = {}, ["adaptive", "vectorized", "lstsq", "statsmodels"]
    for row in workload.run(solvers, "synthetic", rows=[1e2, 1e4, 1e6], features=[1, 10]).summary.itertuples():
        command = [sys.executable, __file__, "--loop", row.solver, str(row.rows), str(row.features)]
        plain = min(float(subprocess.check_output(command, env=environment(cores()))) for _ in range(3))
        ratios[row.solver, row.rows, row.features] = row.seconds / plain
    off = {cell: abs(ratio - 1) for cell, ratio in ratios.items()}
    beyond = {cell: round(ratios[cell], 2) for cell in off if off[cell] > 0.1}
    print(
        f"against a plain loop: median {statistics.median(off.values()):.1%} off; of {len(off)}, beyond 10%: {beyond}"
    )


def ranks(folder: Path) -> None:
    """How often two copies of a solver are separated, and how often a copy that is 10% slower is."""
    twins, slower = list[bool](), list[bool]()
    for base in ("vectorized", "lstsq", "sklearn", "svd"):
        copies = [slowed(folder, name, base, factor) for name, factor in (("a", 1.0), ("b", 1.0), ("slow", 1.1))]
        for case in workload.run(copies, "synthetic", rows=workload.ROWS, features=[1, 10]).run.cases:
            a, b, slow = case.cells
            twins.append(case.is_faster(a, b) or case.is_faster(b, a))
            slower += [case.is_faster(a, slow), case.is_faster(b, slow)]
    print(f"separated: identical copies {sum(twins)} of {len(twins)}, 10% slower {sum(slower)} of {len(slower)}")


def repeat(folder: Path) -> None:
    """Eight runs of the standard workload in turn with pytest-benchmark: wall time, spread and coverage."""
    versus.compare(folder, ["lsqbench", "pytest-benchmark"], runs=8)


def suite(folder: Path) -> None:
    """The wall time of the default suite, and the coverage of its intervals."""
    folders = [folder / f"suite-{number}" for number in range(3)]
    walls = [versus.python("-m", "lsqbench", "run", "--no-plots", "--out", out) for out in folders]
    held, width = versus.coverage(folders)
    print(f"default suite: {min(walls):.1f} to {max(walls):.1f} s; intervals hold {held:.0%}, and are {width:.1%} wide")


def gate(folder: Path) -> None:
    """lsqbench compare on 20 pairs in which a solver was edited to no effect, and 20 in which it is 25% slower."""

    def measured(number: int, factor: float) -> lsqbench.Result:
        mine = slowed(folder, "mine", "normal_equations", factor)
        mine.write_text(f"{mine.read_text()}# edit {number}\n")
        solvers, out = ["vectorized", "lstsq", "svd", mine], folder / f"gate-{number}-{factor}"
        return lsqbench.run(solvers, "synthetic", rows=[1e3, 1e5], features=10, out=out, plots=False, progress=False)

    runs = [(measured(number, 1.0), measured(number, 1.25)) for number in range(11)]
    pairs = [pair for (a, slow_a), (b, slow_b) in itertools.pairwise(runs) for pair in ((a, b, slow_b), (b, a, slow_a))]
    for title, side in (("the same speed", 1), ("25% slower", 2)):
        statuses = Counter(lsqbench.compare(pair[0], pair[side], plots=False).exit_status for pair in pairs)
        print(f"{title}: {statuses[0]} passed, {statuses[1]} failed, {statuses[3]} too disturbed")


def scale(folder: Path) -> None:
    """The time of a first pass and the machine's memory, with solvers that cost next to nothing."""
    for solvers, rows, features in ((2, 1e7, 1), (2, 1e8, 1), (2, 1e6, 10), (2, 1e7, 10), (50, 1e6, 10)):
        files = [folder / f"s{number}.py" for number in range(solvers)]
        for file in files:
            file.write_text("def solve(X, y):\n    return [y[0], *X[0]]\n")
        size = [f"--rows={rows}", f"--features={features}", "--budget=0.01", "--no-plots"]
        options = [*size, f"--out={folder}/scale-{solvers}-{rows}-{features}", *(f"-s{file}" for file in files)]
        command = [sys.executable, "-m", "lsqbench", "run", "-dsynthetic", *options]
        start, free = time.perf_counter(), [psutil.virtual_memory().available]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
            while process.poll() is None:
                free.append(psutil.virtual_memory().available)
                time.sleep(0.05)
        used = np.ptp(free) / 1e9
        print(f"{solvers} solvers, {rows:.0e} × {features}: {time.perf_counter() - start:.1f} s, {used:.2f} GB")


CHECKS = {check.__name__: check for check in (repeat, suite, gate, ranks, bias, scale)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checks", nargs="+", choices=CHECKS)
    parser.add_argument("--busy", action="store_true", help="run beside a process that is busy in bursts")
    parser.add_argument("--keep", type=Path, help="a folder in which to keep the runs")
    options = parser.parse_args()
    with ExitStack() as stack:
        folder = options.keep or Path(stack.enter_context(tempfile.TemporaryDirectory()))
        folder.mkdir(parents=True, exist_ok=True)
        if options.busy:
            stack.callback(stack.enter_context(subprocess.Popen([sys.executable, "-c", BUSY_IN_BURSTS])).kill)
        for name in options.checks:
            CHECKS[name](folder)


if __name__ == "__main__":
    plain_loop(*sys.argv[2:]) if sys.argv[1:2] == ["--loop"] else main()
