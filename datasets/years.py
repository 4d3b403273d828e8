"""A quadratic trend over five years, with the year and its square in float32."""

import numpy as np

HARD = True


def make(rows: int, features: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    year = rng.integers(2018, 2023, rows)
    y = (year - 2020) ** 2 + 0.1 * rng.standard_normal(rows)
    return np.column_stack([year, year**2]).astype(np.float32), y.astype(np.float32)
