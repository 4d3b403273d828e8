"""NumPy's lstsq: LAPACK's divide-and-conquer SVD."""

import numpy as np

ACCEPTS = ("targets",)


def solve(X: np.ndarray, y: np.ndarray, fit_intercept: bool = True) -> np.ndarray:
    X = X.astype(np.result_type(X, y, 1.0), copy=False)
    A = np.column_stack([np.ones(len(y), X.dtype), X]) if fit_intercept else X
    return np.linalg.lstsq(A, y, rcond=None)[0]
