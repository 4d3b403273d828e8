"""Byte counts or amounts in cents, kept as int64: their products overflow without a warning."""

import numpy as np

HARD = True
FEATURES = 3


def make(rows: int, features: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    X = rng.integers(10**10, size=(rows, features))
    return X, 10**9 + X @ rng.integers(1, 4, features) + rng.integers(10**9, size=rows)
