"""Raw powers x, x², ... of one variable, as in calibration curves."""

import numpy as np

HARD = True


def make(rows: int, features: int, rng: np.random.Generator, degree: int = 10) -> tuple[np.ndarray, np.ndarray]:
    x = rng.uniform(0, 10, rows)
    return x[:, None] ** np.arange(1, degree + 1), np.sin(x) + 0.1 * rng.standard_normal(rows)
