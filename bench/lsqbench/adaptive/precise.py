"""Solves from the double-double Gram matrix, by a Cholesky factorisation that pivots and so finds the rank."""

import math

import numpy as np
from numba import types

from . import pairs
from .gram import entry
from .jit import MATRIX, SUMS, VECTOR, helper, kernel

# A column within this many roundoffs of the span of the others is dependent. float32 has few to spare.
DEPENDENT, DEPENDENT_IN_FLOAT32 = 100, 10
# Keeps the scale factor finite for a column of subnormal numbers.
LOWEST_EXPONENT = -1000


@kernel(MATRIX, VECTOR)
def extremes(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The largest magnitude in each column of X, then the largest y and −y. NaN is left to show in the sums."""
    rows, features = X.shape
    found = np.zeros(features + 2)
    for start in range(0, rows, 64):
        for j in range(features):
            top = found[j]
            for value in X[start : start + 64, j]:
                top = abs(value) if abs(value) > top else top
            found[j] = top
    high, low = -np.inf, np.inf
    for value in y:
        high, low = value if value > high else high, value if value < low else low
    found[features], found[features + 1] = high, -low
    return found


@kernel(VECTOR, types.boolean)
def exact_shift_and_scale(found: np.ndarray, fit_intercept: bool) -> tuple[np.ndarray, np.ndarray]:
    """Powers of two that bring each column to at most 1, and a shift for y where it cannot round."""
    features = len(found) - 2
    shift, scale = np.zeros(features + 1), np.empty(features + 1)
    high, low = found[features], -found[features + 1]
    if fit_intercept and (0 < high <= 2 * low or 0 > low >= 2 * high):  # Sterbenz's lemma
        shift[features] = low
    for j in range(features + 1):
        largest = found[j] if j < features else max(high, -low)
        scale[j] = math.ldexp(1.0, -max(math.frexp(largest)[1], LOWEST_EXPONENT))
    return shift, scale


@helper
def _subtract_row(high: np.ndarray, low: np.ndarray, k: int, t: int) -> None:
    a_high, a_low = high[t, k], low[t, k]
    row_high, row_low, other_high, other_low = high[k, k:], low[k, k:], high[t, k:], low[t, k:]
    for i in range(len(row_high)):
        row_high[i], row_low[i] = pairs.minus_product(
            row_high[i], row_low[i], a_high, a_low, other_high[i], other_low[i]
        )


@helper
def _factor(sums: np.ndarray, order: np.ndarray, high: np.ndarray, low: np.ndarray, tolerance: float) -> int:
    """Fills the rows of R, with y as a last column, and returns the rank. The last row holds what is left
    of each diagonal entry; each finished diagonal entry holds its own inverse."""
    size = len(order) - 1
    for i in range(size):
        high[size, i], low[size, i] = entry(sums, 0, order[i], order[i]), entry(sums, 1, order[i], order[i])
    for k in range(size):
        pivot, best = k, 0.0
        for i in range(k, size):
            share = high[size, i] / entry(sums, 0, order[i], order[i])
            if share > best * (1 + 1e-6):  # near ties go to the earlier column
                pivot, best = i, share
        if best <= tolerance**2:
            return k
        order[k], order[pivot] = order[pivot], order[k]
        for t in range(size + 1):
            if t < k or t == size:
                high[t, k], high[t, pivot] = high[t, pivot], high[t, k]
                low[t, k], low[t, pivot] = low[t, pivot], low[t, k]
        for i in range(k, size + 1):
            high[k, i], low[k, i] = entry(sums, 0, order[k], order[i]), entry(sums, 1, order[k], order[i])
        for t in range(k):
            _subtract_row(high, low, k, t)
        inverse_high, inverse_low = high[k, k], low[k, k] = pairs.inverse_root(high[k, k], low[k, k])
        for i in range(k + 1, size + 1):
            a, b = high[k, i], low[k, i] = pairs.multiply(high[k, i], low[k, i], inverse_high, inverse_low)
            high[size, i], low[size, i] = pairs.minus_product(high[size, i], low[size, i], a, b, a, b)
    return size


@kernel(SUMS, VECTOR, types.boolean, types.float64)
def solve(sums: np.ndarray, scale: np.ndarray, fit_intercept: bool, roundoff: float) -> np.ndarray | None:
    """The Cholesky factor with the parameters as a last row, or None if the data is not finite.

    Dependent columns have zeros in both.
    """
    features, first = len(scale) - 1, int(fit_intercept)
    size = features + first
    order = np.empty(size + 1, np.intp)
    for j in range(size + 1):
        order[j] = j - first if j >= first else features + 1
        if not entry(sums, 0, order[j], order[j]) < np.inf:
            return None
    high, low = np.zeros((size + 1, size + 1)), np.zeros((size + 1, size + 1))
    rank = _factor(sums, order, high, low, roundoff * (DEPENDENT if roundoff < 1e-10 else DEPENDENT_IN_FLOAT32))
    for k in range(rank - 1, -1, -1):
        a, b = high[k, size], low[k, size]
        for i in range(k + 1, rank):
            a, b = pairs.minus_product(a, b, high[k, i], low[k, i], high[i, size], low[i, size])
        high[k, size], low[k, size] = pairs.multiply(a, b, high[k, k], low[k, k])
    table = np.zeros((size + 1, size))
    for i in range(rank):
        is_ones = order[i] > features
        j = 0 if is_ones else order[i] + first
        for k in range(i):
            table[k, j] = high[k, i]
        table[i, j] = 1 / high[i, i]
        table[size, j] = (high[i, size] + low[i, size]) * ((1.0 if is_ones else scale[order[i]]) / scale[features])
    return table
