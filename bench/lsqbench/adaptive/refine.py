"""One step of iterative refinement, with r = y − Ab and Aᵀr taken from the original data in double-double."""

import numpy as np
from numba import types

from . import pairs
from .gram import TILE, ZEROS, add_block, pack, panels_for, prepare
from .jit import MATRIX, SUMS, VECTOR, helper, kernel
from .quick import substitute_back
from .simd import fma, load, repeated, store, tiled, vector


@helper
def _sum_of_four(high: np.ndarray, low: np.ndarray, at: int, step: int) -> tuple[float, float]:
    a, b = pairs.add(high[at], low[at], high[at + step], low[at + step])
    c, d = pairs.add(high[at + 2 * step], low[at + 2 * step], high[at + 3 * step], low[at + 3 * step])
    return pairs.add(a, b, c, d)


@helper
def _residuals(tile: np.ndarray, count: int, weights: np.ndarray, parts: np.ndarray, r: np.ndarray) -> None:
    """Four rows of four columns at a time. Rows past the end get zero, so that they add nothing."""
    for row in range(0, count, 4):
        high = low = vector(ZEROS)
        for panel in range(len(tile)):
            high, low = pairs.accumulate(high, low, load(tile, (panel, row, 0), 16), tiled(weights, (4 * panel,), 16))
        store(parts, (0, 4 * row), high)
        store(parts, (1, 4 * row), low)
    for row in range(count):
        r[0, row], r[1, row] = _sum_of_four(parts[0], parts[1], 4 * row, 1)
    for row in range(count, TILE):
        r[0, row] = r[1, row] = 0.0


@kernel(MATRIX, VECTOR, VECTOR)
def gradient(X: np.ndarray, y: np.ndarray, parameters: np.ndarray) -> np.ndarray:
    """Aᵀr as one block a panel: four partial sums for each of its columns."""
    rows, features = X.shape
    panels, first = panels_for(features), len(parameters) - features
    weights, zeros, ones = np.zeros(4 * panels), np.zeros(features + 1), np.ones(features + 1)
    for j in range(features):
        weights[j] = -parameters[first + j]
    weights[features], weights[features + 1] = 1.0, -parameters[0] * first
    sums, tile = np.zeros((2, panels, 1, 16)), np.zeros((panels, TILE + 2, 4))
    parts, r = np.empty((2, 4 * TILE)), np.empty((2, TILE))
    prepare(tile, features)
    for start in range(0, rows, TILE):
        count = min(TILE, rows - start)
        pack(X, y, start, count, zeros, ones, tile)
        _residuals(tile, count, weights, parts, r)
        for panel in range(panels):
            high = low = vector(ZEROS)
            for row in range(0, count, 4):
                block = load(tile, (panel, row, 0), 16)
                high, low = pairs.accumulate(high, low, block, repeated(r, (0, row), 16))
                low = fma(block, repeated(r, (1, row), 16), low)
            add_block(sums, 0, panel, high, low)
    return sums


@kernel(types.float64[:, :], SUMS, types.intp)
def correct(table: np.ndarray, sums: np.ndarray, features: int) -> None:
    """Adds (RᵀR)⁻¹Aᵀr to the parameters in the table's last row."""
    size = table.shape[1]
    step = np.empty(size)
    for k in range(size):
        j = k - (size - features) if k >= size - features else features + 1
        step[k] = _sum_of_four(sums[0, j >> 2, 0], sums[1, j >> 2, 0], j & 3, 4)[0]
    for k in range(size):
        step[k] /= table[k, k]
        for i in range(k + 1, size):
            step[i] -= step[k] * table[k, i]
    substitute_back(table, step, step)
    for k in range(size):
        table[size, k] += step[k]
