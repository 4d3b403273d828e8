"""The weighted Gram matrix of [1 X y] with no rounding, from ordinary products of short integers."""

from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from .. import resources
from ..problem import Problem
from .slices import MAX_SLICES, ROWS_PER_BLOCK, SLICE_BITS, exponents_of, join, multiplied, sliced

# A block adds less than 2**56 to a limb, so 2**7 blocks fit an int64.
ROWS_PER_SPAN = ROWS_PER_BLOCK * 2**7
# Each thread holds a product of (slices × columns)² floats, and small problems do not repay a thread.
MAX_THREADS = 4
ELEMENTS_PER_THREAD = 100_000
# A column of sparse X with more than this share of entries is multiplied faster as a dense one, a block at a time.
FULL_ENOUGH = 0.1


def exact_gram(problem: Problem) -> tuple[np.ndarray, list[int]]:
    """Python integers G and exponents e: columns i and j have the inner product G[i, j] · 2**(e[i] + e[j])."""
    columns = _Columns(problem)
    threads = min(resources.cores(), MAX_THREADS, 1 + problem.X.size // ELEMENTS_PER_THREAD)
    gram, depth = np.array(0, object), 0
    with ThreadPoolExecutor(threads) as pool:
        for start in range(0, problem.rows, ROWS_PER_SPAN):
            edges = np.linspace(start, min(start + ROWS_PER_SPAN, problem.rows), threads + 1).astype(int)
            limbs, *others = (pool.map if threads > 1 else map)(columns.limbs, edges[:-1], edges[1:])
            for other in others:
                limbs += other
            # An even depth lets the two columns of a product share its shift.
            used = max(np.flatnonzero(limbs.any(axis=(1, 2))), default=0)
            deeper = max(depth, int(used + used % 2))
            gram, depth = _joined_upper_half(limbs[: deeper + 1]) + (gram << SLICE_BITS * (deeper - depth)), deeper
    gram = np.where(np.tri(len(gram), dtype=bool), gram.T, gram)
    exponents = columns.exponents + columns.weight_exponent // 2 - SLICE_BITS * (1 + depth // 2)
    return gram[np.ix_(columns.places, columns.places)], exponents[columns.places].tolist()


def _joined_upper_half(limbs: np.ndarray) -> np.ndarray:
    is_needed = np.triu(limbs.any(axis=0))
    half = np.zeros(is_needed.shape, object)
    half[is_needed] = join(limbs[:, is_needed])
    return half


class _Columns:
    """The columns in the order in which they are multiplied: ones, the full ones of X, y, and then the thin ones."""

    def __init__(self, problem: Problem) -> None:
        X, first = problem.X, int(problem.fit_intercept)
        self.y, self.weights = problem.y.reshape(problem.rows, -1), problem.sample_weight
        self.ones = np.broadcast_to(1.0, (problem.rows, first))
        is_full = np.ones(problem.features, bool)
        if problem.is_sparse:
            is_full = np.bincount(X.indices, minlength=problem.features) > FULL_ENOUGH * problem.rows
        self.thin: Any
        self.full, self.thin = (X[:, is_full], X[:, ~is_full]) if problem.is_sparse else (X, None)
        parts = [self.ones[:1], self.full, self.y] + ([] if self.thin is None else [self.thin])
        self.exponents = exponents_of(np.concatenate([_largest(part) for part in parts]))
        self.width = first + int(is_full.sum()) + problem.targets
        weight_exponent = 0 if self.weights is None else int(exponents_of(self.weights.max()))
        self.weight_exponent = weight_exponent + weight_exponent % 2
        targets = first + problem.features + np.arange(problem.targets)
        order = [np.arange(first), first + np.flatnonzero(is_full), targets, first + np.flatnonzero(~is_full)]
        self.places = np.argsort(np.concatenate(order))  # of the problem's own columns

    def limbs(self, start: int, stop: int) -> np.ndarray:
        """The digits of the upper half of these rows' Gram matrix."""
        size, width = len(self.exponents), self.width
        limbs = np.zeros(((2 if self.weights is None else 3) * MAX_SLICES - 1, size, size), np.int64)
        scratch = np.empty((MAX_SLICES + 1) * width * min(ROWS_PER_BLOCK, stop - start))
        for first in range(start, stop, ROWS_PER_BLOCK):
            rows = slice(first, min(first + ROWS_PER_BLOCK, stop))
            X = self.full[rows] if self.thin is None else self.full[rows].toarray()
            plain = weighted = sliced([self.ones[rows].T, X.T, self.y[rows].T], self.exponents[:width, None], scratch)
            weights = None
            if self.weights is not None:
                weights = sliced([self.weights[None, rows]], np.array(self.weight_exponent))
                weighted = multiplied(plain, weights)
            left, right = (each.reshape(len(each) * width, -1) for each in (weighted, plain))
            products = (left @ right.T).reshape(len(weighted), width, len(plain), width)
            for i, product in enumerate(products):
                limbs[i : i + len(plain), :width, :width] += product.swapaxes(0, 1).astype(np.int64)
            if self.thin is not None and (thin := self.thin[rows]).nnz:
                self._add_thin(limbs, thin, weighted, weights)
        return limbs

    def _add_thin(self, limbs: np.ndarray, thin: Any, full: np.ndarray, weights: np.ndarray | None) -> None:
        """`full` holds the block's other columns, sliced and weighted."""
        width = self.width
        plain = weighted = sliced([thin.data[None]], self.exponents[width + thin.indices])
        if weights is not None:
            weighted = multiplied(plain, np.repeat(weights, np.diff(thin.indptr), axis=2))
        lefts, rights = (
            [type(thin)((s[0], thin.indices, thin.indptr), thin.shape) for s in each] for each in (weighted, plain)
        )
        columns = np.ascontiguousarray(full.reshape(len(full) * width, -1).T)
        for j, right in enumerate(rights):
            transposed = right.T.tocsr()
            limbs[j : j + len(full), :width, width:] += (
                (transposed @ columns).T.reshape(len(full), width, -1).astype(np.int64)
            )
            for i, left in enumerate(lefts):
                product = (transposed @ left).tocoo()
                limbs[i + j, width + product.row, width + product.col] += product.data.astype(np.int64)


def _largest(columns: Any) -> np.ndarray:
    if isinstance(columns, np.ndarray):
        return np.maximum(columns.max(axis=0).astype(float), -columns.min(axis=0).astype(float))
    largest = np.zeros(columns.shape[1])
    np.maximum.at(largest, columns.indices, abs(columns.data).astype(float))
    return largest
