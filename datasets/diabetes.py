"""Disease progression in 442 diabetes patients against 10 measurements.

Efron, Hastie, Johnstone and Tibshirani (2004), as scikit-learn ships it.
"""

import numpy as np
from sklearn.datasets import load_diabetes

PREDICTORS = "age, sex, bmi, bp, s1, s2, s3, s4, s5, s6"


def make(rows: int, features: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    X, y = load_diabetes(return_X_y=True)
    return X, y
