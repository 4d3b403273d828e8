"""The one copy of a case's data that the runner and all its workers map."""

import mmap
import os
import tempfile
from dataclasses import replace
from typing import Any

import numpy as np

from ..problem import Problem
from .child.data import mapped


class SharedData:
    """A file with no name, so nothing is left behind however the run ends."""

    def __init__(self) -> None:
        if hasattr(os, "memfd_create"):
            self.fd = os.memfd_create("lsqbench")
        else:
            self.fd, name = tempfile.mkstemp()
            os.unlink(name)  # noqa: PTH108
        self.layout: dict[str, Any] = {}

    def hold(self, problem: Problem) -> Problem:
        """Copies the problem in, strides and all, and returns a view of the copy."""
        size, arrays = 0, []
        for array in (problem.X, problem.y):
            low, high = np.lib.array_utils.byte_bounds(array)
            offset = size + array.ctypes.data - low
            arrays.append({"shape": array.shape, "dtype": array.dtype.str, "strides": array.strides, "offset": offset})
            size += -(-(high - low) // mmap.PAGESIZE) * mmap.PAGESIZE
        os.ftruncate(self.fd, size)
        X, y = mapped(self.fd, size, arrays, mmap.ACCESS_WRITE)
        X[...], y[...] = problem.X, problem.y
        self.layout = {"size": size, "arrays": arrays, "fit_intercept": problem.fit_intercept}
        return replace(problem, X=X, y=y)

    def close(self) -> None:
        os.close(self.fd)
