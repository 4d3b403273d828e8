"""US employment against six economic series that rise together, 1947 to 1962.

Longley (1967), as statsmodels ships it.
"""

import numpy as np
from statsmodels.datasets import longley

HARD = True
PREDICTORS = "deflator, gnp, unemployed, armed_forces, population, year"


def make(rows: int, features: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    data = longley.load_pandas()
    return data.exog.to_numpy(), data.endog.to_numpy()
