"""Independent predictors in very different units, such as an interest rate beside a revenue."""

import numpy as np

HARD = True
FEATURES = 2


def make(rows: int, features: int, rng: np.random.Generator, ratio: float = 1e7) -> tuple[np.ndarray, np.ndarray]:
    Z = rng.standard_normal((rows, features))
    y = 2 + Z @ rng.uniform(1, 3, features) + rng.standard_normal(rows)
    return Z * np.geomspace(1, ratio, features), y
