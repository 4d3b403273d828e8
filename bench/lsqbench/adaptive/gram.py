"""Sums the Gram matrix of the shifted [X Y 1] in float64, in one pass and without copying X."""

import math

import numpy as np
from numba import types

from . import pairs
from .jit import MATRIX, OWN_VECTOR, SUMS, VECTOR, helper, kernel
from .simd import filled, load, muladd, prefetch, repeated, store, tiled, total, vector
from .tiles import SPARE_ROWS, TILE, pack

CACHE_LINE = 64
# The shift is the mean of this many rows, evenly spaced: near enough to the true mean to stop cancellation.
SHIFT_ROWS = 16


@kernel(MATRIX, MATRIX, types.boolean)
def shift_for(X: np.ndarray, Y: np.ndarray, fit_intercept: bool) -> np.ndarray:
    """An entry for each column of X, then of Y, and zeros to fill the last panel."""
    rows, features = X.shape
    count, shift = rows if rows < SHIFT_ROWS else SHIFT_ROWS, np.zeros((features + Y.shape[1] + 3) & ~3)
    for k in range(count if fit_intercept else 0):
        row = (2 * k + 1) * rows // (2 * count)
        for j in range(features + Y.shape[1]):
            shift[j] += (X[row, j] if j < features else Y[row, j - features]) / count
    return shift


@helper
def _add(sums: np.ndarray, i: int, j: int, block: object) -> None:
    high, low = pairs.add_float(load(sums, (0, j, i, 0), 16), load(sums, (1, j, i, 0), 16), block)
    store(sums, (0, j, i, 0), high)
    store(sums, (1, j, i, 0), low)


@helper
def _add_ones(tile: np.ndarray, count: int, roots: np.ndarray, is_weighted: bool, sums: np.ndarray) -> None:
    """The sums of the columns and of the weights. On the way, each row is multiplied by the root of its weight."""
    panels = len(tile)
    for panel in range(panels):
        partial = filled(0.0, 16)
        for r in range(0, count, 4):
            rows, root = load(tile, (panel, r, 0), 16), filled(1.0, 16)
            if is_weighted or r + 4 > count:
                root = repeated(roots, (r,), 16)
                rows = rows * root
                store(tile, (panel, r, 0), rows)
            partial = muladd(rows, root, partial)
        store(roots, (TILE,), partial)
        four = (load(roots, (TILE,), 4) + load(roots, (TILE + 4,), 4)) + (
            load(roots, (TILE + 8,), 4) + load(roots, (TILE + 12,), 4)
        )
        store(roots, (TILE,), four)
        _add(sums, panel, panels, repeated(roots, (TILE,), 16))
    weights = filled(0.0, 4)
    for r in range(0, count, 4):
        weights = muladd(load(roots, (r,), 4), load(roots, (r,), 4), weights)
    _add(sums, panels, panels, filled(total(weights), 16))


@helper
def _add_products(tile: np.ndarray, count: int, sums: np.ndarray, X: np.ndarray, following: int) -> None:
    """Two blocks at a time: eight independent sums keep the multipliers busy. Meanwhile the next rows arrive."""
    zero, x_panels = filled(0.0, 16), (X.shape[1] + 3) >> 2
    ahead, end = 0, TILE * X.strides[0] if X.strides[0] > X.strides[1] else 0
    for j in range(len(tile) - 1, -1, -2):
        for i in range(j):
            if x_panels <= i < j - 1:  # products of different targets are of no use
                continue
            first = second = zero
            step = CACHE_LINE if ahead < end else 0
            for r in range(0, count, 2):
                prefetch(X, (following, 0), ahead)
                ahead += step
                left, below = repeated(tile, (i, r, 0), 16), repeated(tile, (i, r + 1, 0), 16)
                first = muladd(below, tiled(tile, (j, r + 1, 0), 16), muladd(left, tiled(tile, (j, r, 0), 16), first))
                second = muladd(left, tiled(tile, (j - 1, r, 0), 16), second)
                second = muladd(below, tiled(tile, (j - 1, r + 1, 0), 16), second)
            _add(sums, i, j, first)
            _add(sums, i, j - 1, second)
        first = second = zero
        for r in range(0, count, 2):
            first = muladd(repeated(tile, (j, r, 0), 16), tiled(tile, (j, r, 0), 16), first)
            second = muladd(repeated(tile, (j, r + 1, 0), 16), tiled(tile, (j, r + 1, 0), 16), second)
        _add(sums, j, j, first + second)


@helper
def _add_one_feature(X: np.ndarray, Y: np.ndarray, shift: np.ndarray, sums: np.ndarray) -> int:
    """Contiguous x and y need no packing. Returns the number of rows done."""
    stop, x_shift, y_shift = len(Y) & ~7, filled(shift[0], 8), filled(shift[1], 8)
    for start in range(0, stop, 8 * TILE):
        end = start + 8 * TILE if start + 8 * TILE < stop else stop
        x1 = y1 = xx = xy = yy = filled(0.0, 8)
        for r in range(start, end, 8):
            dx, dy = load(X, (r, 0), 8) - x_shift, load(Y, (r, 0), 8) - y_shift
            x1, y1, xx, xy, yy = x1 + dx, y1 + dy, muladd(dx, dx, xx), muladd(dx, dy, xy), muladd(dy, dy, yy)
        o = 0.0
        _add(sums, 0, 0, vector((total(xx), total(xy), o, o, o, total(yy), o, o, o, o, o, o, o, o, o, o)))
        _add(sums, 0, 1, vector((total(x1), o, o, o, total(y1), o, o, o, o, o, o, o, o, o, o, o)))
        _add(sums, 1, 1, filled(float(end - start), 16))
    return stop


@kernel(MATRIX, MATRIX, VECTOR, OWN_VECTOR)
def gram(X: np.ndarray, Y: np.ndarray, weights: np.ndarray, shift: np.ndarray) -> np.ndarray:
    """`weights` is empty if there are none."""
    rows, panels, is_weighted = len(X), len(shift) >> 2, len(weights) > 0
    sums, first = np.zeros((2, panels + 1, panels + 1, 16)), 0
    if X.shape[1] == Y.shape[1] == 1 and X.strides[0] == Y.strides[0] == 8 and not is_weighted:
        first = _add_one_feature(X, Y, shift, sums)
    longest = rows - first if rows - first < TILE else TILE
    tile = np.zeros((panels, longest + SPARE_ROWS, 4))
    roots = np.zeros(TILE + 16)  # of the tile's weights, and then room to add up a vector's lanes
    for start in range(first, rows, TILE):
        count = rows - start if rows - start < TILE else TILE
        pack(X, Y, start, count, shift, tile)
        if is_weighted or start == first or count < TILE:
            for r in range((count + 3) & ~3):  # a root of zero wipes the rows past the end
                roots[r] = 0.0 if r >= count else math.sqrt(weights[start + r]) if is_weighted else 1.0
        _add_ones(tile, count, roots, is_weighted, sums)
        _add_products(tile, count, sums, X, start + count)
    return sums


@kernel(SUMS, SUMS)
def merge(sums: np.ndarray, more: np.ndarray) -> np.ndarray:
    for j in range(sums.shape[1]):
        for i in range(j + 1 if j < sums.shape[2] else sums.shape[2]):
            _add(sums, i, j, load(more, (0, j, i, 0), 16))
            store(sums, (1, j, i, 0), load(sums, (1, j, i, 0), 16) + load(more, (1, j, i, 0), 16))
    return sums
