"""Finds the fastest least-squares solver that is still right."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .adaptive import Fit, fit
    from .adaptive.estimator import LinearRegression
    from .api import check, compare, load, run
    from .errors import UsageError
    from .problem import Problem
    from .result import Result

__version__ = "0.2.0"
__all__ = ["Fit", "LinearRegression", "Problem", "Result", "UsageError", "check", "compare", "fit", "load", "run"]

# Imported on first use, so that `import lsqbench` loads neither NumPy nor Numba.
_HOMES = {
    "Fit": "adaptive",
    "fit": "adaptive",
    "LinearRegression": "adaptive.estimator",
    "Problem": "problem",
    "Result": "result",
    "UsageError": "errors",
    **dict.fromkeys(("check", "compare", "load", "run"), "api"),
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = getattr(import_module(f".{_HOMES[name]}", __name__), name)
    return globals()[name]


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
