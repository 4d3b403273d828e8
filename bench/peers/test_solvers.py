"""Every registered solver under pytest-benchmark, with that tool's defaults."""

from typing import Any

import pytest
import workload

from lsqbench.timing.child.failures import Failure


def test_solver(benchmark: Any, solver: str, dataset: str, rows: int, features: int) -> None:
    X, y = workload.data(dataset, rows, features)
    try:
        call = workload.call(solver, X, y)
    except Failure as failure:
        pytest.skip(failure.message)
    benchmark.group = f"{dataset}, {rows} × {X.shape[1]}"
    assert len(benchmark(call)) == X.shape[1] + 1
