"""SciPy's lstsq with LAPACK's gelsy: QR with column pivoting."""

import numpy as np
from scipy.linalg import lstsq


def solve(X: np.ndarray, y: np.ndarray, fit_intercept: bool = True) -> np.ndarray:
    A = np.column_stack([np.ones(len(y), X.dtype), X]) if fit_intercept else X
    return np.asarray(lstsq(A, y, lapack_driver="gelsy")[0])
