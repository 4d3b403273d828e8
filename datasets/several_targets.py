"""Many responses to the same predictors, as from an array of sensors or a forecast at several horizons."""

import numpy as np


def make(rows: int, features: int, rng: np.random.Generator, targets: int = 20) -> tuple[np.ndarray, np.ndarray]:
    X = rng.standard_normal((rows, features))
    return X, 2 + X @ rng.uniform(1, 3, (features, targets)) + rng.standard_normal((rows, targets))
