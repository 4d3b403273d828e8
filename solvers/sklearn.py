"""scikit-learn's LinearRegression."""

import numpy as np
from sklearn.linear_model import LinearRegression


def solve(X: np.ndarray, y: np.ndarray, fit_intercept: bool = True) -> np.ndarray:
    model = LinearRegression(fit_intercept=fit_intercept).fit(X, y)
    return np.append(model.intercept_ if fit_intercept else [], model.coef_)
