"""The pseudoinverse VΣ⁻¹Uᵀy, without the negligible singular values."""

import numpy as np

ACCEPTS = ("targets",)


def solve(X: np.ndarray, y: np.ndarray, fit_intercept: bool = True) -> np.ndarray:
    X = X.astype(np.result_type(X, y, 1.0), copy=False)
    A = np.column_stack([np.ones(len(y), X.dtype), X]) if fit_intercept else X
    U, s, Vt = np.linalg.svd(A, full_matrices=False)
    keep = s > s[0] * max(A.shape) * np.finfo(s.dtype).eps  # the cutoff of NumPy's matrix_rank
    return (Vt[keep].T / s[keep]) @ (U.T @ y)[keep]
