"""The normal equations, solved with SciPy's Cholesky factorisation."""

import numpy as np
from scipy.linalg import cho_factor, cho_solve

ACCEPTS = ("targets",)


def solve(X: np.ndarray, y: np.ndarray, fit_intercept: bool = True) -> np.ndarray:
    X = X.astype(np.result_type(X, y, 1.0), copy=False)  # products of integers would overflow
    A = np.column_stack([np.ones(len(y), X.dtype), X]) if fit_intercept else X
    return cho_solve(cho_factor(A.T @ A), A.T @ y)
