"""More predictors than rows, as in gene expression or spectroscopy."""

import numpy as np

HARD = True
ROWS = 40
FEATURES = 100


def make(rows: int, features: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    X = rng.standard_normal((rows, features))
    return X, 2 + X[:, :5].sum(axis=1) + rng.standard_normal(rows)
