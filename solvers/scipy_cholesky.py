"""The normal equations, solved with SciPy's Cholesky factorisation."""

import numpy as np
from scipy.linalg import cho_factor, cho_solve


def solve(X: np.ndarray, y: np.ndarray, fit_intercept: bool = True) -> np.ndarray:
    A = np.column_stack([np.ones(len(y), X.dtype), X]) if fit_intercept else X
    return np.asarray(cho_solve(cho_factor(A.T @ A), A.T @ y))
