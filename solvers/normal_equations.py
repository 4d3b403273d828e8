"""The textbook formula (XᵀX)⁻¹Xᵀy, which squares the condition number."""

import numpy as np


def solve(X: np.ndarray, y: np.ndarray, fit_intercept: bool = True) -> np.ndarray:
    A = np.column_stack([np.ones(len(y), X.dtype), X]) if fit_intercept else X
    return np.asarray(np.linalg.inv(A.T @ A) @ (A.T @ y))
