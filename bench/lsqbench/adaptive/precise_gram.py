"""Sums the Gram matrix of [X Y 1] in double-double, after a shift and a scaling that round nothing."""

import math

import numpy as np
from numba import types

from .jit import MATRIX, OWN_MATRIX, OWN_VECTOR, VECTOR, helper, kernel
from .simd import filled, fma, load, repeated, store, tiled, vector
from .tiles import BLOCK, SPARE_ROWS, add_block, block, pack

# The sums err by up to rows²/2 · u² in a tile. This keeps that well below the rank's (100u)².
TILE = 32
# Keeps the scale factor finite for a column of subnormal numbers.
LOWEST_EXPONENT = -1000


@kernel(MATRIX, MATRIX, VECTOR)
def extremes(X: np.ndarray, Y: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The largest value of each column, and of its negative. NaN is left to show in the sums."""
    rows, features = X.shape
    found = np.zeros((2, features + Y.shape[1]))
    for j in range(found.shape[1]):
        found[0, j] = found[1, j] = -math.inf
    for start in range(0, rows, 64):
        for j in range(found.shape[1]):
            high, minus_low = found[0, j], found[1, j]
            for value in X[start : start + 64, j] if j < features else Y[start : start + 64, j - features]:
                high, minus_low = value if value > high else high, -value if -value > minus_low else minus_low
            found[0, j], found[1, j] = high, minus_low
    return found


@kernel(OWN_MATRIX, types.intp, types.boolean, types.float64)
def shift_and_scale(
    found: np.ndarray, features: int, fit_intercept: bool, least: float
) -> tuple[np.ndarray, np.ndarray]:
    """A shift where it cannot round, and powers of two that bring each column, and `least` in X, to at most 1."""
    padded = (found.shape[1] + 3) & ~3
    shift, scale = np.zeros(padded), np.zeros(padded)
    for j in range(found.shape[1]):
        high, low = found[0, j], -found[1, j]
        if fit_intercept and (0 < high <= 2 * low or 0 > low >= 2 * high):  # Sterbenz's lemma
            shift[j] = low
        largest = max(high, -low, least if j < features else 0.0)
        scale[j] = math.ldexp(1.0, -max(math.frexp(largest)[1], LOWEST_EXPONENT))
    return shift, scale


@helper
def _find_bounds(tile: np.ndarray, count: int, bounds: np.ndarray) -> None:
    """The product of two columns' bounds is three times the most that their sum of products can reach."""
    for j in range(len(tile)):
        squares = filled(0.0, 4)
        for r in range(count):
            squares = fma(load(tile, (j, r, 0), 4), load(tile, (j, r, 0), 4), squares)
        store(bounds, (j, 0), squares)
        for k in range(4):
            bounds[j, k] = math.sqrt(3 * bounds[j, k])


@helper
def _add_products(
    left: np.ndarray,
    lost: np.ndarray,
    right: np.ndarray,
    count: int,
    bounds: np.ndarray,
    x_panels: int,
    sums: np.ndarray,
) -> None:
    """Each sum starts from its bound, so that every step's rounding error can be had exactly.

    `left` and `lost` add up to the weighted tile. `lost` is empty if there are no weights.
    """
    _find_bounds(left, count, bounds[0])
    _find_bounds(right, count, bounds[1])
    for j in range(len(right)):
        for i in range(j + 1):
            if x_panels <= i < j < len(right) - 1:  # products of different targets are of no use
                continue
            offset = repeated(bounds, (0, i, 0), 16) * tiled(bounds, (1, j, 0), 16)
            high, low = offset, filled(0.0, 16)
            for r in range(count):
                a, b = repeated(left, (i, r, 0), 16), tiled(right, (j, r, 0), 16)
                before, high = high, fma(a, b, high)
                low = low + fma(a, b, before - high)
            for r in range(count if len(lost) else 0):
                low = fma(repeated(lost, (i, r, 0), 16), tiled(right, (j, r, 0), 16), low)
            add_block(sums, block(i, j), high - offset, low)


@kernel(MATRIX, MATRIX, VECTOR, OWN_VECTOR, OWN_VECTOR, types.float64)
def gram(
    X: np.ndarray, Y: np.ndarray, weights: np.ndarray, shift: np.ndarray, scale: np.ndarray, weight_scale: float
) -> np.ndarray:
    rows, panels = len(X), len(shift) >> 2
    sums, bounds = np.zeros((block(0, panels + 1), BLOCK)), np.zeros((2, panels + 1, 4))
    tile = weighted = np.zeros((panels + 1, TILE + SPARE_ROWS, 4))
    lost = np.zeros((panels + 1 if len(weights) else 0, TILE + SPARE_ROWS, 4))
    if len(weights):
        weighted = np.zeros((panels + 1, TILE + SPARE_ROWS, 4))
    for r in range(TILE):
        store(tile, (panels, r, 0), vector((1.0, 0.0, 0.0, 0.0)))
    for start in range(0, rows, TILE):
        count = min(TILE, rows - start)
        pack(X, Y, start, count, shift, tile, 4 * panels)
        for panel in range(panels):
            for r in range(count):
                store(tile, (panel, r, 0), load(tile, (panel, r, 0), 4) * load(scale, (4 * panel,), 4))
        for panel in range(len(lost)):
            for r in range(count):
                four, weight = load(tile, (panel, r, 0), 4), filled(weights[start + r] * weight_scale, 4)
                store(weighted, (panel, r, 0), four * weight)
                store(lost, (panel, r, 0), fma(four, weight, filled(0.0, 4) - four * weight))
        _add_products(weighted, lost, tile, count, bounds, (X.shape[1] + 3) >> 2, sums)
    return sums
