"""statsmodels' OLS, which fits through the pseudoinverse."""

import numpy as np
import statsmodels.api as sm


def solve(X: np.ndarray, y: np.ndarray, fit_intercept: bool = True) -> np.ndarray:
    # Without "add", data that holds a constant column would come back one coefficient short.
    A = sm.add_constant(X, has_constant="add") if fit_intercept else X
    return np.asarray(sm.OLS(y, A).fit().params)
