"""Ordinary data on which a judge, or a solver, can lose what the data determine."""

import numpy as np

from lsqbench import Problem

rng = np.random.default_rng(0)
Z, noise, year, steps = (
    rng.standard_normal((2000, 2)),
    rng.standard_normal(2000),
    rng.integers(2018, 2023, 2000),
    np.arange(10),
)
outlier, first_row = Z.copy(), 1 + Z
outlier[0, 0], first_row[0] = 1e11, 1e7

YEARS = Problem(np.column_stack([year, year**2]).astype("f4"), ((year - 2020) ** 2 + 0.1 * noise).astype("f4"))
OFFSET_Y = Problem(Z.astype("f4"), 1.7e9 + Z.astype("f4").astype(float) @ [30, 20])
OUTLIER = Problem(outlier, outlier @ [1, 3] + 0.1 * noise)
SMALL_TERM = Problem(Z.astype("f4"), (Z @ [5000, 1] + 0.1 * noise).astype("f4"))
EVERY = {
    "years": YEARS,
    "offset y": OFFSET_Y,
    "outlier": OUTLIER,
    "small term": SMALL_TERM,
    "1e15": Problem(1e15 + steps[:, None], 2.0 * steps + 0.1 * noise[:10]),
    "nanoseconds": Problem(1_700_000_000_000_000_001 + 1000 * steps[:, None], 2.0 * steps + 0.1 * noise[:10]),
    "first row": Problem(first_row, np.append(1e7, 2 + first_row[1:] @ [1, 3] + 0.1 * noise[1:])),
}
