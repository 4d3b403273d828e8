"""Disease progression against scaled BMI, to three digits, in the first 100 diabetes patients.

The published fit has slope 831.767374 and intercept 142.327327.
"""

import numpy as np
from sklearn.datasets import load_diabetes

PREDICTORS = "bmi"
BMI = 2


def make(rows: int, features: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    X, y = load_diabetes(return_X_y=True)
    return np.array([[float(f"{bmi:.3g}")] for bmi in X[:100, BMI]]), y[:100]
