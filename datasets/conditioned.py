"""Correlated predictors with a chosen condition number and residual size.

Such data comes from sensors that measure nearly the same thing, or from overlapping basis functions.
`residual` is the norm of what cannot be fitted, relative to the norm of what can.
"""

import numpy as np

HARD = True


def make(
    rows: int, features: int, rng: np.random.Generator, condition: float = 1e8, residual: float = 0.0
) -> tuple[np.ndarray, np.ndarray]:
    if condition < 1 or residual < 0 or rows < features + 2:
        raise ValueError("it needs condition >= 1, residual >= 0 and two more rows than features")
    # Orthogonal directions: the intercept's, one for each predictor, and one for the residual.
    Q = np.linalg.qr(np.column_stack([np.ones(rows), rng.standard_normal((rows, features + 1))]))[0]
    V = np.linalg.qr(rng.standard_normal((features, features)))[0]
    X = np.sqrt(rows) * Q[:, 1:-1] * np.geomspace(1, 1 / condition, features) @ V
    fit = 2 + X @ rng.uniform(1, 3, features)
    return X, fit + residual * np.linalg.norm(fit) * Q[:, -1]
