"""Measurements of very different precision, weighted by their inverse variances over `decades` orders of magnitude."""

import numpy as np

from lsqbench import Problem


def make(rows: int, features: int, rng: np.random.Generator, decades: float = 12.0) -> Problem:
    X, weights = rng.standard_normal((rows, features)), 10 ** rng.uniform(-decades / 2, decades / 2, rows)
    y = 2 + X @ rng.uniform(1, 3, features) + rng.standard_normal(rows) / np.sqrt(weights)
    return Problem(X, y, sample_weight=weights)
