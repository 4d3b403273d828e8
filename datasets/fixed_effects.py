"""Wages against a few numbers, the worker and the firm, with an indicator for every level of both.

`mobility` is the share of rows in which a worker is away from their own firm. At 1 the two factors are well
connected. Near 0 workers are nearly nested in firms, and move only to the next one, which iterations find slow.
"""

import numpy as np
from scipy import sparse

ROWS = 1_000_000
FEATURES = 2


def make(
    rows: int, features: int, rng: np.random.Generator, workers: int = 50_000, firms: int = 1_000, mobility: float = 1.0
) -> tuple[sparse.csr_array, np.ndarray]:
    if not 0 <= mobility <= 1:
        raise ValueError("mobility must lie between 0 and 1")
    Z, worker = rng.standard_normal((rows, features)), rng.integers(workers, size=rows)
    moves = rng.integers(1, max(round(mobility * firms), 1), rows, endpoint=True) * (rng.random(rows) < mobility)
    firm = (worker + moves) % firms
    indicators = [sparse.eye_array(count, format="csr")[level] for count, level in ((workers, worker), (firms, firm))]
    effects = rng.standard_normal(workers)[worker] + rng.standard_normal(firms)[firm]
    y = 2 + Z @ rng.uniform(1, 3, features) + effects + rng.standard_normal(rows)
    return sparse.hstack([sparse.csr_array(Z), *indicators], "csr"), y
