"""scikit-learn's LinearRegression."""

from __future__ import annotations

import numpy as np
from sklearn.linear_model import LinearRegression

ACCEPTS = ("sparse", "targets")


def solve(
    X: np.ndarray, y: np.ndarray, fit_intercept: bool = True, sample_weight: np.ndarray | None = None
) -> np.ndarray:
    X = X.astype(np.result_type(X.dtype, y.dtype, 1.0), copy=False)  # it would round a float64 y to a float32 X
    model = LinearRegression(fit_intercept=fit_intercept).fit(X, y, sample_weight)
    return np.concatenate([[model.intercept_], model.coef_.T]) if fit_intercept else model.coef_.T
