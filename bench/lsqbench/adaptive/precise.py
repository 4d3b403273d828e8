"""Solves from the double-double Gram matrix, by a Cholesky factorisation that pivots and so finds the rank.

Columns are numbered as in [1 X Y]. Each matrix here is a pair of arrays, `high` and `low`.
"""

import math

import numpy as np
from numba import types

from . import pairs
from .jit import OWN_MATRIX, OWN_VECTOR, helper, kernel
from .tiles import entry

U = 2.0**-53
# Less than this share of a column, as it was summed, is the noise of the sums.
RESOLUTION = 16 * U
# A column within rounding of the others is kept if it improves the fit by this many standard errors.
STANDARD_ERRORS = 10
# The rows of `state`, which has an entry for each column as they are now ordered. What is left of its squared norm
# comes in two parts. The raw norm is the one before the shift.
LEFT, LEFT_LOW, NORM, RAW_NORM, TRIAL = range(5)


@helper
def _sum(sums: np.ndarray, first: int, penalties: np.ndarray, i: int, j: int) -> tuple[float, float]:
    ones = (len(penalties) - first + 3) & ~3
    a, b = i - first if i >= first else ones, j - first if j >= first else ones
    high, low = entry(sums, a, b)
    return pairs.add(high, low, penalties[i] if i == j else 0.0, 0.0)


@helper
def _subtract_row(high: np.ndarray, low: np.ndarray, k: int, t: int) -> None:
    a_high, a_low = high[t, k], low[t, k]
    row_high, row_low, other_high, other_low = high[k, k:], low[k, k:], high[t, k:], low[t, k:]
    for i in range(len(row_high)):
        row_high[i], row_low[i] = pairs.minus_product(
            row_high[i], row_low[i], a_high, a_low, other_high[i], other_low[i]
        )


@helper
def _swap(rows: np.ndarray, count: int, k: int, pivot: int) -> None:
    for t in range(count):
        rows[t, k], rows[t, pivot] = rows[t, pivot], rows[t, k]


@helper
def _most_independent(state: np.ndarray, k: int, size: int, dependent: float) -> int:
    """The column that is furthest from the span of the first k, or -1 if all are within rounding of it."""
    pivot, best = -1, dependent**2
    for i in range(k, size):
        share = state[LEFT, i] / state[RAW_NORM, i] ** 2
        if (
            share > best * (1 + 1e-6) and state[LEFT, i] > (RESOLUTION * state[NORM, i]) ** 2
        ):  # near ties go to the earlier
            pivot, best = i, share
    return pivot


@helper
def _most_useful(
    sums: np.ndarray, first: int, penalties: np.ndarray, order: np.ndarray, high: np.ndarray, low: np.ndarray,
    state: np.ndarray, k: int, rows: int, roundoffs: tuple[float, float],
) -> int:  # fmt: skip
    """A column that improves a fit by ten standard errors, and by more than the rounding of y and its terms; or -1."""
    size = len(high)
    for i in range(k, size if rows > k + 1 else 0):
        for y in range(size, len(order) if state[LEFT, i] > (RESOLUTION * state[NORM, i]) ** 2 else 0):
            shared, lost = _sum(sums, first, penalties, order[i], order[y])
            for t in range(k):
                shared, lost = pairs.minus_product(shared, lost, high[t, i], low[t, i], high[t, y], low[t, y])
            slope = shared / state[LEFT, i]
            gain = shared * slope
            if gain * (rows - k - 1) > STANDARD_ERRORS**2 * (state[LEFT, y] - gain):
                terms = abs(slope) * state[RAW_NORM, i]
                for t in range(k - 1, first - 1, -1):  # the other slopes, with this column in the fit
                    value = high[t, y] - high[t, i] * slope
                    for s in range(t + 1, k):
                        value -= high[t, s] * state[TRIAL, s]
                    state[TRIAL, t] = value * high[t, t]
                    terms += abs(state[TRIAL, t]) * state[RAW_NORM, t]
                if math.sqrt(gain) > roundoffs[0] * terms + roundoffs[1] * state[RAW_NORM, y]:
                    return i
    return -1


@helper
def _eliminate(
    sums: np.ndarray, first: int, penalties: np.ndarray, order: np.ndarray, high: np.ndarray, low: np.ndarray,
    state: np.ndarray, k: int, pivot: int,
) -> None:  # fmt: skip
    """Fills row k of the factor. Its diagonal entry holds its own inverse."""
    order[k], order[pivot] = order[pivot], order[k]
    _swap(high, k, k, pivot)
    _swap(low, k, k, pivot)
    _swap(state, len(state), k, pivot)
    for i in range(k, len(order)):
        high[k, i], low[k, i] = _sum(sums, first, penalties, order[k], order[i])
    for t in range(k):
        _subtract_row(high, low, k, t)
    inverse_high, inverse_low = high[k, k], low[k, k] = pairs.inverse_root(high[k, k], low[k, k])
    for i in range(k + 1, len(order)):
        a, b = high[k, i], low[k, i] = pairs.multiply(high[k, i], low[k, i], inverse_high, inverse_low)
        state[LEFT, i], state[LEFT_LOW, i] = pairs.minus_product(state[LEFT, i], state[LEFT_LOW, i], a, b, a, b)


@helper
def _substitute_back(
    high: np.ndarray, low: np.ndarray, rank: int, order: np.ndarray, shifts: np.ndarray, first: int
) -> None:
    """Turns every column past the rank into its coefficients on the independent ones, with the shift undone."""
    for column in range(rank, len(order)):
        for k in range(rank - 1, -1, -1):
            a, b = high[k, column], low[k, column]
            for i in range(k + 1, rank):
                a, b = pairs.minus_product(a, b, high[k, i], low[k, i], high[i, column], low[i, column])
            high[k, column], low[k, column] = pairs.multiply(a, b, high[k, k], low[k, k])
        if first:
            a, b = pairs.add(high[0, column], low[0, column], shifts[order[column]], 0.0)
            for i in range(1, rank):
                a, b = pairs.minus_product(a, b, shifts[order[i]], 0.0, high[i, column], low[i, column])
            high[0, column], low[0, column] = a, b


@kernel(
    OWN_MATRIX,
    OWN_VECTOR,
    OWN_VECTOR,
    types.intp,
    types.intp,
    types.intp,
    types.float64,
    types.UniTuple(types.float64, 2),
)
def solve(
    sums: np.ndarray, shifts: np.ndarray, penalties: np.ndarray, rows: int, size: int, first: int, dependent: float,
    roundoffs: tuple[float, float],
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray]:  # fmt: skip
    """`shifts` and `penalties` have an entry for each column, in its scale; `roundoffs` are those of X and of y.

    Returns the columns' order, with the independent ones first; their triangular factor; the coefficients on them
    of every other column and each target; the `state`; and the squared norm of each target about its mean.
    """
    order, state, totals = np.arange(len(shifts)), np.zeros((5, len(shifts))), np.zeros(len(shifts) - size)
    weight = _sum(sums, first, penalties, 0, 0)[0]
    for j in range(len(order)):
        state[LEFT, j], state[LEFT_LOW, j] = _sum(sums, first, penalties, j, j)
        raw = state[LEFT, j] + shifts[j] * (2 * _sum(sums, first, penalties, 0, j)[0] + shifts[j] * weight)
        state[NORM, j], state[RAW_NORM, j] = math.sqrt(state[LEFT, j]), math.sqrt(raw)
    high, low, rank = np.zeros((size, len(order))), np.zeros((size, len(order))), 0
    while rank < size:
        for t in range(len(totals) if rank <= first else 0):
            totals[t] = state[LEFT, size + t]
        pivot = _most_independent(state, rank, size, dependent) if rank >= first else 0
        if pivot < 0:
            pivot = _most_useful(sums, first, penalties, order, high, low, state, rank, rows, roundoffs)
        if pivot < 0:
            break
        _eliminate(sums, first, penalties, order, high, low, state, rank, pivot)
        rank += 1
    _substitute_back(high, low, rank, order, shifts, first)
    R, found = np.zeros((rank, rank)), np.zeros((rank, len(order) - rank))
    for k in range(rank):
        for i in range(k, rank):
            R[k, i] = high[k, i] if i > k else 1 / high[k, k]
        for i in range(rank, len(order)):
            found[k, i - rank] = high[k, i] + low[k, i]
    return order, R, found, state, totals
