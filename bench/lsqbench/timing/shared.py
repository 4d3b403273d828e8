"""The one copy of a case's data that the runner and all its workers map."""

import ctypes
import mmap
import os
import tempfile
from dataclasses import replace

import numpy as np

from ..problem import Problem
from .child import data
from .child.protocol import Array, Layout

CLOSE_ON_EXEC = 1


def new_file() -> int:
    """A file with no name, so nothing is left behind however the run ends. On Linux it lies in memory."""
    libc = ctypes.CDLL(None)  # conda's Python has no os.memfd_create, though its system has
    if hasattr(libc, "memfd_create") and (fd := int(libc.memfd_create(b"lsqbench", CLOSE_ON_EXEC))) >= 0:
        return fd
    with tempfile.TemporaryFile() as file:
        return os.dup(file.fileno())


def write(fd: int, problem: Problem) -> Layout:
    """Copies the problem in, strides and all."""
    size, arrays = 0, {}
    for name, array in problem.arrays().items():
        low, high = np.lib.array_utils.byte_bounds(array)
        arrays[name] = Array(array.shape, array.dtype.str, array.strides, size + array.ctypes.data - low)
        size += -(-(high - low) // mmap.PAGESIZE) * mmap.PAGESIZE
    os.ftruncate(fd, size)
    if hasattr(os, "posix_fallocate"):  # a full disk is an error here, and a bus error later
        os.posix_fallocate(fd, 0, size)
    layout = Layout(size, arrays, (problem.rows, problem.features), problem.fit_intercept, problem.alpha)
    for copy, array in zip(data.mapped(fd, layout, mmap.ACCESS_WRITE).values(), problem.arrays().values(), strict=True):
        copy[...] = array
    return layout


def read(fd: int, layout: Layout, described: Problem) -> Problem:
    """The problem in the file, with the names and notes of `described`."""
    arrays = data.mapped(fd, layout, mmap.ACCESS_READ)
    return replace(
        described,
        X=data.matrix(arrays, layout),
        y=arrays["y"],
        sample_weight=arrays.get("sample_weight"),
        alpha=layout.alpha,
        fit_intercept=layout.fit_intercept,
    )
