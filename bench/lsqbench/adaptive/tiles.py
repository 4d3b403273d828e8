"""The layout that every dense pass shares.

A tile is a few rows of [X Y], shifted, and packed into panels of four columns. Each pair of panels gives a 4 × 4
block of products. Blocks are added up in double-double, so the error does not grow with the row count: each row of
`sums` holds one block's high parts, and then its low parts. The column of ones starts a last panel.
"""

import numpy as np

from . import pairs
from .jit import helper
from .simd import load, store, tiled, transposed, vector

# Four panels of this many rows fit the first-level cache, and a float64 sum this short errs by about 3u.
TILE = 128
# Loops take four rows at a time. These rows also keep the panels out of each other's cache sets.
SPARE_ROWS = 6
HIGH, LOW, BLOCK = 0, 16, 32


@helper
def block(i: int, j: int) -> int:
    """The row of `sums` for panels i ≤ j."""
    return (j * (j + 1) >> 1) + i


@helper
def entry(sums: np.ndarray, i: int, j: int) -> tuple[float, float]:
    i, j = (i, j) if i < j else (j, i)
    at, lane = block(i >> 2, j >> 2), 4 * (i & 3) + (j & 3)
    return sums[at, HIGH + lane], sums[at, LOW + lane]


@helper
def add_block(sums: np.ndarray, at: int, high: object, low: object) -> None:
    high, low = pairs.add(load(sums, (at, HIGH), 16), load(sums, (at, LOW), 16), high, low)
    store(sums, (at, HIGH), high)
    store(sums, (at, LOW), low)


@helper
def _column(X: np.ndarray, Y: np.ndarray, j: int) -> tuple[np.ndarray, int]:
    """Past the last column, any: what fills a panel up is never used."""
    return (X, j) if j < X.shape[1] else (Y, j - X.shape[1] if j - X.shape[1] < Y.shape[1] else 0)


@helper
def pack(X: np.ndarray, Y: np.ndarray, start: int, count: int, shift: np.ndarray, tile: np.ndarray, used: int) -> None:
    """Packs the first `used` columns. `shift` has an entry for each column of each panel."""
    # Reading on past the end of a row is safe while the array goes on after it.
    may_overrun = start + count + 3 <= len(X) and X.strides[0] > 0 and Y.strides[0] > 0
    for j in range(0, used, 4):
        by = load(shift, (j,), 4)
        (A, a), (B, b), (C, c), (D, d) = (
            _column(X, Y, j),
            _column(X, Y, j + 1),
            _column(X, Y, j + 2),
            _column(X, Y, j + 3),
        )
        if A.strides[1] == 8 and (a + 4 <= A.shape[1] or (may_overrun and a + used - j <= A.shape[1])):
            for r in range(count):
                store(tile, (j >> 2, r, 0), load(A, (start + r, a), 4) - by)
            continue
        in_fours = count & ~3 if A.strides[0] == D.strides[0] == 8 else 0  # where columns have no gaps, as in a frame
        for r in range(0, in_fours, 4):
            at = start + r
            columns = load(A, (at, a), 4), load(B, (at, b), 4), load(C, (at, c), 4), load(D, (at, d), 4)
            store(tile, (j >> 2, r, 0), transposed(vector(columns)) - tiled(shift, (j,), 16))
        for r in range(in_fours, count):
            row = np.uint64(start + r)
            store(tile, (j >> 2, r, 0), vector((A[row, a], B[row, b], C[row, c], D[row, d])) - by)
