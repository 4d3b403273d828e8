"""XᵀX, Xᵀy and the column sums in NumPy, centred afterwards, so that X is never copied."""

from __future__ import annotations

import numpy as np

ACCEPTS = ("targets",)


def solve(
    X: np.ndarray,
    y: np.ndarray,
    fit_intercept: bool = True,
    sample_weight: np.ndarray | None = None,
    alpha: float = 0.0,
) -> np.ndarray:
    X = X.astype(np.result_type(X, y, 1.0), copy=False)  # products of integers would overflow
    w, wX = (np.ones(len(y), X.dtype), X) if sample_weight is None else (sample_weight, X * sample_weight[:, None])
    share = 1 / w.sum() if fit_intercept else 0.0
    x_sum, y_mean = w @ X, share * (w @ y)
    sxx = wX.T @ X - share * np.outer(x_sum, x_sum) + alpha * np.eye(len(x_sum), dtype=X.dtype)
    slopes = np.linalg.solve(sxx, wX.T @ y - np.multiply.outer(x_sum, y_mean))
    return np.concatenate([[y_mean - share * x_sum @ slopes], slopes]) if fit_intercept else slopes
