"""CuPy's linalg.lstsq on an NVIDIA GPU: an SVD."""

import cupy as cp

EXTRA = "gpu"
INPUT = "cupy"


def solve(X: cp.ndarray, y: cp.ndarray, fit_intercept: bool = True) -> cp.ndarray:
    A = cp.column_stack([cp.ones(len(y), X.dtype), X]) if fit_intercept else X
    return cp.linalg.lstsq(A, y, rcond=None)[0]
