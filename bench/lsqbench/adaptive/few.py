"""The Gram pass for up to three features, one target and no weights. Its sums fit the registers, and need no tiles."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from numba import types

from .gram import add, find_shift
from .jit import MATRIX, OWN_VECTOR, VECTOR, helper, kernel
from .simd import filled, muladd, spaced, total, vector
from .tiles import BLOCK, TILE

MOST_FEATURES = 3
WORK_AN_ENTRY = 0.5  # as `pieces` reckons it


@helper
def _four(X: np.ndarray, r: int, j: int | np.intp, step: int, shift: float) -> Any:
    """Four rows of a column, shifted. Those past the end are zero."""
    left = len(X) - r
    if left >= 4:
        return spaced(X, (r, j), step) - filled(shift, 4)
    values = X[r, j], X[r + 1, j] if left > 1 else shift, X[r + 2, j] if left > 2 else shift, shift
    return vector(values) - filled(shift, 4)


@cache
def gram_for(features: int, step: int) -> Callable[..., np.ndarray]:
    """As `gram.gram`, for X whose rows begin `step` numbers apart, and y with no gaps. The features are a, b and c."""

    @kernel(MATRIX, MATRIX, VECTOR, OWN_VECTOR, types.boolean)
    def gram(X: np.ndarray, Y: np.ndarray, _weights: np.ndarray, shift: np.ndarray, finds_shift: bool) -> np.ndarray:
        rows, sums, o = len(X), np.zeros((3, BLOCK)), 0.0
        if finds_shift:
            find_shift(X, Y, shift)
        a_shift, b_shift, c_shift, y_shift = shift[0], shift[1], shift[2], shift[features]
        for start in range(0, rows, 4 * TILE):
            stop = start + 4 * TILE if start + 4 * TILE < rows else rows
            a1 = b1 = c1 = y1 = aa = ab = ac = bb = bc = cc = ay = by = cy = yy = filled(0.0, 4)
            for r in range(start, stop, 4):
                a, y = _four(X, r, np.intp(0), step, a_shift), _four(Y, r, np.intp(0), 1, y_shift)
                a1, y1, aa, ay, yy = a1 + a, y1 + y, muladd(a, a, aa), muladd(a, y, ay), muladd(y, y, yy)
                if features > 1:
                    b = _four(X, r, np.intp(1), step, b_shift)
                    b1, ab, bb, by = b1 + b, muladd(a, b, ab), muladd(b, b, bb), muladd(b, y, by)
                if features > 2:
                    c = _four(X, r, np.intp(2), step, c_shift)
                    c1, cy = c1 + c, muladd(c, y, cy)
                    ac, bc, cc = muladd(a, c, ac), muladd(b, c, bc), muladd(c, c, cc)
            among = total(aa), total(ab), total(ac), o, o, total(bb), total(bc), o, o, o, total(cc), o, o, o, o, o
            across = total(a1), total(ay), o, o, total(b1), total(by), o, o, total(c1), total(cy), o, o, o, o, o, o
            beside = float(stop - start), total(y1), o, o, o, total(yy), o, o, o, o, o, o, o, o, o, o
            add(sums, np.intp(0), vector(among))
            add(sums, np.intp(1), vector(across))
            add(sums, np.intp(2), vector(beside))
        return sums

    return gram
