"""Finds the fastest least-squares solver that is still right."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .adaptive import Fit, fit
    from .api import Result, load, run
    from .errors import UsageError

__version__ = "0.1.0"
__all__ = ["Fit", "Result", "UsageError", "fit", "load", "run"]

# Imported on first use, so that `import lsqbench` loads neither NumPy nor Numba.
_HOMES = dict(Fit="adaptive", fit="adaptive", Result="api", load="api", run="api", UsageError="errors")  # noqa: C408


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = getattr(import_module(f".{_HOMES[name]}", __name__), name)
    return globals()[name]
