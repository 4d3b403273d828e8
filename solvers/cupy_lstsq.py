"""CuPy's linalg.lstsq on an NVIDIA GPU: an SVD."""

import cupy as cp

EXTRA = "gpu"
ACCEPTS = ("targets",)
INPUT = "cupy"


def solve(X: cp.ndarray, y: cp.ndarray, fit_intercept: bool = True) -> cp.ndarray:
    X = X.astype(cp.result_type(X, y, 1.0), copy=False)
    A = cp.column_stack([cp.ones(len(y), X.dtype), X]) if fit_intercept else X
    return cp.linalg.lstsq(A, y, rcond=None)[0]
