"""Redundant predictors, as left by joins and feature engineering.

`kind` is duplicate (one column twice), difference (profit beside revenue and cost, equal up to rounding),
constant (a setting that never varied) or levels (an indicator for every level of a category).
"""

import numpy as np

HARD = True
FEATURES = 5


def make(rows: int, features: int, rng: np.random.Generator, kind: str = "duplicate") -> tuple[np.ndarray, np.ndarray]:
    if features < 3:
        raise ValueError("it needs at least 3 features")
    X = rng.standard_normal((rows, features))
    if kind == "duplicate":
        X[:, -1] = X[:, 0]
    elif kind == "difference":
        X[:, -1] = X[:, 0] - X[:, 1]
    elif kind == "constant":
        X[:, -1] = 0.7
    elif kind == "levels":
        X[:, -3:] = np.eye(3)[rng.integers(3, size=rows)]
    else:
        raise ValueError("kind must be duplicate, difference, constant or levels")
    return X, 2 + X @ rng.uniform(1, 3, features) + rng.standard_normal(rows)
