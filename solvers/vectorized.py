"""Centred sums of products, in vectorized NumPy."""

import numpy as np


def solve(X: np.ndarray, y: np.ndarray, fit_intercept: bool = True) -> np.ndarray:
    X = X.astype(np.result_type(X, y, 1.0), copy=False)  # products of integers would overflow
    if not fit_intercept:
        return slopes_through_origin(X, y)
    x_mean, y_mean = X.mean(axis=0), y.mean()
    slopes = slopes_through_origin(X - x_mean, y - y_mean)
    return np.concatenate([[y_mean - x_mean @ slopes], slopes])


def slopes_through_origin(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    sxx, sxy = X.T @ X, X.T @ y
    return sxy / sxx[0] if len(sxy) == 1 else np.linalg.solve(sxx, sxy)
