"""LinearRegression and Ridge from scikit-learn-intelex, on Intel's oneDAL."""

from __future__ import annotations

import os

import daal4py
import numpy as np
from sklearnex.linear_model import LinearRegression, Ridge

ACCEPTS = ("targets",)
EXTRA = "rivals"

daal4py.daalinit(int(os.environ.get("OMP_NUM_THREADS", -1)))  # oneDAL reads no thread variable itself


def solve(
    X: np.ndarray,
    y: np.ndarray,
    fit_intercept: bool = True,
    sample_weight: np.ndarray | None = None,
    alpha: float = 0.0,
) -> np.ndarray:
    X = X.astype(np.result_type(X, y, 1.0), copy=False)
    model = Ridge(alpha, fit_intercept=fit_intercept) if alpha else LinearRegression(fit_intercept=fit_intercept)
    model.fit(X, y, sample_weight)
    return np.concatenate([[model.intercept_], model.coef_.T]) if fit_intercept else model.coef_.T
