"""A pandas iterrows loop that accumulates centred products, one row at a time."""

import numpy as np
import pandas as pd

INPUT = "pandas"
PROBLEMS = ("plain",)


def solve(X: pd.DataFrame, y: pd.Series, fit_intercept: bool = True) -> np.ndarray:
    features = X.shape[1]
    x_mean = X.mean().to_numpy() if fit_intercept else np.zeros(features)
    y_mean = y.mean() if fit_intercept else 0.0
    sxx, sxy = np.zeros((features, features)), np.zeros(features)
    for (_, row), target in zip(X.iterrows(), y):
        dx = row.to_numpy() - x_mean
        sxx += dx[:, None] * dx
        sxy += dx * (target - y_mean)
    slopes = np.linalg.solve(sxx, sxy)  # with one predictor: Σ(x−x̄)(y−ȳ) / Σ(x−x̄)²
    return np.append(y_mean - x_mean @ slopes, slopes) if fit_intercept else slopes
