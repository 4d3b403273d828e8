"""Sums the Gram matrix of the shifted [X Y 1] in float64, in one pass and without copying X.

A lone target is not packed. It stands beside the ones in the last panel, and costs a quarter of a packed column.
"""

import math
from typing import Any

import numpy as np
from numba import types

from . import pairs
from .jit import MATRIX, OWN_MATRIX, OWN_VECTOR, VECTOR, helper, kernel
from .simd import REGISTER, filled, folded, load, muladd, part, prefetch, repeated, spread, store, total, vector
from .tiles import BLOCK, HIGH, LOW, SPARE_ROWS, TILE, block, pack

CACHE_LINE = 64
# The shift is the mean of this many rows, evenly spaced: near enough to the true mean to stop cancellation.
SHIFT_ROWS = 16
# The rows of `narrow`: a tile's roots of the weights, its lone target times those, and room to add up lanes.
ROOTS, TARGET, LANES = range(3)
ROWS_A_REGISTER = REGISTER // 4
Three = tuple[Any, Any, Any]


@kernel(MATRIX, MATRIX, OWN_VECTOR, allocates=False)
def find_shift(X: np.ndarray, Y: np.ndarray, shift: np.ndarray) -> None:
    """Adds to zeros an entry for each column of X, and then of Y."""
    rows, features = X.shape
    count = rows if rows < SHIFT_ROWS else SHIFT_ROWS
    for k in range(count):
        row = (2 * k + 1) * rows // (2 * count)
        for j in range(features + Y.shape[1]):
            shift[j] += (X[row, j] if j < features else Y[row, j - features]) * (1 / count)


@helper
def packed_columns(features: int, targets: int) -> int:
    return features if targets == 1 else features + targets


@helper
def tile_rows(packed: int) -> int:
    """Few columns leave room in the cache for more rows, over which a tile's fixed costs are spread."""
    return 4 * TILE if packed <= 4 else 2 * TILE if packed <= 16 else TILE


@helper
def add(sums: np.ndarray, at: int | np.intp, products: object) -> None:
    high, low = pairs.add_float(load(sums, (at, HIGH), 16), load(sums, (at, LOW), 16), products)
    store(sums, (at, HIGH), high)
    store(sums, (at, LOW), low)


@helper
def _add_narrow(tile: np.ndarray, count: int, narrow: np.ndarray, is_weighted: bool, sums: np.ndarray) -> None:
    """The products with the ones and the lone target. On the way, each row is multiplied by the root of its weight."""
    last, o = len(tile), 0.0
    for panel in range(last):
        for r in range(0 if is_weighted else count & ~3, count, 4):
            store(tile, (panel, r, 0), load(tile, (panel, r, 0), 16) * repeated(narrow, (ROOTS, r), 16))
        with_ones = with_y = filled(0.0, 16)
        for r in range(0, count, 4):
            rows = load(tile, (panel, r, 0), 16)
            with_ones = muladd(rows, repeated(narrow, (ROOTS, r), 16), with_ones) if is_weighted else with_ones + rows
            with_y = muladd(rows, repeated(narrow, (TARGET, r), 16), with_y)
        store(narrow, (LANES, 0), with_ones)
        store(narrow, (LANES, 16), with_y)
        for at in (0, 16):
            first, second = load(narrow, (LANES, at), 8), load(narrow, (LANES, at + 8), 8)
            store(narrow, (LANES, at), first + second)
            store(narrow, (LANES, at), load(narrow, (LANES, at), 4) + load(narrow, (LANES, at + 4), 4))
        s = narrow[LANES]
        add(
            sums,
            block(panel, last),
            vector((s[0], s[16], o, o, s[1], s[17], o, o, s[2], s[18], o, o, s[3], s[19], o, o)),
        )
    ww = wy = yy = filled(0.0, 8)
    for r in range(0, count, 8):
        roots, y = load(narrow, (ROOTS, r), 8), load(narrow, (TARGET, r), 8)
        ww, wy, yy = muladd(roots, roots, ww), muladd(roots, y, wy), muladd(y, y, yy)
    add(sums, block(last, last), vector((total(ww), total(wy), o, o, o, total(yy), o, o, o, o, o, o, o, o, o, o)))


@helper
def _add_registers(sums: np.ndarray, at: int, a: Any, b: Any, c: Any, d: Any) -> None:
    """From a register of sums for each column of the left panel."""
    add(sums, at, vector((folded(a), folded(b), folded(c), folded(d))))


@helper
def _add_one_block(tile: np.ndarray, count: int, sums: np.ndarray, i: int, j: int) -> None:
    """Alternate rows have sums of their own, so that none waits for the last."""
    a = b = c = d = e = f = g = h = filled(0.0, REGISTER)
    for r in range(0, count, 2 * ROWS_A_REGISTER):
        left, right = (i, r, 0), load(tile, (j, r, 0), REGISTER)
        a, b = muladd(spread(tile, left, 0), right, a), muladd(spread(tile, left, 1), right, b)
        c, d = muladd(spread(tile, left, 2), right, c), muladd(spread(tile, left, 3), right, d)
        left, right = (i, r + ROWS_A_REGISTER, 0), load(tile, (j, r + ROWS_A_REGISTER, 0), REGISTER)
        e, f = muladd(spread(tile, left, 0), right, e), muladd(spread(tile, left, 1), right, f)
        g, h = muladd(spread(tile, left, 2), right, g), muladd(spread(tile, left, 3), right, h)
    _add_registers(sums, block(i, j), a + e, b + f, c + g, d + h)


@helper
def _plus_products(sums: Three, left: Any, rights: Three) -> Three:
    return muladd(left, rights[0], sums[0]), muladd(left, rights[1], sums[1]), muladd(left, rights[2], sums[2])


@helper
def _add_products(tile: np.ndarray, count: int, sums: np.ndarray, X: np.ndarray, following: int) -> None:
    """Three blocks at a time: twelve independent sums keep the multipliers busy. Meanwhile the next rows arrive."""
    x_panels, ahead, end = (X.shape[1] + 3) >> 2, 0, count * X.strides[0] if X.strides[0] > X.strides[1] else 0
    zero = filled(0.0, REGISTER)
    for j in range(len(tile) - 1, -1, -3):
        for i in range(j - 1):
            if x_panels <= i < j - 2:  # products of different targets are of no use
                continue
            a = b = c = d = zero, zero, zero
            step = CACHE_LINE if ahead < end else 0
            for r in range(0, count, ROWS_A_REGISTER):
                for _ in range(ROWS_A_REGISTER):
                    prefetch(X, (following, 0), ahead)
                    ahead += step
                # Column by column, which is the one order in which all of it fits sixteen registers.
                rights = (
                    load(tile, (j, r, 0), REGISTER),
                    load(tile, (j - 1, r, 0), REGISTER),
                    load(tile, (j - 2, r, 0), REGISTER),
                )
                a = _plus_products(a, spread(tile, (i, r, 0), 0), rights)
                b = _plus_products(b, spread(tile, (i, r, 0), 1), rights)
                c = _plus_products(c, spread(tile, (i, r, 0), 2), rights)
                d = _plus_products(d, spread(tile, (i, r, 0), 3), rights)
            _add_registers(sums, block(i, j), a[0], b[0], c[0], d[0])
            _add_registers(sums, block(i, j - 1), a[1], b[1], c[1], d[1])
            _add_registers(sums, block(i, j - 2), a[2], b[2], c[2], d[2])
        for corner in range(3 if j else 1):  # (j, j), (j - 1, j) and (j - 1, j - 1)
            _add_one_block(tile, count, sums, j - (corner > 0), j - (corner > 1))


@kernel(MATRIX, MATRIX, VECTOR, OWN_VECTOR, types.boolean)
def gram(X: np.ndarray, Y: np.ndarray, weights: np.ndarray, shift: np.ndarray, finds_shift: bool) -> np.ndarray:
    """`weights` is empty if there are none. `shift` has three spare entries, and may be left to be found here."""
    (rows, features), is_weighted = X.shape, len(weights) > 0
    used = packed_columns(features, Y.shape[1])
    panels, step = (used + 3) >> 2, tile_rows(used)
    height, width = (rows if rows < step else step) + SPARE_ROWS & ~1, (rows if rows < step else step) + 32 & ~7
    # One allocation: several large ones would be handed back to the system, and fetched again, on every call.
    blocks = block(panels, panels) + 1
    sizes = BLOCK * blocks, 3 * width, 4 * panels * height
    memory = np.zeros(sizes[0] + sizes[1] + sizes[2] + 8)
    at = (-np.intp(memory.ctypes.data) & CACHE_LINE - 1) >> 3  # a load across two cache lines costs two
    sums, narrow = part(memory, at, (blocks, BLOCK)), part(memory, at + sizes[0], (3, width))
    tile = part(memory, at + sizes[0] + sizes[1], (panels, height, 4))
    if finds_shift:
        find_shift(X, Y, shift)
    for start in range(0, rows, step):
        count = rows - start if rows - start < step else step
        pack(X, Y, start, count, shift, tile, used)
        if is_weighted or start == 0 or count < step:
            for r in range((count + 7) & ~7):  # a root of zero wipes the rows past the end
                narrow[ROOTS, r] = 0.0 if r >= count else math.sqrt(weights[start + r]) if is_weighted else 1.0
                narrow[TARGET, r] = 0.0
        y_shift, in_fours = shift[features], count & ~3 if Y.strides[0] == 8 else 0
        for r in range(0, in_fours, 4):
            store(narrow, (TARGET, r), (load(Y, (start + r, 0), 4) - filled(y_shift, 4)) * load(narrow, (ROOTS, r), 4))
        for r in range(in_fours, count):
            narrow[TARGET, r] = (Y[start + r, 0] - y_shift) * narrow[ROOTS, r]
        _add_narrow(tile, count, narrow, is_weighted, sums)
        _add_products(tile, count, sums, X, start + count)
    return sums


@kernel(OWN_MATRIX, OWN_MATRIX, allocates=False)
def _merge(sums: np.ndarray, more: np.ndarray) -> None:
    for at in range(len(sums)):
        add(sums, at, load(more, (at, HIGH), 16))
        store(sums, (at, LOW), load(sums, (at, LOW), 16) + load(more, (at, LOW), 16))


def merge(sums: np.ndarray, more: np.ndarray) -> np.ndarray:
    _merge(sums, more)
    return sums
