"""The Gram matrix of [1 X y] with no rounding, from ordinary BLAS products of short integers."""

import os
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np

from ..problem import Problem

# Two 20-bit slices multiply to 40 bits; 2**13 such products still sum exactly in a float64.
SLICE_BITS = 20
ROWS_PER_BLOCK = 2**13
# What lies 160 bits below a column's largest entry is dropped. Even at condition 1e14, where errors grow
# 1e28-fold, that is out of sight; and it bounds the work on columns that span hundreds of binary orders.
MAX_SLICES = 8
# A block adds less than 2**55 to a limb, so 2**7 blocks fit an int64.
ROWS_PER_SPAN = ROWS_PER_BLOCK * 2**7
# Each thread holds a product of (slices × columns)² floats, and small problems do not repay a thread.
MAX_THREADS = 4
ELEMENTS_PER_THREAD = 100_000
# Keeps the scale factor finite for a column of subnormal numbers.
LOWEST_EXPONENT = -1000


def exact_gram(problem: Problem) -> tuple[np.ndarray, list[int]]:
    """Python integers G and exponents e: columns i and j have the inner product G[i, j] · 2**(e[i] + e[j])."""
    X, y = problem.X, problem.y[:, None]
    parts = [np.broadcast_to(1.0, y.shape)] * problem.fit_intercept + [X, y]
    largest = [[1.0]] * problem.fit_intercept + [_largest(X), _largest(y)]
    exponents = np.frexp(np.concatenate(largest))[1].clip(LOWEST_EXPONENT)
    sum_rows = partial(_limbs, parts, np.ldexp(1.0, SLICE_BITS - exponents)[:, None])
    threads = min(os.cpu_count() or 1, MAX_THREADS, 1 + X.size // ELEMENTS_PER_THREAD)
    gram, depth = np.array(0, object), 0
    with ThreadPoolExecutor(threads) as pool:
        for start in range(0, len(y), ROWS_PER_SPAN):
            edges = np.linspace(start, min(start + ROWS_PER_SPAN, len(y)), threads + 1).astype(int)
            limbs, *others = (pool.map if threads > 1 else map)(sum_rows, edges[:-1], edges[1:])
            for other in others:
                limbs += other
            # An even depth lets the two columns of a product share its shift.
            used = max(np.flatnonzero(limbs.any(axis=(1, 2))), default=0)
            deeper = max(depth, int(used + used % 2))
            gram, depth = join(limbs[: deeper + 1]) + (gram << SLICE_BITS * (deeper - depth)), deeper
    return gram, [int(e) - SLICE_BITS * (1 + depth // 2) for e in exponents]


def join(limbs: np.ndarray) -> np.ndarray:
    """Python integers from int64 digits in base 2**SLICE_BITS along the first axis, highest first."""
    total = limbs[0].astype(object)
    for limb in limbs[1:]:
        total = (total << SLICE_BITS) + limb.astype(object)
    return np.asarray(total)


def _largest(columns: np.ndarray) -> list[float]:
    return list(np.maximum(columns.max(axis=0).astype(float), -columns.min(axis=0).astype(float)))


def _limbs(parts: list[np.ndarray], scale: np.ndarray, start: int, stop: int) -> np.ndarray:
    columns = len(scale)
    limbs = np.zeros((2 * MAX_SLICES - 1, columns, columns), np.int64)
    scratch = np.empty((MAX_SLICES + 1) * columns * min(ROWS_PER_BLOCK, stop - start))
    for first in range(start, stop, ROWS_PER_BLOCK):
        block = [part[first : min(first + ROWS_PER_BLOCK, stop)].T for part in parts]
        slices = _slices(block, scale, scratch)
        count = len(slices)
        W = slices.reshape(count * columns, -1)
        products = (W @ W.T).reshape(count, columns, count, columns)
        for i in range(count):
            limbs[i : i + count] += products[i].swapaxes(0, 1).astype(np.int64)
    return limbs


def _slices(block: list[np.ndarray], scale: np.ndarray, scratch: np.ndarray) -> np.ndarray:
    """Integer-valued arrays, highest first, that add up to the scaled block."""
    shape = (MAX_SLICES + 1, len(scale), block[0].shape[1])
    work = scratch[: shape[0] * shape[1] * shape[2]].reshape(shape)
    rest = np.concatenate(block, out=work[-1])
    rest *= scale
    for i in range(MAX_SLICES):
        rest -= np.rint(rest, out=work[i])
        if i == 0 and any(map(_holds_long_integers, block)):
            rest += np.concatenate([_lost_in_float64(part) for part in block]) * scale
        if not np.count_nonzero(rest[:, 0]) and not rest.any():
            break
        rest *= 2.0**SLICE_BITS
    return work[: i + 1]


def _holds_long_integers(part: np.ndarray) -> bool:
    return part.dtype.kind in "iu" and part.itemsize == 8


def _lost_in_float64(part: np.ndarray) -> np.ndarray:
    """What integers beyond 2**53 lose when they are converted."""
    if not _holds_long_integers(part):
        return np.zeros(part.shape)
    low = part & (2**11 - 1)
    return np.asarray((part - low).astype(float) - part.astype(float) + low)
