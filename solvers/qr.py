"""Householder QR without pivoting: solve Rb = Qᵀy."""

import numpy as np
from scipy.linalg import qr_multiply, solve_triangular

ACCEPTS = ("targets",)


def solve(X: np.ndarray, y: np.ndarray, fit_intercept: bool = True) -> np.ndarray:
    X = X.astype(np.result_type(X, y, 1.0), copy=False)
    A = np.column_stack([np.ones(len(y), X.dtype), X]) if fit_intercept else X
    Qty, R = qr_multiply(A, y.T, mode="right")  # applies the reflections to y, so Q is never formed
    return solve_triangular(R, Qty.T)
