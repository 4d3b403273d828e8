"""Hands the user's data to the dense kernels as float64, in chunks and on all cores, never copying it whole."""

import copy
import sys
from collections.abc import Callable
from functools import partial, reduce
from itertools import pairwise
from typing import Any

import numpy as np

from ..arrays import Matrix
from .pieces import cut, work
from .solution import Solution
from .threads import run_all

# Data of another type is converted in chunks that stay in cache, but long enough to repay their sums.
ELEMENTS_PER_CHUNK, FEWEST_ROWS = 2**16, 2**10
# Integers from here on are measured from the first row before they are rounded to float64, unless the last row differs
# from it by this share: beside such a spread, rounding is lost.
LARGE_INTEGER, WIDE_SPREAD = 2**32, 2**-10
NO_WEIGHTS = np.zeros(0)
FLOAT64 = np.dtype(float)
U, U32 = 2.0**-53, 2.0**-24
# A column within this many roundoffs of the span of the others may be dependent. float32 has few to spare.
DEPENDENT = {U: 100 * U, U32: 10 * U32}


class Rows:
    def __init__(self, X: Matrix, Y: np.ndarray, weights: np.ndarray | None, fit_intercept: bool) -> None:
        """Y is rows × targets."""
        self.X, self.Y, self.weights = X.values, Y, NO_WEIGHTS if weights is None else weights
        (self.rows, self.features), self.targets, self.fit_intercept = X.shape, Y.shape[1], fit_intercept
        self.counted = self.rows if weights is None else int(np.count_nonzero(weights))
        self.parts: list[Any] = [column[:, None] for column in X.values] if X.is_in_columns else [X.values]
        self.x_roundoff = U32 if all(part.dtype.char == "f" for part in self.parts) else U
        self.y_roundoff = U32 if Y.dtype.char == "f" else U
        self.is_float32 = self.x_roundoff == self.y_roundoff == U32
        self.origins = [origin(part, weights) if fit_intercept else None for part in (*self.parts, Y)]
        self._skips_unweighted = False
        is_ready = isinstance(self.X, np.ndarray) and self.X.dtype == Y.dtype == FLOAT64
        self._copied_rows = max(ELEMENTS_PER_CHUNK // (self.features + self.targets), FEWEST_ROWS)
        self._chunk = self.rows if is_ready else self._copied_rows

    def __getitem__(self, rows: slice) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        *parts, Y = (as_floats(part[rows], at) for part, at in zip((*self.parts, self.Y), self.origins, strict=True))
        X, weights = parts[0] if len(parts) == 1 else np.concatenate([part.T for part in parts]).T, self.weights[rows]
        return (X[weights > 0], Y[weights > 0], weights[weights > 0]) if self._skips_unweighted else (X, Y, weights)

    def without_unweighted(self) -> "Rows":
        """The same, but its chunks leave out the rows of weight zero."""
        if self.counted == self.rows:
            return self
        fewer = copy.copy(self)
        fewer._skips_unweighted, fewer._chunk = True, self._copied_rows
        return fewer

    def with_origin(self, solution: Solution) -> Solution:
        """The solution for the data as given, where integers were measured from the first row."""
        if all(origin is None for origin in self.origins):
            return solution
        sizes = [part.shape[1] for part in (*self.parts, self.Y)]
        moves = [
            np.zeros(size) if at is None else at.astype(float) for at, size in zip(self.origins, sizes, strict=True)
        ]
        b, factor, shift = solution.parameters, solution.factor, np.concatenate([[0], *moves[:-1]])
        b[:, 0] += moves[-1] - b @ shift
        if not factor or self.counted <= self.features:
            return solution
        return solution._replace(
            factor=factor._replace(shift=factor.shift + (shift if factor.order is None else shift[factor.order]))
        )

    def reduce(
        self, function: Callable[..., np.ndarray], merge: Callable[..., np.ndarray], longest: int = sys.maxsize,
        cost: float = 0,
    ) -> np.ndarray:  # fmt: skip
        """Applies `function` to chunks of at most `longest` rows, and merges the results in a fixed order.

        `cost` is the work of the pass, if it is not that of the Gram matrix.
        """
        step, columns = min(longest, self._chunk), self.features + self.targets - 1
        edges, threads = cut(self.rows, columns, cost or work(self.rows, columns))
        if threads == 1 and self.rows <= step:
            return function(*self[:])

        def piece(start: int, stop: int) -> np.ndarray:
            return reduce(merge, (function(*self[at : min(at + step, stop)]) for at in range(start, stop, step)))

        return reduce(merge, run_all([partial(piece, *ends) for ends in pairwise(edges)], threads))


def origin(part: Any, weights: np.ndarray | None) -> np.ndarray | None:
    """From where to measure each column of long integers, if any needs it. Only rows with a weight count."""
    if part.dtype.kind not in "iu" or part.dtype.itemsize < 8:
        return None
    first, last = (0, part.shape[0] - 1) if weights is None else np.flatnonzero(weights)[[0, -1]]
    ends = zip(*(_dense(part[row : row + 1])[0].tolist() for row in (first, last)), strict=True)
    found = [a if abs(a) >= LARGE_INTEGER and abs(a - b) < WIDE_SPREAD * abs(a) else 0 for a, b in ends]
    return np.array(found, part.dtype) if any(found) else None


def as_floats(chunk: Any, origin: np.ndarray | None) -> np.ndarray:
    chunk = _dense(chunk)
    if origin is None:
        return chunk.astype(float, copy=False)
    if chunk.dtype.kind not in "iu" or chunk.dtype.itemsize < 8:
        return np.subtract(chunk, origin, dtype=float)
    # In two halves, each exact, since the difference of two int64 need not fit one.
    high, low = (chunk >> 32).astype(float) - (origin >> 32), (chunk & 0xFFFFFFFF).astype(float) - (origin & 0xFFFFFFFF)
    return high * 2.0**32 + low


def _dense(chunk: Any) -> np.ndarray:
    return chunk if isinstance(chunk, np.ndarray) else chunk.toarray()
