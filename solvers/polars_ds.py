"""The LR model of polars-ds, on the Rust library faer."""

import numpy as np
from polars_ds.linear_models import LR

EXTRA = "rivals"


def solve(X: np.ndarray, y: np.ndarray, fit_intercept: bool = True, alpha: float = 0.0) -> np.ndarray:
    model = LR(has_bias=fit_intercept, lambda_=alpha).fit(X, y)
    return np.concatenate([[model.bias()], model.coeffs()]) if fit_intercept else model.coeffs()
