"""`fit`: reads the input, and sends it down the path that suits its form."""

from functools import partial
from typing import Any, NoReturn

import numpy as np

from .. import arrays
from ..arrays import Matrix
from ..errors import UsageError
from . import careful, dense, wide
from .result import Fit
from .rows import ELEMENTS_PER_CHUNK, FLOAT64, Rows
from .solution import NotFinite, Solution

# A sparse problem too hard for the sparse paths is taken through the dense ones, in chunks, up to this many columns.
MOST_DENSE_COLUMNS = 6_000


def fit(X: Any, y: Any, fit_intercept: bool = True, *, sample_weight: Any = None, alpha: float = 0.0) -> Fit:
    """Minimises Σ wᵢ (yᵢ − b₀ − xᵢ·b)² + α |b|². X is an array, a frame, a list or a sparse matrix.

    Where columns are dependent, the slopes are those of least norm. Raises UsageError, which is a ValueError, for
    bad input, and where an accurate answer cannot be had.
    """
    fit_intercept, is_hard = bool(fit_intercept), False
    alpha = 0.0 if type(alpha) is float and not alpha else arrays.penalty(alpha)
    # Plain arrays come first: the general checks would take as long as a small fit.
    if sample_weight is None and _is_plain(X, y):
        if (memory := dense.solve_arrays(X, y[:, None], fit_intercept, alpha)) is not None:
            size = X.shape[1] + fit_intercept
            return Fit(memory[:size], partial(dense.as_solution, memory, size, 1, len(y)), fit_intercept, alpha)
        is_hard = X.dtype is y.dtype is FLOAT64
    matrix, y, weights = arrays.read(X, y, sample_weight)
    try:
        solution = _solve(matrix, y.reshape(len(y), -1), weights, fit_intercept, alpha, is_hard)
    except NotFinite:
        _refuse(matrix, y)
    parameters = solution.parameters[0] if y.ndim == 1 else solution.parameters.T
    return Fit(parameters, solution, fit_intercept, alpha, matrix.names)


def _is_plain(X: Any, y: Any) -> bool:
    """Tall float64 arrays with one target, or small ones of other numbers."""
    if not (type(X) is type(y) is np.ndarray and X.ndim == 2 and y.ndim == 1 and len(X) == len(y) > X.shape[1] > 0):
        return False
    if X.dtype is y.dtype is FLOAT64:
        return True
    return X.size <= ELEMENTS_PER_CHUNK and X.dtype.kind in "fiub" and y.dtype.kind in "fiub"


def _solve(
    X: Matrix, Y: np.ndarray, weights: np.ndarray | None, fit_intercept: bool, alpha: float, is_hard: bool
) -> Solution:
    """`is_hard` says that the cheaper dense paths have been tried."""
    is_sparse, solution = arrays.is_sparse(X.values), None
    if is_sparse:
        from . import sparse

        if solution := sparse.solve(X.values, Y, weights, fit_intercept, alpha):
            return solution
        if X.shape[1] > MOST_DENSE_COLUMNS:
            _refuse(X, Y)
    data = Rows(X, Y, weights, fit_intercept)
    if data.counted <= data.features and not is_sparse:
        solution = wide.solve(data, alpha)
    if not solution and not is_hard:
        solution = dense.solve(data, alpha)
    return data.with_origin(solution or careful.solve(data, alpha))


def _refuse(X: Matrix, y: np.ndarray) -> NoReturn:
    arrays.check_finite("X", X.whole(), X.names)
    arrays.check_finite("y", y)
    raise UsageError(
        "no accurate fit was found: the columns are too nearly dependent, or their values too extreme. "
        "Centre and scale the numeric ones, or add a penalty with alpha."
    )
