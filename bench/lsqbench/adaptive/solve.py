"""Takes the cheapest path that is accurate: float64 alone, one refinement, or double-double throughout."""

from typing import Any

import numpy as np

from . import precise, quick, refine
from .gram import gram, merge
from .result import Fit
from .rows import WORK_PER_THREAD, Rows, work

FLOAT64 = np.dtype(float)
# float32 holds seven digits, so nine are plenty.
ALLOWED_IN_FLOAT32 = 1e-9
# A step of refinement squares the relative error.
REFINABLE_ERROR = 1e-7
# Double-double sums can drift by u²/8 a tile. Starting afresh after this many rows keeps that out of sight.
PRECISE_ROWS = 2**16
PRECISE_COST = 3
# A wide problem takes its columns at least this many at a time.
FEWEST_COLUMNS = 128


def fit(X: Any, y: Any, fit_intercept: bool = True) -> Fit:
    """The least-squares fit of y to the columns of X: arrays, DataFrames or lists of real numbers.

    Where columns are dependent, the result is a basic solution: the redundant ones get coefficient zero.
    Raises ValueError for NaN, infinity, no rows or mismatched shapes.
    """
    fit_intercept = bool(fit_intercept)
    # Small float64 arrays come first: the general checks would take as long as their whole fit.
    if type(X) is type(y) is np.ndarray and X.dtype is y.dtype is FLOAT64 and X.ndim == 2 and y.ndim == 1:
        rows, features = X.shape
        if rows == len(y) > features > 0 and work(rows, features) < 2 * WORK_PER_THREAD:
            table, error = quick.solve_small(X, y, fit_intercept, quick.U)
            if not error < quick.ALLOWED_ERROR:
                table = _improved(Rows(X, y), fit_intercept, table, error)
            return Fit(table[-1], table, fit_intercept)
    data = Rows(X, y)
    if data.shape[0] <= data.shape[1]:
        return _wide(data, fit_intercept)
    table, error = _quick(data, fit_intercept)
    if not error < (quick.ALLOWED_ERROR if data.roundoff == quick.U else ALLOWED_IN_FLOAT32):
        table = _improved(data, fit_intercept, table, error)
    return Fit(table[-1], table, fit_intercept)


def _quick(data: Rows, fit_intercept: bool) -> tuple[np.ndarray, float]:
    rows, features = data.shape
    if data.is_one_piece():
        return quick.solve_small(*data[:], fit_intercept, data.roundoff)
    shift, ones = np.zeros(features + 1), np.ones(features + 1)
    if fit_intercept:
        shift = quick.shift_for(*data[:: 1 + rows // (4 * quick.SHIFT_ROWS)])
    sums = data.reduce(lambda X, y: gram(X, y, shift, ones, False), merge)
    return quick.solve(sums, shift, rows, fit_intercept, data.roundoff)


def _improved(data: Rows, fit_intercept: bool, table: np.ndarray, error: float) -> np.ndarray:
    if error < REFINABLE_ERROR:
        refine.correct(table, data.reduce(lambda X, y: refine.gradient(X, y, table[-1]), merge), data.shape[1])
        return table
    return _precise(data, fit_intercept)


def _precise(data: Rows, fit_intercept: bool) -> np.ndarray:
    shift, scale = precise.exact_shift_and_scale(data.reduce(precise.extremes, np.maximum), fit_intercept)
    sums = data.reduce(lambda X, y: gram(X, y, shift, scale, True), merge, PRECISE_ROWS, PRECISE_COST)
    table = precise.solve(sums, scale, fit_intercept, data.roundoff)
    if table is None:
        raise ValueError(f"{'X' if np.isfinite(data.y).all() else 'y'} holds NaN or infinity")
    table[-1, 0] += shift[-1]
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
        kept = columns[table[:-1, fit_intercept:].any(axis=0)]
    parameters = np.zeros(X.shape[1] + fit_intercept)
    parameters[:fit_intercept], parameters[columns + fit_intercept] = np.split(table[-1], [int(fit_intercept)])
    return Fit(parameters, table, fit_intercept)
