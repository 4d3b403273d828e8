"""Solves the normal equations far beyond float64, in fixed point on arrays of Python integers."""

import math
from dataclasses import dataclass

import numpy as np

from .slices import SLICE_BITS, join
from .truth import FLOAT32, FLOAT64, STANDARD_ERRORS

# 60 decimal digits: 28 go to the square of condition 1e14, 16 to a slope behind a huge intercept.
SLICES = 10
BITS = SLICES * SLICE_BITS
ONE = 1 << BITS
# Above this eigenvalue a float64 solve gains five digits a step, and the rank is full in any dtype.
SAFE_EIGENVALUE = 1e-9
# Refinement stops when its step is this small a share of y.
SETTLED = 1e-45
# What is left of a column that depends exactly on others is below this, and a difference of one in an int64 above it.
NOTHING = 2.0**-75
# A column this near to the others is within rounding of them. In float64 that allows for numbers printed to 15
# digits. float32 has no such room: a day of Unix times spans only a few hundred of its roundoffs.
WITHIN_ROUNDING = {FLOAT64: 100 * FLOAT64, FLOAT32: 10 * FLOAT32, 0.0: NOTHING}


@dataclass(frozen=True)
class Data:
    """What the rank depends on, beside the Gram matrix."""

    rows: int
    parameters: int
    fit_intercept: bool
    x_roundoff: float
    y_roundoff: float


@dataclass(frozen=True, eq=False)
class Solution:
    coefficients: np.ndarray  # fixed point; zero on dependent columns
    basis: np.ndarray  # the independent columns, in the order in which R is triangular
    R: np.ndarray  # rank × parameters in float64, with RᵀR the Gram matrix. The intercept's row is the first
    exact_R: np.ndarray | None = None  # the same in fixed point, where float64 is not enough


def to_float(fixed: np.ndarray) -> np.ndarray:
    return np.asarray(fixed.astype(float) / float(ONE))


def solve(gram: np.ndarray, data: Data) -> Solution:
    """`gram` is that of [A y], with column norms near 1 or zero."""
    G, rhs = gram[: data.parameters, : data.parameters], gram[: data.parameters, data.parameters :]
    rounded = to_float(G)
    if np.linalg.eigvalsh(rounded)[0] < SAFE_EIGENVALUE:
        return _Cholesky(gram, data).solution()
    R = np.linalg.cholesky(rounded).T
    inverse = np.linalg.inv(R)
    b, gradient = np.zeros(rhs.shape, object), rhs
    while abs(step := inverse @ (inverse.T @ to_float(gradient))).max() > SETTLED:
        b = b + np.frompyfunc(int, 1, 1)(step * float(ONE))
        gradient = rhs - (G @ b >> BITS)
    return Solution(b, np.arange(len(G)), R)


class _Cholesky:
    """Takes the most independent column first. The targets' rows are carried along, and are never pivots."""

    def __init__(self, gram: np.ndarray, data: Data) -> None:
        self.gram, self.data, self.size = gram, data, data.parameters
        self.order, self.left = np.arange(len(gram)), gram.diagonal().copy()
        self.norms = np.sqrt(to_float(self.left))
        self.L = np.zeros((len(gram), self.size), object)
        self.sliced = np.zeros((len(gram), SLICES, self.size))  # L again, so that BLAS can do the cubic part

    def solution(self) -> Solution:
        rank = 0
        while rank < self.size and self._add_column(rank):
            rank += 1
        R = np.zeros((rank, self.size), object)
        R[:, self.order[: self.size]] = self.L[: self.size, :rank].T
        return Solution(self._coefficients(rank), self.order[:rank], to_float(R), R)

    def _add_column(self, k: int) -> bool:
        """A column within rounding of the others is dependent, unless keeping it clearly improves the fit."""
        norms = self.norms[self.order[k : self.size]]
        remainders = np.sqrt(to_float(self.left[k : self.size]).clip(0)) / np.where(norms > 0, norms, 1)
        if remainders.max() > WITHIN_ROUNDING[self.data.x_roundoff]:
            # Single precision makes near ties go to the earlier column.
            self._eliminate(k, k + int(remainders.astype(np.float32).argmax()))
            return True
        candidates, spare_rows = k + np.flatnonzero(remainders > NOTHING), self.data.rows - k - 1
        if not len(candidates) or spare_rows < 1:
            return False
        targets = np.arange(self.size, len(self.gram))
        shared = self.gram[np.ix_(self.order[candidates], targets)] - (
            self.L[candidates, :k] @ self.L[targets, :k].T >> BITS
        )
        gains = shared**2 // self.left[candidates, None]
        is_significant = gains * spare_rows > STANDARD_ERRORS**2 * (self.left[targets] - gains)
        gains = np.sqrt(to_float(gains)) * is_significant.astype(bool)
        best = int(gains.max(axis=1).argmax())
        self._eliminate(k, int(candidates[best]))
        first = int(self.data.fit_intercept)
        terms = self.norms[first : self.size] @ abs(to_float(self._coefficients(k + 1)[first:]))
        return bool((gains[best] > self.data.x_roundoff * terms + self.data.y_roundoff * self.norms[targets]).any())

    def _eliminate(self, k: int, pivot: int) -> None:
        for array in (self.order, self.left, self.L, self.sliced):
            array[[k, pivot]] = array[[pivot, k]]
        column = self.gram[self.order[k:], self.order[k]] - _products_with_first(self.sliced[k:, :, :k])
        self.L[k:, k] = (column << BITS) // math.isqrt(column[0] << BITS)
        self.sliced[k:, :, k] = _sliced(self.L[k:, k])
        self.left[k:] -= self.L[k:, k] ** 2 >> BITS

    def _coefficients(self, rank: int) -> np.ndarray:
        L, order = self.L, self.order
        b = np.zeros((self.size, len(L) - self.size), object)
        for k in reversed(range(rank)):
            known = L[k + 1 : rank, k] @ b[order[k + 1 : rank]] if k + 1 < rank else 0
            b[order[k]] = ((L[self.size :, k] << BITS) - known) // L[k, k]
        return b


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
