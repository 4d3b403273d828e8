"""Sums the Gram matrix of [X y 1] in one pass, without copying X.

A tile of rows is shifted, scaled and packed into panels of four columns. Each pair of panels gives a 4 × 4
block of products. Tiles are added up in double-double, so the error does not grow with the row count.
`sums[0]` and `sums[1]` are the high and low parts; `entry` finds a pair of columns in them.
"""

import math

import numpy as np
from numba import types

from . import pairs
from .jit import MATRIX, SUMS, VECTOR, helper, kernel
from .simd import fma, load, prefetch, repeated, store, tiled, total, vector

# Three panels of this many rows fit the first-level cache, and a float64 sum this short errs by about 3u.
TILE = 128
# The precise sums err by up to rows²/2 · u² in a tile. This keeps that well below the rank's (100u)².
PRECISE_TILE = 32
CACHE_LINE = 64
ZEROS = (0.0,) * 16


@helper
def panels_for(features: int) -> int:
    return (features + 5) // 4


@helper
def entry(sums: np.ndarray, part: int, i: int, j: int) -> float:
    i, j = min(i, j), max(i, j)
    return sums[part, j >> 2, i >> 2, 4 * (i & 3) + (j & 3)]  # type: ignore[no-any-return]


@helper
def prepare(tile: np.ndarray, features: int) -> None:
    """Writes the column of ones, which packing leaves alone."""
    for r in range(tile.shape[1]):
        tile[(features + 1) >> 2, r, (features + 1) & 3] = 1.0


@helper
def pack(
    X: np.ndarray,
    y: np.ndarray,
    start: int,
    count: int,
    shift: np.ndarray,
    scale: np.ndarray,
    tile: np.ndarray,
) -> None:
    features = X.shape[1]
    for panel in range(features // 4):
        j = 4 * panel
        shifts, scales = load(shift, (j,), 4), load(scale, (j,), 4)
        if X.strides[1] == 8:
            for r in range(count):
                store(tile, (panel, r, 0), (load(X, (start + r, j), 4) - shifts) * scales)
        else:
            a, b, c, d = X[start:, j], X[start:, j + 1], X[start:, j + 2], X[start:, j + 3]
            for r in range(count):
                four = vector((a[r], b[r], c[r], d[r]))
                store(tile, (panel, r, 0), (four - shifts) * scales)
    for j in range(features & ~3, features + 1):
        column = X[start : start + count, j] if j < features else y[start : start + count]
        packed, by, times = tile[j >> 2, :, j & 3], shift[j], scale[j]
        for r in range(count):
            packed[r] = (column[r] - by) * times


@helper
def add_block(sums: np.ndarray, i: int, j: int, high: object, low: object) -> None:
    high, low = pairs.add(load(sums, (0, j, i, 0), 16), load(sums, (1, j, i, 0), 16), high, low)
    store(sums, (0, j, i, 0), high)
    store(sums, (1, j, i, 0), low)


@helper
def _add_products(tile: np.ndarray, count: int, sums: np.ndarray, X: np.ndarray, following: int) -> None:
    """Two blocks at a time: eight independent sums keep the multipliers busy. Meanwhile the next rows arrive."""
    zero = vector(ZEROS)
    ahead, end = 0, TILE * X.strides[0] if X.strides[0] > X.strides[1] else 0
    for j in range(len(tile) - 1, -1, -2):
        for i in range(j):
            first = second = zero
            step = CACHE_LINE if ahead < end else 0
            for r in range(count):
                prefetch(X, (following, 0), ahead)
                ahead += step
                left = repeated(tile, (i, r, 0), 16)
                first = fma(left, tiled(tile, (j, r, 0), 16), first)
                second = fma(left, tiled(tile, (j - 1, r, 0), 16), second)
            add_block(sums, i, j, first, zero)
            add_block(sums, i, j - 1, second, zero)
        first = second = zero
        for r in range(0, count - 1, 2):
            first = fma(repeated(tile, (j, r, 0), 16), tiled(tile, (j, r, 0), 16), first)
            second = fma(repeated(tile, (j, r + 1, 0), 16), tiled(tile, (j, r + 1, 0), 16), second)
        if count & 1:
            first = fma(repeated(tile, (j, count - 1, 0), 16), tiled(tile, (j, count - 1, 0), 16), first)
        add_block(sums, j, j, first + second, zero)


@helper
def _add_precise_products(tile: np.ndarray, count: int, sums: np.ndarray) -> None:
    """Each sum starts from three times its bound, so that every step's rounding error can be had exactly."""
    for j in range(len(tile)):
        squares = vector((0.0, 0.0, 0.0, 0.0))
        for r in range(count):
            four = load(tile, (j, r, 0), 4)
            squares = fma(four, four, squares)
        store(tile, (j, count, 0), squares)
        for k in range(4):
            tile[j, count, k] = math.sqrt(3 * tile[j, count, k])
        for i in range(j + 1):
            offset = repeated(tile, (i, count, 0), 16) * tiled(tile, (j, count, 0), 16)
            high, low = offset, vector(ZEROS)
            for r in range(count):
                left, right = repeated(tile, (i, r, 0), 16), tiled(tile, (j, r, 0), 16)
                before, high = high, fma(left, right, high)
                low = low + fma(left, right, before - high)
            add_block(sums, i, j, high - offset, low)


@helper
def _add_one_feature(X: np.ndarray, y: np.ndarray, shift: np.ndarray, sums: np.ndarray) -> int:
    """Contiguous x and y need no packing. Returns the number of rows done."""
    stop = len(y) & ~7
    a, b = shift[0], shift[1]
    x_shift, y_shift = vector((a, a, a, a, a, a, a, a)), vector((b, b, b, b, b, b, b, b))
    for start in range(0, stop, 8 * TILE):
        end = min(start + 8 * TILE, stop)
        x1 = y1 = xx = xy = yy = vector((0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0))
        for r in range(start, end, 8):
            dx, dy = load(X, (r, 0), 8) - x_shift, load(y, (r,), 8) - y_shift
            x1, y1, xx, xy, yy = x1 + dx, y1 + dy, fma(dx, dx, xx), fma(dx, dy, xy), fma(dy, dy, yy)
        block = (
            total(xx), total(xy), total(x1), 0.0,
            0.0, total(yy), total(y1), 0.0,
            0.0, 0.0, float(end - start), 0.0,
            0.0, 0.0, 0.0, 0.0,
        )  # fmt: skip
        add_block(sums, 0, 0, vector(block), vector(ZEROS))
    return stop


@kernel(MATRIX, VECTOR, VECTOR, VECTOR, types.boolean)
def gram(X: np.ndarray, y: np.ndarray, shift: np.ndarray, scale: np.ndarray, precise: bool) -> np.ndarray:
    """`shift` and `scale` have an entry for each column of X, then y's. Only precise sums may be scaled."""
    rows, features = X.shape
    panels = panels_for(features)
    sums = np.zeros((2, panels, panels, 16))
    first = 0
    if features == 1 and X.strides[0] == y.strides[0] == 8 and not precise:
        first = _add_one_feature(X, y, shift, sums)
    step = min(PRECISE_TILE if precise else TILE, rows - first)
    # The spare rows hold the bounds of the precise sums, and keep the panels out of each other's cache sets.
    tile = np.zeros((panels, step + 2, 4))
    prepare(tile, features)
    for start in range(first, rows, max(step, 1)):
        count = min(step, rows - start)
        pack(X, y, start, count, shift, scale, tile)
        if precise:
            _add_precise_products(tile, count, sums)
        else:
            _add_products(tile, count, sums, X, start + count)
    return sums


@kernel(SUMS, SUMS)
def merge(sums: np.ndarray, more: np.ndarray) -> np.ndarray:
    for j in range(sums.shape[1]):
        for i in range(min(j + 1, sums.shape[2])):
            add_block(sums, i, j, load(more, (0, j, i, 0), 16), load(more, (1, j, i, 0), 16))
    return sums
