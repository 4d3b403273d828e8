"""The pseudoinverse VΣ⁻¹Uᵀy, without the negligible singular values."""

import numpy as np


def solve(X: np.ndarray, y: np.ndarray, fit_intercept: bool = True) -> np.ndarray:
    A = np.column_stack([np.ones(len(y), X.dtype), X]) if fit_intercept else X
    U, s, Vt = np.linalg.svd(A, full_matrices=False)
    keep = s > s[0] * max(A.shape) * np.finfo(s.dtype).eps  # the cutoff of NumPy's matrix_rank
    return np.asarray(Vt[keep].T @ ((U.T @ y)[keep] / s[keep]))
