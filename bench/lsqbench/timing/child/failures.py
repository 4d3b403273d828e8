"""Turns whatever went wrong in a user's code into a status and a message."""

from __future__ import annotations

import traceback
from pathlib import Path

from ...catalog.loader import PACKAGES
from ...errors import UsageError
from ...status import Status
from .protocol import Failed


class Failure(Exception):
    def __init__(self, status: Status, message: str, trace: str = "") -> None:
        super().__init__(message)
        self.status, self.message, self.trace = status, message, trace

    def __reduce__(self) -> tuple[type[Failure], tuple[Status, str, str]]:
        return Failure, (self.status, self.message, self.trace)


def describe(error: Exception, file: str) -> Failed:
    """The status, a message with the file's own line, and the traceback from that line on."""
    if isinstance(error, Failure):
        return Failed(error.status.value, error.message)
    if isinstance(error, UsageError):
        return Failed(Status.ERROR.value, str(error))
    if isinstance(error, ModuleNotFoundError) and error.name and "." not in error.name:
        step = f": pip install {PACKAGES[error.name]}" if error.name in PACKAGES else "."
        return Failed(Status.UNAVAILABLE.value, f"It imports {error.name}, which is not installed{step}")
    if isinstance(error, ImportError) and any(
        word in str(error) for word in ("libcu", "libnv", "Failed to import CuPy")
    ):
        return Failed(Status.UNAVAILABLE.value, "It needs CUDA's libraries, and one of them is missing.")
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if frame.filename == file]
    where = f" ({Path(file).name}, line {own[-1].lineno})" if own else ""
    shown = frames[frames.index(own[0]) :] if own else []
    trace = "".join(traceback.format_list(shown) + traceback.format_exception_only(type(error), error))
    status = Status.ERROR
    if isinstance(error, MemoryError) or type(error).__name__ == "OutOfMemoryError":  # a card's
        status = Status.OUT_OF_MEMORY
    elif isinstance(error, NotImplementedError) and own and own[-1] is frames[-1]:
        return Failed(Status.UNSUPPORTED.value, f"{error!s:.300}")
    return Failed(status.value, f"{type(error).__name__}: {error!s:.300}{where}", trace)
