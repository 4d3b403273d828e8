"""The gradient Aᵀw(y − Ab) − αb for sparse X, with each number held as the unevaluated sum of two floats."""

from contextlib import suppress

import numpy as np
from numba import njit

from ..problem import Problem

SPLITTER = 2.0**27 + 1


def gradient(problem: Problem, y: np.ndarray, high: np.ndarray, low: np.ndarray) -> np.ndarray:
    """At b = high + low, for one target. It is rounded only once it is whole, and nearly all of it has cancelled."""
    X = problem.X
    weights = np.ones(0) if problem.sample_weight is None else problem.sample_weight
    arrays = [X.data.astype(float, copy=False), X.indices, X.indptr, y, weights]
    return np.asarray(_gradient(*map(_read_only, arrays), problem.alpha, high, low, int(problem.fit_intercept)))


def _read_only(array: np.ndarray) -> np.ndarray:
    """So that one compiled version serves arrays in shared memory and others."""
    view = np.ascontiguousarray(array).view()
    view.flags.writeable = False
    return view


@njit  # type: ignore[untyped-decorator]
def _plus_product(high: float, low: float, a: float, b_high: float, b_low: float) -> tuple[float, float]:
    """Dekker's product and Knuth's sum, which need no fused multiplication."""
    a_top, b_top = a * SPLITTER - (a * SPLITTER - a), b_high * SPLITTER - (b_high * SPLITTER - b_high)
    a_rest, b_rest, product = a - a_top, b_high - b_top, a * b_high
    lost = ((a_top * b_top - product) + a_top * b_rest + a_rest * b_top) + a_rest * b_rest
    total = high + product
    part = total - high
    return total, low + (((high - (total - part)) + (product - part)) + (lost + a * b_low))


@njit  # type: ignore[untyped-decorator]
def _gradient(
    data: np.ndarray, indices: np.ndarray, indptr: np.ndarray, y: np.ndarray, weights: np.ndarray, alpha: float,
    high: np.ndarray, low: np.ndarray, first: int,
) -> np.ndarray:  # fmt: skip
    sums, lost = np.zeros(len(high)), np.zeros(len(high))
    for j in range(first, len(high)):
        sums[j], lost[j] = _plus_product(0.0, 0.0, -alpha, high[j], low[j])
    for row in range(len(y)):
        r_high, r_low = _plus_product(y[row], 0.0, -float(first), high[0], low[0])
        for k in range(indptr[row], indptr[row + 1]):
            r_high, r_low = _plus_product(r_high, r_low, -data[k], high[first + indices[k]], low[first + indices[k]])
        if len(weights):
            r_high, r_low = _plus_product(0.0, 0.0, weights[row], r_high, r_low)
        sums[0], lost[0] = _plus_product(sums[0], lost[0], float(first), r_high, r_low)
        for k in range(indptr[row], indptr[row + 1]):
            j = first + indices[k]
            sums[j], lost[j] = _plus_product(sums[j], lost[j], data[k], r_high, r_low)
    for j in range(len(high)):
        sums[j] += lost[j]
    return sums


with suppress(RuntimeError):  # Numba found nowhere to write
    _gradient.enable_caching()
