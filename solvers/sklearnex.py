"""LinearRegression from scikit-learn-intelex, on Intel's oneDAL."""

import os

import daal4py
import numpy as np
from sklearnex.linear_model import LinearRegression

EXTRA = "rivals"

daal4py.daalinit(int(os.environ.get("OMP_NUM_THREADS", -1)))  # oneDAL reads no thread variable itself


def solve(X: np.ndarray, y: np.ndarray, fit_intercept: bool = True) -> np.ndarray:
    model = LinearRegression(fit_intercept=fit_intercept).fit(X, y)
    return np.append(model.intercept_ if fit_intercept else [], model.coef_)
