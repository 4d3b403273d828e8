"""A trend against Unix time, as in any log or sensor feed; readings are `step` seconds apart."""

import numpy as np

HARD = True


def make(rows: int, features: int, rng: np.random.Generator, step: float = 60.0) -> tuple[np.ndarray, np.ndarray]:
    seconds = 1.7e9 + step * np.arange(rows, dtype=float)
    return seconds[:, None], 20 + np.linspace(0, 5, rows) + rng.standard_normal(rows)
