"""Documents as weighted counts of words, a few of them common and most of them rare, with a ridge penalty."""

import numpy as np
from scipy import sparse

from lsqbench import Problem

ROWS = 50_000
FEATURES = 20_000


def make(rows: int, features: int, rng: np.random.Generator, words: int = 50) -> Problem:
    shares = 1 / np.arange(1, features + 1)  # Zipf's law
    word = rng.choice(features, rows * words, p=shares / shares.sum())
    counts = sparse.csr_array((np.ones(len(word)), word, np.arange(rows + 1) * words), (rows, features))
    counts.sum_duplicates()
    X = counts / np.sqrt(words)
    return Problem(X, 2 + X @ rng.standard_normal(features) + rng.standard_normal(rows), alpha=1.0)
