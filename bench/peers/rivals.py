"""Prints how many times faster `adaptive` is than the fastest other solver that is right, case by case.

`plain` times lsqbench.fit in an ordinary process at many sizes. The other groups are runs of the harness.
"""

import sys
import time
import timeit
from typing import Any

import numpy as np
import workload

from lsqbench.catalog.solvers import installed
from lsqbench.report import text
from lsqbench.report.series import label

DENSE = ["adaptive", "gram", "vectorized", "normal_equations", "scipy_cholesky", "lstsq", "polars_ds", "sklearnex"]
RIDGE = ["adaptive", "gram", "ridge", "polars_ds", "sklearnex"]
SPARSE = ["adaptive", "jacobi_cg", "jacobi_cg:tol=1e-14", "within", "within:tol=1e-12"]
SHAPES = {
    1: [100, 1e4, 1e7],
    3: [1e3, 37e3, 3e5],
    10: [442, 1e4, 1e6],
    30: [300, 5e4],
    100: [1e3, 1e4, 1e6],
    500: [2e4],
}
TURNS = 4
CONDITIONED = [f"conditioned:condition={condition},residual=1" for condition in ("1e3", "1e6")]
GROUPS: dict[str, list[tuple[list[str], list[str], dict[str, Any]]]] = {
    "shapes": [(DENSE, ["synthetic"], {"rows": rows, "features": features}) for features, rows in SHAPES.items()],
    "forms": [(DENSE, ["column_major", "float32", "large_integers"], {"rows": [1e3, 1e6], "features": 10})],
    "conditions": [(DENSE, CONDITIONED, {"rows": rows, "features": p}) for rows, p in ((1e6, 10), (2e4, 500))],
    "ridge": [(RIDGE, ["synthetic", "weighted", "several_targets"], {"rows": 2e5, "features": 40, "ridge": 1})],
    "sparse": [
        (SPARSE, [dataset], {"digits": 10, "timeout": 60})
        for dataset in ("one_hot", "fixed_effects", "fixed_effects:mobility=0.01", "text")
    ],
}


def in_the_harness(group: str) -> None:
    present = installed(["plain", "ridge", "sparse"])[0]
    for solvers, datasets, options in GROUPS[group]:
        run = workload.run([name for name in solvers if name.split(":")[0] in present], datasets, **options).run
        for case in run.cases:
            own, *others = case.cells
            if not own.time:
                print(f"| {label(run, case)} | {own.status}: {own.message} |")
                continue
            timed = sorted((cell for cell in others if cell.time), key=lambda cell: cell.seconds)
            shown = dict.fromkeys([*(cell for cell in timed if cell in case.correct), *timed][:1] + timed[:1])
            gains = [f"{text.factor(c.seconds / own.seconds)}× {c.solver} ({c.digits:.0f} digits)" for c in shown]
            print(
                f"| {label(run, case)} | {text.seconds(own.seconds)} | {own.digits:.0f} | {'; '.join(gains)} |",
                flush=True,
            )


def in_a_plain_process() -> None:
    """Each solver's best loop of 2 ms, over several turns. A pause lets the rivals' threads stop spinning."""
    names = [name for name in DENSE if name in installed()[0] and name != "lstsq"]
    for features in (1, 2, 3, 4, 5, 6, 7, 9, 10, 13, 17, 30):
        gains = {}
        for rows in np.geomspace(130, 1.3e6, 14).astype(int):
            X, y = workload.data("synthetic", rows, features)
            calls = {name: workload.call(name, X, y) for name in names}
            first = {name: min(timeit.repeat(call, number=1, repeat=3)) for name, call in calls.items()}
            best = {name: first[name] for name in ["adaptive", *sorted(names[1:], key=first.__getitem__)[:3]]}
            for name in [*best] * TURNS:
                time.sleep(0.15 if name == "adaptive" else 0)
                number = 1 + int(0.002 / first[name])
                best[name] = min(best[name], min(timeit.repeat(calls[name], number=number, repeat=5)) / number)
            gains[rows] = min(seconds for name, seconds in best.items() if name != "adaptive") / best["adaptive"]
        worst = min(gains, key=gains.__getitem__)
        print(
            f"| {features} | {gains[worst]:.1f}× at {worst:,} rows | {' '.join(f'{g:.1f}' for g in gains.values())} |",
            flush=True,
        )


for name in sys.argv[1:] or [*GROUPS, "plain"]:
    in_a_plain_process() if name == "plain" else in_the_harness(name)
