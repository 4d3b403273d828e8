"""Hands the user's data to the kernels as float64, in chunks and on all cores, never copying it whole."""

import sys
from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np

from .threads import in_background, thread_count

# Data of another type is converted in chunks that stay in cache, but long enough to repay their sums.
ELEMENTS_PER_CHUNK, FEWEST_ROWS = 2**16, 2**11
# A thread must have this much work, in multiplications and moves, to repay the 100 µs that waking it takes.
WORK_PER_THREAD = 2_000_000
ROWS_PER_THREAD = 256
FLOAT32 = np.dtype(np.float32)


def work(rows: int, features: int) -> int:
    return rows * (features + 1) * (features + 14) // 2


class Rows:
    def __init__(self, X: Any, y: Any) -> None:
        self.columns: list[np.ndarray] = []
        is_frame = hasattr(X, "iloc") and X.ndim == 2
        if hasattr(X, "iloc") and hasattr(y, "iloc") and _is_reordered(X.index, y.index):
            raise ValueError("X and y have the same row labels in different orders; align them first")
        if is_frame and not _is_one_array(X):
            self.columns = [_numbers("X", column) for _, column in X.items()]
            self.shape: tuple[int, ...] = X.shape
            is_float32 = all(column.dtype == FLOAT32 for column in self.columns)
        else:
            array = _numbers("X", X)
            self.X = array[:, None] if array.ndim == 1 else array
            self.shape = self.X.shape
            is_float32 = array.dtype == FLOAT32 and (not is_frame or set(X.dtypes) == {FLOAT32})
        y = _numbers("y", y)
        self.y = y[:, 0] if y.shape[1:] == (1,) else y
        if len(self.shape) != 2 or self.y.shape != self.shape[:1]:
            raise ValueError(f"X must be rows × features and y one value a row, not {self.shape} and {y.shape}")
        if 0 in self.shape:
            raise ValueError(f"X has no {'columns' if self.shape[0] else 'rows'}")
        self.roundoff = 2.0**-24 if is_float32 else 2.0**-53
        is_float64 = not self.columns and self.X.dtype == self.y.dtype == np.float64
        self._chunk = self.shape[0] if is_float64 else max(ELEMENTS_PER_CHUNK // self.shape[1], FEWEST_ROWS)

    def __getitem__(self, rows: slice) -> tuple[np.ndarray, np.ndarray]:
        X = np.array([column[rows] for column in self.columns], float).T if self.columns else self.X[rows]
        return X.astype(float, copy=False), self.y[rows].astype(float, copy=False)

    def is_one_piece(self, cost: int = 1) -> bool:
        return self.shape[0] <= self._chunk and cost * work(*self.shape) < 2 * WORK_PER_THREAD

    def reduce(
        self,
        function: Callable[..., np.ndarray],
        merge: Callable[..., np.ndarray],
        longest: int = sys.maxsize,
        cost: int = 1,
    ) -> np.ndarray:
        """Applies `function` to chunks of at most `longest` rows, and merges the results in a fixed order."""
        rows, step = self.shape[0], min(longest, self._chunk)
        if rows <= step and self.is_one_piece(cost):
            return function(*self[:])

        def share(start: int, stop: int) -> np.ndarray:
            return reduce(merge, (function(*self[at : min(at + step, stop)]) for at in range(start, stop, step)))

        threads = max(min(thread_count(), rows // ROWS_PER_THREAD, cost * work(*self.shape) // WORK_PER_THREAD), 1)
        edges = [rows * i // threads for i in range(threads + 1)]
        others = in_background(share, edges[1:-1], edges[2:])
        return reduce(merge, others, share(*edges[:2]))


def _numbers(name: str, values: Any) -> np.ndarray:
    array: np.ndarray = values.to_numpy() if hasattr(values, "iloc") else np.asarray(values)  # asarray is slow there
    if array.dtype.kind not in "fiubO" or (hasattr(type(values), "recordmask") and values.mask.any()):
        raise ValueError(f"{name} must hold real numbers, none of them masked, not {array.dtype}")
    try:
        return array.astype(float) if array.dtype.kind == "O" else array
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} holds a missing value or text: {error}") from None


def _is_reordered(index: Any, other: Any) -> bool:
    return not index.equals(other) and len(index) == len(other) and bool(index.isin(other).all())


def _is_one_array(frame: Any) -> bool:
    """Whether a DataFrame turns into an array without a large copy."""
    return bool(frame.size <= ELEMENTS_PER_CHUNK or np.may_share_memory(frame.iloc[:1].values, frame.iloc[:1].values))
