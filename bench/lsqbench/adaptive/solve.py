"""Chooses the cheapest path that is accurate."""

from typing import Any

import numpy as np

from . import precise, quick
from .gram import SHIFT_ROWS, gram, merge
from .result import Fit
from .rows import WORK_PER_THREAD, Rows, work

FLOAT64 = np.dtype(float)
# Double-double sums can drift by u²/8 a tile. Starting afresh after this many rows keeps that out of sight.
PRECISE_ROWS = 2**16
PRECISE_COST = 3
# Keeps the scale factor finite for a column of subnormal numbers.
LOWEST_EXPONENT = -1000
# A wide problem takes its columns at least this many at a time.
FEWEST_COLUMNS = 64


def fit(X: Any, y: Any, fit_intercept: bool = True) -> Fit:
    """The least-squares fit of y to the columns of X: arrays, DataFrames or lists of real numbers.

    Where columns are dependent, the result is a basic solution: the redundant ones get coefficient zero.
    Raises ValueError for NaN, infinity, no rows or mismatched shapes.
    """
    # This runs before any other checks, which would take as long as a small fit itself.
    if type(X) is type(y) is np.ndarray and X.dtype is y.dtype is FLOAT64 and X.ndim == 2 and y.ndim == 1:
        rows, features = X.shape
        if rows == len(y) > features > 0 and work(rows, features) < 2 * WORK_PER_THREAD:
            table = quick.solve_small(X, y, fit_intercept)
            if table is None:
                table = _precise(Rows(X, y), fit_intercept)
            return Fit(table[-1], table, fit_intercept)
    data, fit_intercept = Rows(X, y), bool(fit_intercept)
    if data.shape[0] <= data.shape[1]:
        return _wide(data, fit_intercept)
    if (table := _quick(data, fit_intercept)) is None:
        table = _precise(data, fit_intercept)
    return Fit(table[-1], table, fit_intercept)


def _quick(data: Rows, fit_intercept: bool) -> np.ndarray | None:
    rows, features = data.shape
    shift = (
        quick.shift_for(*data[:: 1 + rows // (4 * SHIFT_ROWS)]) if fit_intercept else np.zeros(features + 1)
    )
    ones = np.ones(features + 1)
    sums = data.reduce(lambda X, y: gram(X, y, shift, ones, False), merge, rows)
    return quick.solve(sums, shift, rows, fit_intercept, data.roundoff)


def _precise(data: Rows, fit_intercept: bool) -> np.ndarray:
    """Works on the data as it is, but for powers of two: a shift would round."""
    largest = data.reduce(precise.largest, np.maximum, data.shape[0])
    scale, zeros = np.ldexp(1.0, -np.maximum(np.frexp(largest)[1], LOWEST_EXPONENT)), np.zeros(len(largest))
    sums = data.reduce(lambda X, y: gram(X, y, zeros, scale, True), merge, PRECISE_ROWS, PRECISE_COST)
    table = precise.solve(sums, scale, fit_intercept, data.roundoff)
    if table is None:
        name = "X" if np.isfinite(data.y).all() else "y"
        raise ValueError(f"{name} holds NaN or infinity")
    return table


def _wide(data: Rows, fit_intercept: bool) -> Fit:
    """Each batch of columns competes with the pivots so far, so the work grows only linearly with the features."""
    (X, y), kept = data[:], np.zeros(0, int)
    batch = max(len(y), FEWEST_COLUMNS)
    for start in range(0, X.shape[1], batch):
        columns = np.concatenate([kept, np.arange(start, min(start + batch, X.shape[1]))])
        part = Rows(X[:, columns], y)
        part.roundoff = data.roundoff
        table = _precise(part, fit_intercept)
        kept = columns[table[fit_intercept:-1].any(axis=1)]
    parameters = np.zeros(X.shape[1] + fit_intercept)
    parameters[:fit_intercept], parameters[columns + fit_intercept] = np.split(table[-1], [fit_intercept])
    return Fit(parameters, table, fit_intercept)
