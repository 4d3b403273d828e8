"""The standard workload under perfplot. Writes [solver, rows, seconds] triples to the file given."""

import json
import sys
from pathlib import Path
from typing import Any

import perfplot
import workload

solvers = {name: workload.loaded(name) for name in workload.SOLVERS}


def setup(rows: int) -> dict[str, list[Any]]:
    arrays = workload.data("synthetic", rows, 1)
    return {name: [form.convert(array) for array in arrays] for name, (_, form) in solvers.items()}


kernels = [lambda data, name=name, solve=solve: solve(*data[name]) for name, (solve, _) in solvers.items()]
result = perfplot.bench(setup=setup, kernels=kernels, n_range=workload.ROWS, labels=list(solvers))
cells = [
    [name, rows, float(result.timings_s[i, j])]
    for i, name in enumerate(solvers)
    for j, rows in enumerate(workload.ROWS)
]
Path(sys.argv[1]).write_text(json.dumps(cells))
