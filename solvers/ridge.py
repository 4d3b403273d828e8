"""scikit-learn's Ridge."""

from __future__ import annotations

import numpy as np
from sklearn.linear_model import Ridge

ACCEPTS = ("sparse", "targets")
PROBLEMS = ("ridge", "sparse")
SWEEP = {"solver": ["sparse_cg", "lsqr"], "tol": [1e-8, 1e-12]}


def solve(
    X: np.ndarray,
    y: np.ndarray,
    fit_intercept: bool = True,
    sample_weight: np.ndarray | None = None,
    alpha: float = 0.0,
    *,
    solver: str = "auto",
    tol: float = 1e-4,
) -> np.ndarray:
    model = Ridge(alpha, fit_intercept=fit_intercept, solver=solver, tol=tol).fit(X, y, sample_weight)
    return np.concatenate([[model.intercept_], model.coef_.T]) if fit_intercept else model.coef_.T
