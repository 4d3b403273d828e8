"""What `fit` returns."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .. import arrays
from ..errors import UsageError, listed
from .solution import Solution


class Fit:
    """A fitted model. It holds none of the data, and all but `parameters` is worked out on demand."""

    __slots__ = ("_alpha", "_found", "_has_intercept", "_names", "parameters")

    def __init__(
        self,
        parameters: np.ndarray,
        solution: Solution | Callable[[], Solution],
        has_intercept: bool,
        alpha: float,
        names: tuple[str, ...] = (),
    ) -> None:
        self.parameters = parameters  # [intercept, slope_1, ...] or the slopes alone, in a column for each target
        self._found, self._has_intercept, self._alpha, self._names = solution, has_intercept, alpha, names

    @property
    def intercept(self) -> Any:
        """A float, or one for each target."""
        return self._per_target(self.parameters[0] if self._has_intercept else 0 * abs(self.parameters[0]))

    @property
    def coefficients(self) -> np.ndarray:
        return self.parameters[1:] if self._has_intercept else self.parameters

    @property
    def predictors(self) -> tuple[str, ...]:
        """A frame's column names; else x1, x2, ..."""
        return self._names or tuple(f"x{j + 1}" for j in range(len(self.coefficients)))

    @property
    def rank(self) -> int | None:
        """The number of independent columns, the intercept's included. None after an iterative sparse fit."""
        return len(self._solution.factor.R) if self._solution.factor else self._solution.rank

    @property
    def condition(self) -> float | None:
        """An estimate for the independent columns, each scaled to norm 1. None after a sparse or a wide ridge fit."""
        if not self._solution.factor:
            return None
        R = self._unshifted()
        R = R / abs(R).max(axis=0, initial=0)
        return float(np.linalg.cond(R / np.linalg.norm(R, axis=0))) if R.size else 1.0

    @property
    def r2(self) -> Any:
        """Weighted, and about zero where there is no intercept. A float, or one for each target; NaN for a constant."""
        left, total = self._solution.squares.T
        return self._per_target(1 - left / np.where(total > 0, total, np.nan))

    @property
    def standard_errors(self) -> np.ndarray:
        """They line up with `parameters`. Weights are taken for inverse variances, up to a common factor."""
        solution, size = self._solution, len(self.parameters)
        if self._alpha or not solution.factor:
            raise UsageError("standard errors are given for dense X with no penalty.")
        if self.rank != size or solution.rows <= size:
            raise UsageError("standard errors need independent columns, and more rows than parameters.")
        R, shift, scale, order = solution.factor
        scale = np.ones(size) if scale is None else scale
        inverse = np.linalg.inv(np.triu(R[:, :size]))
        inverse[0] -= shift * scale @ inverse
        spreads = np.sqrt(solution.squares[:, 0] / (solution.rows - size)) / solution.y_scale
        errors = np.outer(np.linalg.norm(inverse, axis=1) * scale, spreads)
        return errors[slice(None) if order is None else np.argsort(order)].reshape(self.parameters.shape)

    def predict(self, X: Any) -> np.ndarray:
        """A frame's columns are matched by name where the fit had names. With one predictor, X may be a vector."""
        values, is_one_row = self._matched(X)
        predicted = values @ self.coefficients + self.intercept
        return predicted[0] if is_one_row else predicted

    def _matched(self, X: Any) -> tuple[Any, bool]:
        """X as a checked matrix with the columns in the fit's order, and whether it was given as a lone row."""
        X = arrays.as_frame(X)
        if self._names and hasattr(X, "columns") and tuple(map(str, X.columns)) != self._names:
            X = X[self._matching(list(X.columns))]
        is_one_row = len(self.coefficients) > 1 and np.ndim(X) == 1
        if is_one_row and self._names and hasattr(X, "iloc"):
            X = X[self._matching(list(X.index))]
        matrix = arrays.read_matrix(arrays.numbers("X", X)[None] if is_one_row else X)
        if matrix.shape[1] != len(self.coefficients):
            raise UsageError(f"X has shape {matrix.shape}, but the model has {len(self.coefficients)} predictors.")
        arrays.check_finite("X", values := matrix.whole(), matrix.names)
        return values, is_one_row

    def __repr__(self) -> str:
        return f"Fit(intercept={self.intercept!r}, coefficients={self.coefficients!r}, rank={self.rank})"

    @property
    def _solution(self) -> Solution:
        return self._found() if callable(self._found) else self._found

    def _matching(self, labels: list[Any]) -> list[Any]:
        by_name = {str(label): label for label in labels}
        if missing := [name for name in self._names if name not in by_name]:
            raise UsageError(f"X lacks columns that the model was fitted on: {listed(missing)}.")
        if len(by_name) < len(labels) or len(set(self._names)) < len(self._names):
            raise UsageError("two columns have one name, so they cannot be matched by name.")
        return [by_name[name] for name in self._names]

    def _per_target(self, values: np.ndarray) -> Any:
        return values.item() if self.parameters.ndim == 1 else values

    def _unshifted(self) -> np.ndarray:
        assert self._solution.factor
        R, shift, scale, _ = self._solution.factor
        R = np.triu(R[:, : len(R)])
        R[:1] += R[:1, :1] * shift * (1 if scale is None else scale)
        return R
