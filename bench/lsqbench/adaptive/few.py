"""The Gram pass for a few features, one target and no weights. Its sums stay in registers, and need no tiles."""

from collections.abc import Callable
from functools import cache

import numpy as np
from numba import types

from . import pairs
from .gram import find_shift
from .jit import MATRIX, OWN_VECTOR, VECTOR, kernel
from .registers import columns_at, plus_products, totals, zeros
from .simd import REGISTER, load, store
from .tiles import BLOCK, HIGH, LOW, TILE, block

MOST_FEATURES = 6
# Each lane sums as many rows as a tile has, before the sums go on in double-double.
STRETCH = REGISTER * TILE


def work(rows: int, features: int) -> float:
    """As `pieces` reckons it."""
    return rows * (0.2 + 0.06 * features * features)


@cache
def gram_for(features: int, is_by_row: bool) -> Callable[..., np.ndarray]:
    """As `gram.gram`, for at least REGISTER rows. y has no gaps; nor has X if `is_by_row`, or else each column."""
    ones = (features + 3) & ~3
    left, right = np.array([*range(features), ones, ones + 1])[np.array(np.triu_indices(features + 2))]
    # Where the product of each pair of columns belongs among the blocks.
    blocks, lanes = block.py_func(left >> 2, right >> 2), 4 * (left & 3) + (right & 3)  # type: ignore[attr-defined]
    count, height = len(blocks), int(blocks[-1]) + 1

    def gram(X: np.ndarray, Y: np.ndarray, _weights: np.ndarray, shift: np.ndarray, finds_shift: bool) -> np.ndarray:
        rows, sums, found = len(X), np.zeros((height, BLOCK)), np.zeros((1, count))
        if finds_shift:
            find_shift(X, Y, shift)
        for start in range(0, rows, STRETCH):
            stop = start + STRETCH if start + STRETCH < rows else rows
            products = zeros(count)
            for r in range(start, stop - REGISTER + 1, REGISTER):
                x, y = columns_at(X, (r, 0), is_by_row, features), load(Y, (r, 0), REGISTER)
                products = plus_products(products, x, y, shift, REGISTER)
            if stop % REGISTER:  # the last register overlaps the one before
                r = stop - REGISTER
                x, y = columns_at(X, (r, 0), is_by_row, features), load(Y, (r, 0), REGISTER)
                products = plus_products(products, x, y, shift, stop % REGISTER)
            store(found, (0, 0), totals(products))
            for k in range(count):
                at, high, low = blocks[k], HIGH + lanes[k], LOW + lanes[k]
                sums[at, high], sums[at, low] = pairs.add_float(sums[at, high], sums[at, low], found[0, k])
        return sums

    # Numba names the symbols and the cache files after this. Shared ones could be mixed up between processes.
    gram.__qualname__ = f"gram_{features}_by_{'row' if is_by_row else 'column'}"
    return kernel(MATRIX, MATRIX, VECTOR, OWN_VECTOR, types.boolean)(gram)
