"""What `fit` returns."""

from typing import Any

import numpy as np


class Fit:
    """A fitted model. All but `parameters` is worked out on demand: a small fit takes only microseconds."""

    __slots__ = ("_has_intercept", "_table", "parameters")

    def __init__(self, parameters: np.ndarray, table: np.ndarray, has_intercept: bool) -> None:
        self.parameters = parameters  # [intercept, slope_1, ..., slope_p], or the slopes alone
        self._table = table  # all rows but the last are a Cholesky factor of the design's Gram matrix
        self._has_intercept = has_intercept

    @property
    def intercept(self) -> float:
        return float(self.parameters[0]) if self._has_intercept else 0.0

    @property
    def coefficients(self) -> np.ndarray:
        return self.parameters[1:] if self._has_intercept else self.parameters

    @property
    def rank(self) -> int:
        """The number of independent columns, the intercept's included."""
        return int(self._table[:-1].any(axis=1).sum())

    @property
    def condition(self) -> float:
        """An estimate of the condition number of the independent columns, each scaled to norm 1."""
        factor = self._table[: self.rank]
        factor = factor[:, factor.any(axis=0)]
        factor = factor / abs(factor).max(axis=0, initial=0)
        return float(np.linalg.cond(factor / np.linalg.norm(factor, axis=0))) if factor.size else 1.0

    def predict(self, X: Any) -> np.ndarray:
        """Columns are taken by position. With one predictor, X may be one-dimensional."""
        X = np.asarray(X, float)
        X = X[:, None] if X.ndim == 1 and len(self.coefficients) == 1 else X
        if X.shape[-1:] != self.coefficients.shape:
            raise ValueError(f"X has shape {X.shape}, but the model has {len(self.coefficients)} predictors")
        return np.asarray(X @ self.coefficients + self.intercept)

    def __repr__(self) -> str:
        return f"Fit(intercept={self.intercept!r}, coefficients={self.coefficients!r}, rank={self.rank})"
