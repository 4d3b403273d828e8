"""NumPy's lstsq: LAPACK's divide-and-conquer SVD."""

import numpy as np


def solve(X: np.ndarray, y: np.ndarray, fit_intercept: bool = True) -> np.ndarray:
    A = np.column_stack([np.ones(len(y), X.dtype), X]) if fit_intercept else X
    return np.asarray(np.linalg.lstsq(A, y, rcond=None)[0])
