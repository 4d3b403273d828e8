"""SciPy's lsmr: like lsqr, but each step lowers the gradient's norm."""

from __future__ import annotations

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import lsmr

ACCEPTS = ("sparse",)
PROBLEMS = ("sparse",)
SWEEP = {"tol": [1e-10, 1e-14]}


def solve(
    X: sparse.csr_array,
    y: np.ndarray,
    fit_intercept: bool = True,
    sample_weight: np.ndarray | None = None,
    alpha: float = 0.0,
    *,
    tol: float = 1e-6,
    iterations: int | None = None,
) -> np.ndarray:
    A = sparse.hstack([sparse.csr_array(np.ones((len(y), int(fit_intercept)))), sparse.csr_array(X)], "csr")
    if sample_weight is not None:
        A, y = sparse.diags_array(np.sqrt(sample_weight)) @ A, np.sqrt(sample_weight) * y
    if alpha:  # as further rows, since `damp` would penalise the intercept too
        penalty = np.sqrt(alpha) * sparse.eye_array(X.shape[1], A.shape[1], k=int(fit_intercept), format="csr")
        A, y = sparse.vstack([A, penalty], "csr"), np.append(y, np.zeros(X.shape[1]))
    return lsmr(A, y, atol=tol, btol=tol, maxiter=iterations)[0]
