"""Options that choose the cells of the pytest-benchmark suite."""

import pytest
import workload

from lsqbench.catalog import solvers


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--solver", action="append", help="Default: every installed solver.")
    parser.addoption("--dataset", action="append", help="Default: synthetic.")
    parser.addoption("--rows", default=",".join(map(str, workload.ROWS)))
    parser.addoption("--features", default="1")


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    option = metafunc.config.option
    metafunc.parametrize("dataset", option.dataset or ["synthetic"])
    for name in ("rows", "features"):
        metafunc.parametrize(name, [int(float(size)) for size in getattr(option, name).split(",")])
    metafunc.parametrize("solver", option.solver or solvers.installed()[0])
