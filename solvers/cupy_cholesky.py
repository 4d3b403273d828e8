"""Cholesky of the centred, scaled Gram matrix on an NVIDIA GPU, refined once."""

import cupy as cp
from cupyx.scipy.linalg import solve_triangular

EXTRA = "gpu"
INPUT = "cupy"


def solve(X: cp.ndarray, y: cp.ndarray, fit_intercept: bool = True) -> cp.ndarray:
    # A product with 1/n is a mean, and far quicker than CuPy's own reduction over long columns.
    weights = cp.full(len(y), 1 / len(y) if fit_intercept else 0, cp.result_type(X, y, 1.0))
    x_mean, y_mean = weights @ X, weights @ y
    X, y = X - x_mean, y - y_mean
    gram = X.T @ X
    norms = cp.sqrt(gram.diagonal())
    L = cp.linalg.cholesky(gram / cp.outer(norms, norms))

    def step(residual: cp.ndarray) -> cp.ndarray:
        half = solve_triangular(L, residual @ X / norms, lower=True)
        return solve_triangular(L, half, lower=True, trans="T") / norms

    slopes = step(y)
    slopes += step(y - X @ slopes)
    return cp.concatenate([(y_mean - x_mean @ slopes)[None], slopes]) if fit_intercept else slopes
