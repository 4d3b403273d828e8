"""Numbers in mixed units beside a category of many levels, some of them rare, as in most business tables."""

import numpy as np
from scipy import sparse

ROWS = 200_000
FEATURES = 5


def make(rows: int, features: int, rng: np.random.Generator, levels: int = 351) -> tuple[sparse.csr_array, np.ndarray]:
    Z = rng.standard_normal((rows, features))
    shares = 1 / np.arange(1, levels + 1)
    level = rng.choice(levels, rows, p=shares / shares.sum())
    indicators = sparse.eye_array(levels, format="csr")[level][:, 1:]  # the intercept stands for the first level
    X = sparse.hstack([sparse.csr_array((2 + Z) * np.geomspace(0.1, 1e4, features)), indicators], "csr")
    return X, 2 + Z @ rng.uniform(1, 3, features) + rng.standard_normal(levels)[level] + rng.standard_normal(rows)
