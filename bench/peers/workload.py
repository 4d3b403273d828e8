"""The registered solvers and datasets, in the form that other harnesses need."""

import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import lsqbench
from lsqbench.catalog import datasets, solvers
from lsqbench.catalog.loader import load
from lsqbench.catalog.reading import Reading
from lsqbench.timing.child.containers import container

# The standard workload: these solvers on `synthetic` with one predictor.
SOLVERS = ["iterrows", "vectorized", "normal_equations", "svd", "lstsq", "sklearn", "statsmodels"]
ROWS = [100, 1_000, 10_000, 100_000]

Times = dict[tuple[str, int], float]  # (solver, rows) -> seconds


def data(dataset: str, rows: int, features: int) -> tuple[np.ndarray, np.ndarray]:
    problem, _ = datasets.resolve([dataset], Reading())[0].make(rows, features, seed=0)
    return problem.X, problem.y


def loaded(name: str) -> tuple[Callable[..., Any], Any]:
    """A solver's function, and the container in which it wants its data."""
    source = solvers.resolve([name])[0].source
    assert source
    module, solve = load(source.path, source.code, source.entry, "solve")
    return solve, container(getattr(module, "INPUT", "numpy"))


def call(name: str, X: np.ndarray, y: np.ndarray) -> Callable[[], Any]:
    solve, form = loaded(name)
    return partial(solve, form.convert(X), form.convert(y))


def run(*arguments: Any, **options: Any) -> lsqbench.Result:
    """An lsqbench run that leaves nothing behind."""
    with tempfile.TemporaryDirectory() as folder:
        return lsqbench.run(*arguments, **options, out=Path(folder), plots=False, progress=False)


def times(result: lsqbench.Result) -> Times:
    return {(row.solver, row.rows): row.seconds for row in result.summary.itertuples() if row.samples}
