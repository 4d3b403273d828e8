"""within absorbs the factors, and lstsq fits the numeric columns to what is left (Frisch, Waugh and Lovell)."""

from __future__ import annotations

import numpy as np
import within
from scipy import sparse

ACCEPTS = ("sparse",)
EXTRA = "rivals"
PROBLEMS = ("sparse",)
SWEEP = {"tol": [1e-10, 1e-12]}


def solve(
    X: sparse.csr_array, y: np.ndarray, sample_weight: np.ndarray | None = None, *, tol: float = 1e-8
) -> np.ndarray:
    if not sparse.issparse(X) or np.ptp(np.diff(X.indptr)):
        raise NotImplementedError("It needs a sparse X with an indicator for every level of each factor.")
    columns, values = X.indices.reshape(len(y), -1), X.data.reshape(len(y), -1)
    is_factor = np.array([(entries == 1).all() for entries in values.T])
    levels, numeric = np.asfortranarray(columns[:, is_factor], np.uint32), columns[0, ~is_factor]
    if not is_factor.any() or (columns[:, ~is_factor] != numeric).any():
        raise NotImplementedError("It needs at least one factor, and full numeric columns beside the factors.")
    first = levels.min(axis=0)
    Z = np.asfortranarray(np.column_stack([values[:, ~is_factor], y]), float)
    found = within.solve_batch(levels - first, Z, sample_weight, within.LsmrOptions(tol=tol))
    left = found.demeaned if sample_weight is None else found.demeaned * np.sqrt(sample_weight)[:, None]
    b = np.zeros(1 + X.shape[1])
    b[1 + numeric] = np.linalg.lstsq(left[:, :-1], left[:, -1])[0]
    b[1 + np.flatnonzero(np.bincount(levels.ravel("K")))] = found.x @ np.append(-b[1 + numeric], 1)
    return b
