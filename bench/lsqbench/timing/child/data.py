"""A case's arrays, mapped from the one copy that all workers share."""

from __future__ import annotations

import mmap
from importlib import import_module
from typing import Any

import numpy as np

from .protocol import Layout

ELEMENTS_PER_COMPARISON = 2**18


def mapped(fd: int, layout: Layout, access: int) -> dict[str, np.ndarray]:
    buffer = mmap.mmap(fd, layout.size, access=access)
    return {name: np.ndarray(buffer=buffer, **vars(array)) for name, array in layout.arrays.items()}


def matrix(arrays: dict[str, np.ndarray], layout: Layout) -> Any:
    """X, dense or CSR, on the arrays' own memory."""
    if "indptr" not in arrays:
        return arrays["X"]
    X = import_module("scipy.sparse").csr_array(layout.shape, dtype=arrays["X"].dtype)
    X.data, X.indices, X.indptr = arrays["X"], arrays["indices"], arrays["indptr"]  # the constructor would copy them
    return X


def same(array: np.ndarray, pristine: np.ndarray) -> bool:
    if array.shape != pristine.shape:
        return False
    step = 1 + ELEMENTS_PER_COMPARISON // max(pristine[:1].size, 1)
    return all(np.array_equal(array[i : i + step], pristine[i : i + step]) for i in range(0, len(array), step))
