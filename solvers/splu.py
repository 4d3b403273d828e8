"""The sparse normal equations, factorised with SciPy's SuperLU."""

from __future__ import annotations

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

ACCEPTS = ("sparse", "targets")
PROBLEMS = ("sparse",)


def solve(
    X: sparse.csr_array,
    y: np.ndarray,
    fit_intercept: bool = True,
    sample_weight: np.ndarray | None = None,
    alpha: float = 0.0,
) -> np.ndarray:
    A = sparse.hstack([sparse.csr_array(np.ones((len(y), int(fit_intercept)))), sparse.csr_array(X)], "csr")
    Atw = A.T if sample_weight is None else A.T @ sparse.diags_array(sample_weight)
    gram = (Atw @ A + sparse.diags_array(float(alpha) * (np.arange(A.shape[1]) >= fit_intercept))).tocsc()
    return splu(gram, "MMD_AT_PLUS_A", 0, options={"SymmetricMode": True}).solve(Atw @ y)
