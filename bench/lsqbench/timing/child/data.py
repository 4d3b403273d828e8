"""The case's X and y, mapped from the one copy that all workers share."""

from __future__ import annotations

import mmap
from typing import Any

import numpy as np

ELEMENTS_PER_COMPARISON = 2**18


def mapped(fd: int, size: int, arrays: list[dict[str, Any]], access: int) -> list[np.ndarray]:
    buffer = mmap.mmap(fd, size, access=access)
    return [np.ndarray(buffer=buffer, **array) for array in arrays]


def same(array: np.ndarray, pristine: np.ndarray) -> bool:
    if array.shape != pristine.shape:
        return False
    step = 1 + ELEMENTS_PER_COMPARISON // pristine[:1].size
    return all(np.array_equal(array[i : i + step], pristine[i : i + step]) for i in range(0, len(array), step))
