"""Iterative refinement, with r = y − Ab and Aᵀwr taken from the original data in double-double."""

import math

import numpy as np
from numba import types

from . import pairs, quick
from .jit import MATRIX, OWN_MATRIX, OWN_VECTOR, VECTOR, helper, kernel
from .simd import filled, fma, load, repeated, store, tiled
from .tiles import BLOCK, HIGH, LOW, SPARE_ROWS, TILE, add_block, pack


@helper
def _sum_of_four(high: np.ndarray, low: np.ndarray, at: int, step: int) -> tuple[float, float]:
    a, b = pairs.add(high[at], low[at], high[at + step], low[at + step])
    c, d = pairs.add(high[at + 2 * step], low[at + 2 * step], high[at + 3 * step], low[at + 3 * step])
    return pairs.add(a, b, c, d)


@helper
def _residuals(
    tile: np.ndarray, count: int, factors: np.ndarray, intercept: float, parts: np.ndarray, r: np.ndarray
) -> None:
    """Four rows of four columns at a time. Rows past the end get zero, so that they add nothing."""
    for row in range(0, count, 4):
        high = low = filled(0.0, 16)
        for panel in range(len(tile)):
            high, low = pairs.accumulate(high, low, load(tile, (panel, row, 0), 16), tiled(factors, (4 * panel,), 16))
        store(parts, (0, 4 * row), high)
        store(parts, (1, 4 * row), low)
    for row in range(count):
        a, b = _sum_of_four(parts[0], parts[1], 4 * row, 1)
        r[0, row], r[1, row] = pairs.add(a, b, -intercept, 0.0)
    for row in range(count, TILE):
        r[0, row] = r[1, row] = 0.0


@kernel(MATRIX, MATRIX, VECTOR, VECTOR)
def gradient(X: np.ndarray, y: np.ndarray, weights: np.ndarray, parameters: np.ndarray) -> np.ndarray:
    """For one target. A block a panel, with four partial sums for each column; the last has Σwr, and then Σwr²."""
    rows, features = X.shape
    panels, first = (features + 4) >> 2, len(parameters) - features
    factors, no_shift = np.zeros(4 * panels), np.zeros(4 * panels)
    for j in range(features):  # what fills the last panel up gets zero
        factors[j] = -parameters[first + j]
    factors[features] = 1.0
    sums, tile = np.zeros((panels + 1, BLOCK)), np.zeros((panels, (rows if rows < TILE else TILE) + SPARE_ROWS, 4))
    parts, r = np.zeros((2, 4 * TILE)), np.zeros((2, TILE))
    for start in range(0, rows, TILE):
        count = rows - start if rows - start < TILE else TILE
        pack(X, y, start, count, no_shift, tile, 4 * panels)
        _residuals(tile, count, factors, parameters[0] * first, parts, r)
        total = lost = square = 0.0
        for row in range(count):
            plain = r[0, row]
            if len(weights):
                r[0, row], r[1, row] = pairs.multiply(plain, r[1, row], weights[start + row], 0.0)
            total, lost = pairs.add_float(total, lost + r[1, row], r[0, row])
            square += plain * r[0, row]
        sums[panels, HIGH], sums[panels, LOW] = pairs.add(sums[panels, HIGH], sums[panels, LOW], total, lost)
        sums[panels, HIGH + 1] += square
        for panel in range(panels):
            high = low = filled(0.0, 16)
            for row in range(0, count, 4):
                block = load(tile, (panel, row, 0), 16)
                high, low = pairs.accumulate(high, low, block, repeated(r, (0, row), 16))
                low = fma(block, repeated(r, (1, row), 16), low)
            add_block(sums, panel, high, low)
    return sums


@kernel(OWN_MATRIX, OWN_VECTOR, OWN_VECTOR, types.intp, types.float64)
def rounded(sums: np.ndarray, parameters: np.ndarray, shift: np.ndarray, features: int, alpha: float) -> np.ndarray:
    """The gradient for the shifted columns, with the penalty's part. `shift` has an entry for each parameter."""
    first, ones = len(parameters) - features, len(sums) - 1
    total, lost = sums[ones, HIGH], sums[ones, LOW]
    found = np.zeros(len(parameters))
    found[0] = total + lost
    for j in range(features):
        high, low = _sum_of_four(sums[j >> 2, HIGH:], sums[j >> 2, LOW:], j & 3, 4)
        high, low = pairs.minus_product(high, low, shift[first + j], 0.0, total, lost)
        found[first + j] = pairs.minus_product(high, low, alpha, 0.0, parameters[first + j], 0.0)[0]
    return found


@kernel(OWN_VECTOR, OWN_MATRIX, OWN_MATRIX, OWN_MATRIX, types.intp, types.intp, types.float64)
def correct(
    b: np.ndarray, sums: np.ndarray, R: np.ndarray, columns: np.ndarray, rows: int, first: int, alpha: float
) -> tuple[float, float]:
    """Adds (RᵀR)⁻¹ times the gradient to b. Returns the new shortfall, and the new sum of squared residuals."""
    size, square = len(b), sums[len(sums) - 1, HIGH + 1] + sums[len(sums) - 1, LOW + 1]
    slope = rounded(sums, b, columns[quick.SHIFT], size - first, alpha)
    for k in range(size):
        R[k, size] = slope[k] / R[k, k]
        for i in range(k + 1, size):
            slope[i] -= R[k, size] * R[k, i]
    step, moved = slope, 0.0
    square -= quick.substitute_back(R, size, step)
    for j in range(first, size):
        square -= alpha * step[j] * (2 * b[j] + step[j])
        moved += columns[quick.SHIFT, j] * step[j]
    for j in range(size):
        b[j] += step[j] - (moved if j == 0 else 0.0)
    square = square if square > 0 else 0.0
    error = quick.noise(rows, size - first) * quick.norm(step, columns[quick.NORM])
    return quick.shortfall(b, error, math.sqrt(square), columns), square
