"""lsqbench's own: one pass for the Gram matrix, and a second in double-double if needed."""

import numpy as np

from lsqbench import fit


def solve(X: np.ndarray, y: np.ndarray, fit_intercept: bool = True) -> np.ndarray:
    return fit(X, y, fit_intercept).parameters
