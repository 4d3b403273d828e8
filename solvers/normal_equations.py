"""The textbook formula (XᵀX)⁻¹Xᵀy, which squares the condition number."""

import numpy as np

ACCEPTS = ("targets",)


def solve(X: np.ndarray, y: np.ndarray, fit_intercept: bool = True) -> np.ndarray:
    X = X.astype(np.result_type(X, y, 1.0), copy=False)  # products of integers would overflow
    A = np.column_stack([np.ones(len(y), X.dtype), X]) if fit_intercept else X
    return np.linalg.inv(A.T @ A) @ (A.T @ y)
