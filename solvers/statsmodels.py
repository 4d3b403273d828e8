"""statsmodels' OLS and WLS, which fit through the pseudoinverse."""

from __future__ import annotations

import numpy as np
import statsmodels.api as sm


def solve(
    X: np.ndarray, y: np.ndarray, fit_intercept: bool = True, sample_weight: np.ndarray | None = None
) -> np.ndarray:
    # Without "add", data that holds a constant column would come back one coefficient short.
    A = sm.add_constant(X, has_constant="add") if fit_intercept else X
    model = sm.OLS(y, A) if sample_weight is None else sm.WLS(y, A, sample_weight)
    return model.fit().params
