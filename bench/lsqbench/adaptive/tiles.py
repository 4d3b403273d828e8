"""The layout that every dense pass shares.

A tile is a few rows of [X Y], shifted, and packed into panels of four columns. Each pair of panels gives a 4 × 4
block of products. Blocks are added up in double-double, so the error does not grow with the row count: `sums[0]`
and `sums[1]` are the high and low parts. The column of ones comes after the last panel.
"""

import numpy as np

from . import pairs
from .jit import helper
from .simd import load, store, vector

# Three panels of this many rows fit the first-level cache, and a float64 sum this short errs by about 3u.
TILE = 128
# Loops take four rows at a time. These rows also keep the panels out of each other's cache sets.
SPARE_ROWS = 6


@helper
def entry(sums: np.ndarray, part: int, i: int, j: int) -> float:
    i, j = (i, j) if i < j else (j, i)
    return sums[part, j >> 2, i >> 2, 4 * (i & 3) + (j & 3)]


@helper
def add_block(sums: np.ndarray, i: int, j: int, high: object, low: object) -> None:
    high, low = pairs.add(load(sums, (0, j, i, 0), 16), load(sums, (1, j, i, 0), 16), high, low)
    store(sums, (0, j, i, 0), high)
    store(sums, (1, j, i, 0), low)


@helper
def _column(X: np.ndarray, Y: np.ndarray, j: int) -> tuple[np.ndarray, int]:
    """Past the last column, the last again: what fills a panel up is never read."""
    return (X, j) if j < X.shape[1] else (Y, j - X.shape[1] if j - X.shape[1] < Y.shape[1] else 0)


@helper
def pack(X: np.ndarray, Y: np.ndarray, start: int, count: int, shift: np.ndarray, tile: np.ndarray) -> None:
    """`shift` has an entry for each column of each panel."""
    for panel in range(len(shift) >> 2):
        by = load(shift, (4 * panel,), 4)
        (A, a), (B, b) = _column(X, Y, 4 * panel), _column(X, Y, 4 * panel + 1)
        (C, c), (D, d) = _column(X, Y, 4 * panel + 2), _column(X, Y, 4 * panel + 3)
        if d == a + 3 and A.strides[1] == 8:  # side by side in one array
            for r in range(count):
                store(tile, (panel, r, 0), load(A, (start + r, a), 4) - by)
        else:
            for r in range(count):
                row = np.uint64(start + r)
                store(tile, (panel, r, 0), vector((A[row, a], B[row, b], C[row, c], D[row, d])) - by)
