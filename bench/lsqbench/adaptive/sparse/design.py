"""Passes over the rows of a CSR matrix, on all cores. The column of ones is the last, whether or not it is fitted."""

from collections.abc import Callable
from functools import partial, reduce
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np

from .. import pairs
from ..jit import kernel
from ..simd import fma, load, muladd, store, vector
from ..threads import run_all, thread_count

Result = TypeVar("Result")
# A thread must have this many entries to repay its waking, and this many for each column to repay its own sums.
ENTRIES_PER_THREAD, ENTRIES_PER_COLUMN = 100_000, 2
# Beyond these sums of squares, products overflow or underflow.
SMALLEST, LARGEST = 1e-200, 1e200
# A column is far from zero when less than this share of its squared norm is about its mean.
FAR = 1e-6
Csr = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]  # values, columns, the rows' starts, and weights if any


class Design:
    def __init__(self, X: Any, weights: np.ndarray | None, fit_intercept: bool, alpha: float) -> None:
        self.rows, self.features = X.shape
        self.entries, self.fit_intercept = int(X.nnz), fit_intercept
        # Unsigned, which spares Numba a test for negative indices.
        columns, starts = (frozen(array).view(f"u{array.itemsize}") for array in (X.indices, X.indptr))
        values = X.data if X.dtype in (np.float64, np.float32) else X.data.astype(float)
        self.csr: Csr = frozen(values), columns, starts, frozen(np.zeros(0) if weights is None else weights)
        self.penalties = np.append(np.full(self.features, alpha), 0.0)
        most = self.entries // max(ENTRIES_PER_THREAD, ENTRIES_PER_COLUMN * self.features)
        self.threads = min(thread_count(), most) if most > 1 else 1
        self._edges = [self.rows * i // self.threads for i in range(self.threads + 1)]
        self.counts, self.totals, squares, counted = reduce(np.add, self.each(_column_sums, self.features)).T.copy()
        self.squares = squares + self.penalties
        # Of the columns less their means. Where those cancel, the rounding of the sums stands in.
        centred = squares - fit_intercept * self.totals**2 / self.totals[-1]
        self.spreads = np.maximum(centred + self.penalties, 1e-10 * self.squares)[:-1]
        self.is_in_range = bool(((self.squares < LARGEST) & ((self.squares > SMALLEST) | (counted == 0))).all())
        # Columns with an entry in every row that counts, and far from zero. A shift leaves them as sparse.
        self.is_far = ((counted == counted[-1]) & (centred < FAR * squares))[:-1]

    def each(self, function: Callable[..., Result], *arguments: Any) -> list[Result]:
        """Calls a kernel on each thread's rows."""
        return run_all([partial(function, self.csr, *ends, *arguments) for ends in pairwise(self._edges)], self.threads)

    def product(self, b: np.ndarray) -> np.ndarray:
        """(AᵀwA + α) b."""
        return sum(self.each(_product, b), self.penalties * b)

    def first_gradient(self, centred: np.ndarray) -> np.ndarray:
        """Aᵀwy in float64, which is as good as the correction that will be made from it."""
        slope = np.sum(self.each(_transposed, centred, self.features), axis=0)
        slope[-1] *= self.fit_intercept
        return slope

    def gradient(self, y: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, float]:
        """Aᵀw(y − Ab) − αb in double-double, rounded; and the weighted sum of squared residuals."""
        sums, squares = zip(*self.each(_gradient, y, b), strict=True)
        slope = _total(np.stack(sums), self.penalties, b)
        slope[-1] *= self.fit_intercept
        return slope, sum(squares)


def frozen(array: np.ndarray) -> np.ndarray:
    """Contiguous and read-only, so that one compiled version serves all."""
    view = np.ascontiguousarray(array).view()
    view.flags.writeable = False
    return view


@kernel()
def _column_sums(csr: Csr, start: int, stop: int, features: int) -> np.ndarray:
    """For each column: the count of its entries; their weighted sum and squares; and how many add to those."""
    values, columns, starts, weights = csr
    sums, total, counted = np.zeros((features + 1, 4)), 0.0, 0
    for row in range(start, stop):
        weight = weights[row] if len(weights) else 1.0
        total, counted = total + weight, counted + (weight > 0)
        for k in range(starts[row], starts[row + 1]):
            at, weighted = (columns[k], 0), weight * values[k]
            store(sums, at, load(sums, at, 4) + vector((1.0, weighted, weighted * values[k], 1.0 if weighted else 0.0)))
    sums[features, 0], sums[features, 1], sums[features, 2], sums[features, 3] = stop - start, total, total, counted
    return sums


@kernel()
def _product(csr: Csr, start: int, stop: int, b: np.ndarray) -> np.ndarray:
    """Each row is read once from memory, for both of its products."""
    values, columns, starts, weights = csr
    found, total, intercept, one = np.zeros(len(b)), 0.0, b[-1], np.uint64(1)
    for row in range(np.uint64(start), np.uint64(stop)):
        first, end = np.uint64(starts[row]), np.uint64(starts[row + one])
        k, even, odd = first, intercept, 0.0
        while k + one < end:  # two sums, so that neither waits for the other
            even = muladd(np.float64(values[k]), b[columns[k]], even)
            odd = muladd(np.float64(values[k + one]), b[columns[k + one]], odd)
            k += one + one
        fitted = even + (odd + values[k] * b[columns[k]] if k < end else odd)
        fitted *= weights[row] if len(weights) else 1.0
        total += fitted
        k = first
        while k < end:  # on short rows, quicker than `for`
            found[columns[k]] = muladd(np.float64(values[k]), fitted, found[columns[k]])
            k += one
    found[-1] = total
    return found


@kernel()
def _transposed(csr: Csr, start: int, stop: int, y: np.ndarray, features: int) -> np.ndarray:
    values, columns, starts, weights = csr
    found, total = np.zeros(features + 1), 0.0
    for row in range(start, stop):
        weighted = y[row] * (weights[row] if len(weights) else 1.0)
        total += weighted
        for k in range(starts[row], starts[row + 1]):
            found[columns[k]] += values[k] * weighted
    found[-1] = total
    return found


@kernel()
def _gradient(csr: Csr, start: int, stop: int, y: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, float]:
    values, columns, starts, weights = csr
    sums, total, lost, square = np.zeros((len(b), 2)), 0.0, 0.0, 0.0
    for row in range(start, stop):
        high, low = pairs.add_float(y[row], 0.0, -b[-1])
        for k in range(starts[row], starts[row + 1]):
            high, low = pairs.accumulate(high, low, -np.float64(values[k]), b[columns[k]])
        plain = high + low
        if len(weights):
            high, low = pairs.multiply(high, low, weights[row], 0.0)
        square += plain * (high + low)
        total, lost = pairs.add_float(total, lost + low, high)
        for k in range(starts[row], starts[row + 1]):
            j, value = columns[k], np.float64(values[k])
            sums[j, 0], sums[j, 1] = pairs.accumulate(sums[j, 0], fma(value, low, sums[j, 1]), value, high)
    sums[-1, 0], sums[-1, 1] = total, lost
    return sums, square


@kernel()
def _total(sums: np.ndarray, penalties: np.ndarray, b: np.ndarray) -> np.ndarray:
    found = np.zeros(len(b))
    for j in range(len(b)):
        high, low = pairs.multiply(-penalties[j], 0.0, b[j], 0.0)
        for thread in range(len(sums)):
            high, low = pairs.add(high, low, sums[thread, j, 0], sums[thread, j, 1])
        found[j] = high
    return found
