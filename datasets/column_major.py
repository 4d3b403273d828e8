"""Easy data stored column by column, as it comes from a DataFrame, R or Fortran."""

import numpy as np

HARD = True


def make(rows: int, features: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    X = rng.standard_normal((features, rows)).T
    return X, 2 + X @ rng.uniform(1, 3, features) + rng.standard_normal(rows)
