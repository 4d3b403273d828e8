"""Easy data as views with gaps, as left by slicing every other column out of a larger table."""

import numpy as np

HARD = True


def make(rows: int, features: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    table = rng.standard_normal((rows, 2 * features + 1))
    X, y = table[:, :-1:2], table[:, -1]
    y += 2 + X @ rng.uniform(1, 3, features)
    return X, y
