"""Measures whether lsqbench's figures can be trusted. Run it on an idle machine, with the checks to make."""

import json
import statistics
import subprocess
import sys
import tempfile
import time
import timeit
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import psutil
import workload

import lsqbench
from lsqbench.report.compare import compare
from lsqbench.report.summary import winners
from lsqbench.runner.machine import cores
from lsqbench.timing.conditions import environment

QUICK = [name for name in workload.SOLVERS if name != "iterrows"]
SLOWED = """
import time
from pathlib import Path
from lsqbench.catalog.loader import load
base = load(Path({path!r}), Path({path!r}).read_bytes()).solve
def solve(X, y, now=time.perf_counter):
    start = now()
    answer = base(X, y)
    end = start + (now() - start) * {factor}
    while now() < end:
        pass
    return answer
"""
BUSY_HALF_THE_TIME = """
import time
while True:
    end = time.monotonic() + {0}
    while time.monotonic() < end:
        pass
    time.sleep({0})
"""


def slowed(folder: str, name: str, base: str, factor: float) -> Path:
    """A copy of a solver that spins after each call, to take `factor` times as long."""
    path = Path(folder, f"{name}.py")
    path.write_text(SLOWED.format(path=str(Path(__file__).parents[2] / "solvers" / f"{base}.py"), factor=factor))
    return path


def summarise(title: str, ratios: dict[Any, float]) -> None:
    off = {cell: abs(ratio - 1) for cell, ratio in ratios.items()}
    beyond = {cell: round(ratios[cell], 2) for cell in off if off[cell] > 0.1}
    print(f"{title}: median {statistics.median(off.values()):.1%}, {len(beyond)} of {len(off)} beyond 10% {beyond}")


def plain_loop(solver: str, rows: str, features: str) -> None:
    call = workload.call(solver, *workload.data("synthetic", int(rows), int(features)))
    call()
    calls = 1 + int(0.01 / timeit.timeit(call, number=1))
    end, times = time.perf_counter() + 0.5, list[float]()
    while time.perf_counter() < end or len(times) < 3:
        times.append(timeit.timeit(call, "gc.enable()", number=calls) / calls)
    print(json.dumps(statistics.median(times)))


def bias() -> None:
    """lsqbench against a plain warm loop in a process of its own. The best of three sees past the machine's moods."""
    ours, plain = defaultdict(list), defaultdict(list)
    solvers = ["adaptive", "vectorized", "lstsq", "statsmodels"]
    for rows, features in 3 * [(100, 1), (10**4, 1), (10**6, 1), (10**4, 10), (10**6, 10), (10**4, 100)]:
        for row in workload.run(solvers, "synthetic", rows=rows, features=features).summary.itertuples():
            command = [sys.executable, __file__, "--loop", row.solver, str(rows), str(features)]
            ours[row.solver, rows, features].append(row.seconds)
            plain[row.solver, rows, features].append(float(subprocess.check_output(command, env=environment(cores()))))
    summarise("against a plain loop", {cell: min(ours[cell]) / min(plain[cell]) for cell in ours})


def alone() -> None:
    """Cells run alone against the same cells of the default suite."""
    table = workload.run(["adaptive", *workload.SOLVERS]).summary.query("dataset == 'synthetic' and features == 1")
    ratios = {}
    for row in table[table.solver.isin(["adaptive", "vectorized", "lstsq", "sklearn"])].itertuples():
        (seconds,) = workload.run(row.solver, "synthetic", rows=row.rows, features=1).summary.seconds
        ratios[row.solver, row.rows] = seconds / row.seconds
    summarise("alone against the suite", ratios)


def ranks() -> None:
    """How often two copies of a solver are separated, and how often a copy that is 10% slower is."""
    twins, slower = list[bool](), list[bool]()
    with tempfile.TemporaryDirectory() as folder:
        for base in 2 * ["vectorized", "lstsq", "sklearn", "svd"]:
            for factor, outcomes in ((1.0, twins), (1.1, slower)):
                pair = [slowed(folder, "a", base, 1.0), slowed(folder, "b", base, factor)]
                for case in workload.run(pair, "synthetic", rows=workload.ROWS, features=[1, 10]).run.cases:
                    outcomes.append(winners(case) == ["a"] or (factor == 1 and winners(case) == ["b"]))
    print(f"separated: identical copies {sum(twins)} of {len(twins)}, 10% slower {sum(slower)} of {len(slower)}")


def noise() -> None:
    """Ratios to lstsq while another process is busy half the time, against the quiet ones."""

    def measured() -> tuple[workload.Times, bool]:
        result = workload.run(workload.SOLVERS, "synthetic", rows=workload.ROWS, features=1)
        return workload.relative(workload.times(result)), "noisy" in result.answer[-1]

    quiet, _ = measured()
    for period in (0.02, 0.5):
        with subprocess.Popen([sys.executable, "-c", BUSY_HALF_THE_TIME.format(period)]) as neighbour:
            try:
                noisy, said = measured()
            finally:
                neighbour.kill()
        summarise(f"busy for {period} s at a time (reported: {said})", {c: noisy[c] / quiet[c] for c in quiet})


def gate() -> None:
    """lsqbench compare on ten pairs of unchanged runs, and on ten with one solver 25% slower."""
    with tempfile.TemporaryDirectory() as folder:

        def measured(factor: float) -> lsqbench.Result:
            solvers = [*QUICK, slowed(folder, "mine", "normal_equations", factor)]
            return workload.run(solvers, "synthetic", rows=workload.ROWS, features=[1, 10])

        old, alarms, caught = measured(1.0), [], 0
        for _ in range(10):
            new = measured(1.0)
            alarms.append(compare(old.run, new.run, 0.1).faults)
            caught += any("mine" in fault for fault in compare(new.run, measured(1.25).run, 0.1).faults)
            old = new
    print(f"false alarms: {sum(map(bool, alarms))} of 10 {[a for a in alarms if a]}; caught: {caught} of 10")


def scale() -> None:
    """The harness's own time and the machine's memory, with solvers that cost next to nothing."""
    for solvers, rows, features in (
        (2, 1e7, 1),
        (2, 1e8, 1),
        (2, 1e6, 10),
        (2, 1e7, 10),
        (5, 1e6, 10),
        (50, 1e6, 10),
    ):
        with tempfile.TemporaryDirectory() as folder:
            files = [Path(folder, f"s{number}.py") for number in range(solvers)]
            for file in files:
                file.write_text("def solve(X, y):\n    return [y[0], *X[0]]\n")
            size = [f"--rows={rows}", f"--features={features}", "--no-plots", f"--out={folder}/run"]
            command = [
                sys.executable,
                "-m",
                "lsqbench",
                "run",
                "-dsynthetic",
                *size,
                *(f"-s{file}" for file in files),
            ]
            start, free = time.perf_counter(), [psutil.virtual_memory().available]
            with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
                while process.poll() is None:
                    free.append(psutil.virtual_memory().available)
                    time.sleep(0.05)
        used = np.ptp(free) / 1e9
        print(f"{solvers} solvers, {rows:.0e} × {features}: {time.perf_counter() - start:.1f} s, {used:.2f} GB")


CHECKS: list[Callable[[], None]] = [bias, alone, ranks, noise, gate, scale]

if __name__ == "__main__":
    if sys.argv[1:2] == ["--loop"]:
        plain_loop(*sys.argv[2:])
    else:
        checks = {check.__name__: check for check in CHECKS}
        for name in sys.argv[1:] or checks:
            checks[name]()
