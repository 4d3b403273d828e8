"""Independent Gaussian predictors and a noisy linear target, at any size."""

import numpy as np


def make(rows: int, features: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    X = rng.standard_normal((rows, features))
    slopes = rng.uniform(1, 3, features)
    return X, 2 + X @ slopes + rng.standard_normal(rows)
