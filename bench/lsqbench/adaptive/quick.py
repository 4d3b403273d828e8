"""Solves from the float64 Gram matrix, if an estimate of the error says that this is enough."""

import math

import numpy as np
from numba import types

from .gram import TILE, choose_shift, entry, gram
from .jit import MATRIX, SUMS, VECTOR, helper, kernel
from .simd import fma, load, total, vector

U = 2.0**-53
# The estimated relative error that may pass, in roundoffs of the input: 4e-13 for float64.
ALLOWED_ROUNDOFFS = 3600
# float32 holds seven digits, so nine are plenty.
ALLOWED_AT_MOST = 1e-9
# A column this close to depending on the others, in roundoffs, is left to the path that finds the rank.
NEARLY_DEPENDENT = 1e4
# Beyond these sums of squares, products may have overflowed or lost bits to underflow.
SMALLEST, LARGEST = 1e-200, 1e200


@helper
def _dot(L: np.ndarray, i: int, j: int, length: int) -> float:
    head, result = length & ~7, 0.0
    if head:
        lanes = vector((0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0))
        for k in range(0, head, 8):
            lanes = fma(load(L, (i, k), 8), load(L, (j, k), 8), lanes)
        result = total(lanes)
    for k in range(head, length):
        result = fma(L[i, k], L[j, k], result)
    return result


@helper
def _factor(sums: np.ndarray, features: int, first: int, table: np.ndarray, norms: np.ndarray) -> bool:
    """Cholesky of [1 X y], whose last row is then L⁻¹Aᵀy. Below it goes L⁻¹ of a worst-case error."""
    size = features + first
    for j in range(size + 1):
        column = j - first if j >= first else features + 1
        square = entry(sums, 0, column, column)
        if not SMALLEST < square < LARGEST:
            return False
        norms[j] = math.sqrt(square)
        if j == size:
            break
        pivot = square - _dot(table, j, j, j)
        if not pivot > 0:
            return False
        table[j, j] = math.sqrt(pivot)
        inverse = 1 / table[j, j]
        for i in range(j + 1, size + 1):
            table[i, j] = (entry(sums, 0, i - first, column) - _dot(table, i, j, j)) * inverse
        # As in LINPACK's condition estimate, each sign is chosen to make the solution grow.
        so_far = -_dot(table, size + 1, j, j)
        table[size + 1, j] = (so_far + math.copysign(norms[j], so_far)) * inverse
    return True


@helper
def _substitute_back(table: np.ndarray, row: int) -> None:
    for j in range(table.shape[1] - 1, -1, -1):
        value = table[row, j] = table[row, j] / table[j, j]
        for k in range(j):
            table[row, k] -= value * table[j, k]


@kernel(SUMS, VECTOR, types.intp, types.boolean, types.float64)
def solve(
    sums: np.ndarray, shift: np.ndarray, rows: int, fit_intercept: bool, roundoff: float
) -> np.ndarray | None:
    """The Cholesky factor with the parameters as a last row, or None if they cannot be trusted."""
    features, first = len(shift) - 1, int(fit_intercept)
    size = features + first
    table, norms = np.zeros((size + 2, size)), np.empty(size + 1)
    if not _factor(sums, features, first, table, norms):
        return None
    _substitute_back(table, size)
    _substitute_back(table, size + 1)
    b, wobble = table[size], table[size + 1]
    # Squared norms of the solution and its error: as solved; over the slopes; and with the shift undone.
    solved = slopes = slopes_error = whole = whole_error = moved = moved_error = 0.0
    for j in range(first, size):
        centred = raw = norms[j] ** 2
        if fit_intercept:
            centred -= table[j, 0] ** 2
            table[j, 0] += shift[j - 1] * table[0, 0]
            raw = centred + table[j, 0] ** 2
            moved, moved_error = moved + shift[j - 1] * b[j], moved_error + (shift[j - 1] * wobble[j]) ** 2
        if not table[j, j] ** 2 > (NEARLY_DEPENDENT * roundoff) ** 2 * raw:
            return None
        solved += (norms[j] * b[j]) ** 2
        slopes, slopes_error = slopes + centred * b[j] ** 2, slopes_error + centred * wobble[j] ** 2
        whole, whole_error = whole + raw * b[j] ** 2, whole_error + raw * wobble[j] ** 2
    if fit_intercept:
        solved += rows * b[0] ** 2
        b[0] += shift[features] - moved
        whole, whole_error = whole + rows * b[0] ** 2, whole_error + rows * (wobble[0] ** 2 + moved_error)
    # The tiles' rounding errors average out, down to that of the sum itself.
    noise = U * max(3 * math.sqrt(TILE / max(rows, TILE)), 0.75) * (math.sqrt(solved) + norms[size])
    allowed = min(ALLOWED_ROUNDOFFS * roundoff, ALLOWED_AT_MOST) / noise
    if not (
        math.sqrt(slopes_error / slopes) < allowed
        and math.sqrt(whole_error / whole) < allowed
        and whole < math.inf
    ):
        return None
    return table[: size + 1]


@kernel(MATRIX, VECTOR)
def shift_for(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    shift = np.zeros(X.shape[1] + 1)
    choose_shift(X, y, shift)
    return shift


@kernel(MATRIX, VECTOR, types.boolean)
def solve_small(X: np.ndarray, y: np.ndarray, fit_intercept: bool) -> np.ndarray | None:
    """All the steps in one call, for float64 problems too small to repay threads."""
    shift = np.zeros(X.shape[1] + 1)
    if fit_intercept:
        choose_shift(X, y, shift)
    return solve(gram(X, y, shift, np.ones(len(shift)), False), shift, len(y), fit_intercept, U)
