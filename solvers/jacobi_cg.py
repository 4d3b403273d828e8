"""Conjugate gradients on the normal equations in SciPy, preconditioned by their diagonal."""

from __future__ import annotations

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg

ACCEPTS = ("sparse",)
PROBLEMS = ("sparse",)
SWEEP = {"tol": [1e-6, 1e-10, 1e-14]}


def solve(
    X: sparse.csr_array,
    y: np.ndarray,
    fit_intercept: bool = True,
    sample_weight: np.ndarray | None = None,
    alpha: float = 0.0,
    *,
    tol: float = 1e-12,
) -> np.ndarray:
    A = sparse.hstack([sparse.csr_array(np.ones((len(y), int(fit_intercept)))), sparse.csr_array(X)], "csr")
    if sample_weight is not None:
        A, y = sparse.diags_array(np.sqrt(sample_weight)) @ A, np.sqrt(sample_weight) * y
    penalty = alpha * (np.arange(A.shape[1]) >= fit_intercept)
    diagonal = np.bincount(A.indices, A.data**2, A.shape[1]) + penalty
    gram = LinearOperator((A.shape[1], A.shape[1]), lambda b: A.T @ (A @ b) + penalty * b, dtype=float)
    return cg(gram, A.T @ y, rtol=tol, M=sparse.diags_array(1 / np.where(diagonal > 0, diagonal, 1)))[0]
