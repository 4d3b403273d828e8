"""SciPy's lstsq with LAPACK's gelsy: QR with column pivoting."""

import numpy as np
from scipy.linalg import lstsq

ACCEPTS = ("targets",)


def solve(X: np.ndarray, y: np.ndarray, fit_intercept: bool = True) -> np.ndarray:
    X = X.astype(np.result_type(X, y, 1.0), copy=False)
    A = np.column_stack([np.ones(len(y), X.dtype), X]) if fit_intercept else X
    return lstsq(A, y, lapack_driver="gelsy")[0]
