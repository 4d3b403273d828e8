"""Solves the normal equations far beyond float64, in fixed point on arrays of Python integers."""

import math
from dataclasses import dataclass

import numpy as np

from .gram import SLICE_BITS, join

# 60 decimal digits: 28 go to the square of condition 1e14, 16 to a slope behind a huge intercept.
SLICES = 10
BITS = SLICES * SLICE_BITS
ONE = 1 << BITS
# Above this eigenvalue a float64 solve gains five digits a step, and the rank is full in any dtype.
SAFE_EIGENVALUE = 1e-9
# Refinement stops when its step is this small a share of y.
SETTLED = 1e-45


@dataclass(frozen=True, eq=False)
class Solution:
    coefficients: np.ndarray  # fixed point; zero on dependent columns
    rank: int
    # The SVD of the design with unit columns, in float64. Values beyond the rank are zero.
    singular_values: np.ndarray
    right_vectors: np.ndarray


def to_float(fixed: np.ndarray) -> np.ndarray:
    return np.asarray(fixed.astype(float) / float(ONE))


def solve(gram: np.ndarray, norms: np.ndarray, tolerance: float) -> Solution:
    """`gram` is that of [A y] with column norms near 1. A column within `tolerance` of others is dependent."""
    G, rhs = gram[:-1, :-1], gram[:-1, -1]
    values, vectors = np.linalg.eigh(to_float(G) / np.outer(norms, norms))
    if values[0] < SAFE_EIGENVALUE:
        return _by_cholesky(gram, norms, tolerance)
    basis = vectors / norms[:, None]
    b, gradient = np.zeros(len(G), object), rhs
    while abs(step := basis @ (to_float(gradient) @ basis / values)).max() > SETTLED:
        b = b + np.array([int(s) for s in step * float(ONE)], object)
        gradient = rhs - (G @ b >> BITS)
    return Solution(b, len(G), np.sqrt(values[::-1]), vectors.T[::-1])


def _by_cholesky(gram: np.ndarray, norms: np.ndarray, tolerance: float) -> Solution:
    L, order = _pivoted_cholesky(gram, norms, tolerance)
    rank = L.shape[1]
    b = np.zeros(len(norms), object)
    for k in reversed(range(rank)):
        known = L[k + 1 : rank, k] @ b[order[k + 1 : rank]]
        b[order[k]] = ((L[-1, k] << BITS) - known) // L[k, k]
    R = np.zeros((len(b), len(b)))
    R[:rank, order[:-1]] = to_float(L[:-1]).T
    _, values, vectors = np.linalg.svd(R / norms)
    return Solution(b, rank, values, vectors)


def _pivoted_cholesky(gram: np.ndarray, norms: np.ndarray, tolerance: float) -> tuple[np.ndarray, np.ndarray]:
    """The factor and the order of its rows. The last row, y's, is carried along and never a pivot."""
    size = len(gram)
    order, left = np.arange(size), gram.diagonal().copy()
    L = np.zeros((size, size), object)
    sliced = np.zeros((size, SLICES, size))  # L again, so that BLAS can do the cubic part of the work
    for k in range(size - 1):
        # Single precision makes near ties go to the earlier column.
        shares = (to_float(left[k:-1]) / norms[order[k:-1]] ** 2).astype(np.float32)
        if shares.max() <= tolerance**2:
            return L[:, :k], order
        pivot = k + int(shares.argmax())
        for array in (order, left, L, sliced):
            array[[k, pivot]] = array[[pivot, k]]
        column = gram[order[k:], order[k]] - _products_with_first(sliced[k:, :, :k])
        L[k:, k] = (column << BITS) // math.isqrt(column[0] << BITS)
        sliced[k:, :, k] = _sliced(L[k:, k])
        left[k:] -= L[k:, k] ** 2 >> BITS
    return L[:, :-1], order


def _sliced(fixed: np.ndarray) -> np.ndarray:
    shifts = np.array(range(BITS - SLICE_BITS, -1, -SLICE_BITS), object)
    slices = fixed[:, None] >> shifts
    slices[:, 1:] &= 2**SLICE_BITS - 1
    return np.asarray(slices.astype(float))


def _products_with_first(rows: np.ndarray) -> np.ndarray:
    """The inner product of each sliced row with the first."""
    count, _, length = rows.shape
    products = (rows[0] @ rows.reshape(count * SLICES, length).T).astype(np.int64)
    limbs = np.zeros((2 * SLICES - 1, count), np.int64)
    for i in range(SLICES):
        limbs[i : i + SLICES] += products[i].reshape(count, SLICES).T
    return np.asarray(join(limbs[:SLICES]) >> SLICE_BITS)  # the lower limbs hold only the last few bits
