"""Many single-precision readings around a baseline, as from sensors or machine-learning pipelines."""

import numpy as np

HARD = True
ROWS = 1_000_000
FEATURES = 3


def make(rows: int, features: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    X = 10 + rng.standard_normal((rows, features))
    y = 2 + X @ rng.uniform(1, 3, features) + rng.standard_normal(rows)
    return X.astype(np.float32), y.astype(np.float32)
