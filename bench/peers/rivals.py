"""Prints how many times faster `adaptive` is than lstsq and than the fastest other solver, shape by shape."""

import sys
from typing import Any

import workload

from lsqbench.catalog.solvers import installed
from lsqbench.report import text
from lsqbench.report.summary import seconds

SLOW = (
    "iterrows",
    "statsmodels",
    "svd",
    "qr",
    "scipy_gelsy",
    "sklearn",
    "torch_cuda",
    "cupy_lstsq",
    "cupy_cholesky",
)
GROUPS: dict[str, list[tuple[list[str], list[float], int]]] = {
    "shapes": [
        (["synthetic"], rows, features)
        for features, rows in {
            1: [100.0, 1e4, 1e6, 1e7], 3: [1e3, 3e5], 10: [442.0, 1e4, 1e6], 30: [300.0, 5e4],
            100: [1e3, 1e4, 1e5], 500: [2e4],
        }.items()
    ],
    "forms": [(["column_major", "strided", "float32", "large_integers"], [1e3, 1e6], 10)],
    "conditions": [
        ([f"conditioned:condition={k},residual=1" for k in ("1e3", "1e6", "1e12")], [rows], features)
        for rows, features in ((442, 10), (1e6, 10), (1e5, 100), (2e4, 500))
    ],
}  # fmt: skip


def line(case: Any) -> str:
    times = {cell.solver: seconds(cell) for cell in case.cells if cell.samples}
    own = times.pop("adaptive")
    best = min(times, key=times.__getitem__)
    gains = [f"{text.figure(times[name] / own, 2)}×" for name in ("lstsq", best)]
    peer = f"{gains[1]} {best}" + ("" if (status := case.cell(best).status) == "ok" else f" ({status})")
    return f"| {text.dataset(case)} | {text.shape(case)} | {text.seconds(own)} | {gains[0]} | {peer} |"


solvers = [name for name in installed()[0] if name not in SLOW]
for group in sys.argv[1:] or GROUPS:
    for datasets, rows, features in GROUPS[group]:
        for case in workload.run(solvers, datasets, rows=rows, features=features).run.cases:
            print(line(case), flush=True)
