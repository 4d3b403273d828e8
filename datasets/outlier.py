"""One enormous value in the first predictor, as left by a slip of units, which y follows."""

import numpy as np

HARD = True
FEATURES = 2


def make(rows: int, features: int, rng: np.random.Generator, size: float = 1e11) -> tuple[np.ndarray, np.ndarray]:
    X = rng.standard_normal((rows, features))
    X[0, 0] = size
    return X, 2 + X @ rng.uniform(1, 3, features) + 0.1 * rng.standard_normal(rows)
