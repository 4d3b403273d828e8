"""The exact fit of each target, with its errors."""

import math
from typing import Any

import numpy as np
from msgspec import Struct

from ..accuracy.exact import ExactTruth
from ..accuracy.reference import Reference
from ..problem import Problem


class Equation(Struct):
    intercept: float | None
    coefficients: dict[str, float | None]

    @classmethod
    def of(cls, problem: Problem, parameters: list[Any]) -> "Equation":
        first = problem.fit_intercept
        return cls(parameters[0] if first else 0.0, dict(zip(problem.names, parameters[first:], strict=True)))


class Figures(Struct):
    """Means are weighted where the rows are."""

    target: str
    intercept: float | None
    coefficients: dict[str, float | None]
    standard_errors: dict[str, float] | None  # with "intercept" first; None with a penalty or dependent columns
    mae: float
    mse: float
    rmse: float
    r2: float | None
    adjusted_r2: float | None
    mean_y: float


def adjusted(r2: float, rows: int, parameters: int, fit_intercept: bool) -> float | None:
    return 1 - (1 - r2) * (rows - fit_intercept) / (rows - parameters) if rows > parameters else None


def residuals(problem: Problem, reference: Reference) -> np.ndarray:
    """Rows × targets. Taken from the first row on, so that a large offset in X or y costs no digits."""
    slopes, y = reference.truth.coefficients[problem.fit_intercept :], problem.y.reshape(problem.rows, -1)
    if not problem.fit_intercept:
        return np.asarray(y - problem.X @ slopes)
    left = _from_first_row(y) - (problem.X if problem.is_sparse else _from_first_row(problem.X)) @ slopes
    return np.asarray(left - np.average(left, axis=0, weights=problem.sample_weight))


def figures(problem: Problem, reference: Reference, residuals: np.ndarray) -> list[Figures]:
    def mean(values: np.ndarray) -> float:
        return float(np.average(values, weights=problem.sample_weight))

    truth, errors, found = reference.truth, _standard_errors(problem, reference), []
    names = ("intercept", *problem.names) if problem.fit_intercept else problem.names
    for t, y in enumerate(problem.y.reshape(problem.rows, -1).T):
        mse = mean(residuals[:, t] ** 2)
        around = _from_first_row(y) - mean(_from_first_row(y)) if problem.fit_intercept else y.astype(float)
        r2 = 1 - mse / spread if (spread := mean(around**2)) else None
        equation = Equation.of(problem, truth.coefficients[:, t].tolist())
        rank = None if problem.alpha else reference.rank
        found.append(
            Figures(
                target=problem.target_names[t]
                if problem.target_names
                else "y"
                if problem.targets == 1
                else f"y{t + 1}",
                intercept=equation.intercept,
                coefficients=equation.coefficients,
                standard_errors=None if errors is None else dict(zip(names, errors[:, t].tolist(), strict=True)),
                mae=mean(abs(residuals[:, t])),
                mse=mse,
                rmse=math.sqrt(mse),
                r2=r2,
                adjusted_r2=None
                if r2 is None or rank is None
                else adjusted(r2, reference.rows, rank, problem.fit_intercept),
                mean_y=mean(y.astype(float)),
            )
        )
    return found


def _standard_errors(problem: Problem, reference: Reference) -> np.ndarray | None:
    spare_rows = reference.rows - problem.parameters
    if isinstance(reference.truth, ExactTruth) and reference.full_rank and not problem.alpha and spare_rows > 0:
        return reference.truth.standard_errors(spare_rows)
    return None


def _from_first_row(values: np.ndarray) -> np.ndarray:
    is_long = values.dtype.kind in "iu" and values.itemsize == 8
    return (values - values[0]).view(np.int64).astype(float) if is_long else np.subtract(values, values[0], dtype=float)
