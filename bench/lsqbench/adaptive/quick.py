"""Solves from the float64 Gram matrix, and estimates the error of doing so."""

import math

import numpy as np
from numba import types

from .gram import TILE, entry, gram
from .jit import MATRIX, SUMS, VECTOR, helper, kernel
from .simd import fma, load, store, vector

U = 2.0**-53
# The estimated relative error that may pass. On data with repeated rows the true one was up to 5 times larger.
ALLOWED_ERROR = 1.5e-13
# Where the intercept outweighs the slopes by more than this, its rounding would spoil their refinement.
TOP_HEAVY = 1e7
# A column this close to depending on the others, in roundoffs, is left to the path that finds the rank.
NEARLY_DEPENDENT = 1e4
# Beyond these sums of squares, products may have overflowed or lost bits to underflow.
SMALLEST, LARGEST = 1e-200, 1e200
# The shift is the mean of this many rows, evenly spaced: near enough to the true mean to stop cancellation.
SHIFT_ROWS = 16
LANES = 16


@kernel(MATRIX, VECTOR)
def shift_for(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    rows, features = X.shape
    count, shift = min(rows, SHIFT_ROWS), np.zeros(features + 1)
    for k in range(count):
        row = (2 * k + 1) * rows // (2 * count)
        for j in range(features):
            shift[j] += X[row, j]
        shift[features] += y[row]
    for j in range(features + 1):
        shift[j] /= count
    return shift


@helper
def _factor(sums: np.ndarray, features: int, first: int, R: np.ndarray, norms: np.ndarray) -> bool:
    """Cholesky of [1 X y]. y's column becomes R⁻ᵀAᵀy, and the one after it R⁻ᵀ of a worst-case error."""
    size = features + first
    for k in range(size + 1):
        column = k - first if k >= first else features + 1
        if not SMALLEST < entry(sums, 0, column, column) < LARGEST:
            return False
        norms[k] = math.sqrt(entry(sums, 0, column, column))
        if k == size:
            break
        R[k, k] = entry(sums, 0, column, column)
        for i in range(k + 1, size + 1):
            R[k, i] = entry(sums, 0, column, i - first)
        for i in range(k, size + 2, LANES):
            row = load(R, (k, i), LANES)
            for t in range(k):
                a = -R[t, k]
                row = fma(vector((a, a, a, a, a, a, a, a, a, a, a, a, a, a, a, a)), load(R, (t, i), LANES), row)
            store(R, (k, i), row)
        if not R[k, k] > 0:
            return False
        # As in LINPACK's condition estimate, each sign is chosen to make the solution grow.
        R[k, size + 1] += math.copysign(norms[k], R[k, size + 1])
        inverse = 1 / math.sqrt(R[k, k])
        for i in range(k, size + 2):
            R[k, i] *= inverse
    return True


@helper
def substitute_back(R: np.ndarray, rhs: np.ndarray, out: np.ndarray) -> None:
    for k in range(len(rhs) - 1, -1, -1):
        value = rhs[k]
        for i in range(len(rhs) - 1, k, -1):
            value = fma(-R[k, i], out[i], value)
        out[k] = value * (1 / R[k, k])


@kernel(SUMS, VECTOR, types.intp, types.boolean, types.float64)
def solve(
    sums: np.ndarray, shift: np.ndarray, rows: int, fit_intercept: bool, roundoff: float
) -> tuple[np.ndarray, float]:
    """The Cholesky factor with the parameters as a last row, and their relative error: NaN if they are useless."""
    features, first = len(shift) - 1, int(fit_intercept)
    size = features + first
    R = np.zeros((size + 3, size + 2 + LANES))
    table, b, wobble, norms = R[: size + 1, :size], R[size], R[size + 1], R[size + 2]
    if not _factor(sums, features, first, R, norms):
        return table, math.nan
    substitute_back(R, R[:size, size], b)
    substitute_back(R, R[:size, size + 1], wobble)
    # Squared norms of the solution and its error: as solved; over the slopes; and with the shift undone.
    solved = slopes = slopes_error = whole = whole_error = moved = moved_error = 0.0
    for j in range(first, size):
        centred = raw = norms[j] ** 2
        if fit_intercept:
            centred -= R[0, j] ** 2
            R[0, j] += shift[j - 1] * R[0, 0]
            raw = centred + R[0, j] ** 2
            moved, moved_error = moved + shift[j - 1] * b[j], moved_error + (shift[j - 1] * wobble[j]) ** 2
        if not R[j, j] ** 2 > (NEARLY_DEPENDENT * roundoff) ** 2 * raw:
            return table, math.nan
        solved += (norms[j] * b[j]) ** 2
        slopes, slopes_error = (
            slopes + (math.sqrt(centred) * b[j]) ** 2,
            slopes_error + centred * wobble[j] ** 2,
        )
        whole, whole_error = whole + (math.sqrt(raw) * b[j]) ** 2, whole_error + raw * wobble[j] ** 2
    if fit_intercept:
        solved += rows * b[0] ** 2
        b[0] += shift[features] - moved
        whole, whole_error = whole + rows * b[0] ** 2, whole_error + rows * (wobble[0] ** 2 + moved_error)
    # The tiles' rounding errors average out, down to that of the sum itself.
    noise = U * max(3 * math.sqrt(TILE / max(rows, TILE)), 0.75) * (math.sqrt(solved) + norms[size])
    error = noise * max(math.sqrt(slopes_error / slopes), math.sqrt(whole_error / whole))
    is_usable = whole < math.inf and (error < ALLOWED_ERROR or whole < TOP_HEAVY**2 * slopes)
    return table, error if is_usable else math.nan


@kernel(MATRIX, VECTOR, types.boolean, types.float64)
def solve_small(X: np.ndarray, y: np.ndarray, fit_intercept: bool, roundoff: float) -> tuple[np.ndarray, float]:
    """All the steps in one call, for problems too small to repay threads."""
    shift = shift_for(X, y) if fit_intercept else np.zeros(X.shape[1] + 1)
    return solve(gram(X, y, shift, np.ones(len(shift)), False), shift, len(y), fit_intercept, roundoff)
