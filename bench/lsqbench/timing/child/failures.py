"""Turns whatever went wrong with a solver into a status and a message."""

from __future__ import annotations

import traceback
from pathlib import Path

# Where the name to install differs from the name to import.
PACKAGES = {
    "cupy": "cupy-cuda13x",
    "daal4py": "scikit-learn-intelex",
    "lsqbench": "PATH_OF_YOUR_LSQBENCH_CLONE",
    "polars_ds": "polars-ds",
    "sklearn": "scikit-learn",
    "sklearnex": "scikit-learn-intelex",
}


class Failure(Exception):
    def __init__(self, status: str, message: str, trace: str = "") -> None:
        super().__init__(message)
        self.status, self.message, self.trace = status, message, trace


def describe(error: Exception, file: str) -> tuple[str, str, str]:
    """The status, a message with the solver's own line, and the traceback from that line on."""
    if isinstance(error, Failure):
        return error.status, error.message, ""
    if isinstance(error, ModuleNotFoundError) and error.name and "." not in error.name:
        if error.name.startswith("_") and Path(file).with_name(f"{error.name}.py").exists():
            return "error", f"Import the helper as: from . import {error.name}", ""
        return "unavailable", f"It needs a library: pip install {PACKAGES.get(error.name, error.name)}", ""
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if frame.filename == file]
    where = f" ({Path(file).name}, line {own[-1].lineno})" if own else ""
    shown = frames[frames.index(own[0]) :] if own else []
    trace = "".join(traceback.format_list(shown) + traceback.format_exception_only(type(error), error))
    exhausted = isinstance(error, MemoryError) or type(error).__name__ == "OutOfMemoryError"  # a card's
    return "out_of_memory" if exhausted else "error", f"{type(error).__name__}: {error!s:.300}{where}", trace
