"""A problem's true solution, and the digits that an answer shares with it."""

import math
from typing import NamedTuple

import numpy as np

from ..problem import MAX_FEATURES, Problem
from .exact import ExactTruth
from .truth import FLOAT32, FLOAT64, STANDARD_ERRORS, Error, Truth, roundoff

MAX_DIGITS = 15.0
# Rounding the solution to float64 moves the fitted values by at most one roundoff of their terms. This is "about" that.
ROUNDED = 2
# Below this share of y, a part of the fit is the truth's own noise.
NOISE = 1e-28


class Loss(NamedTuple):
    """The digits of one part of an answer, and the entry that costs it the most."""

    digits: float
    parameter: int
    target: int


class Reference:
    def __init__(self, problem: Problem) -> None:
        if problem.sample_weight is not None and not problem.sample_weight.all():
            problem = problem.only(np.flatnonzero(problem.sample_weight))
        self.truth = truth = _truth(problem)
        self.rank, self.condition, self.full_rank = truth.rank, truth.condition, truth.rank == problem.parameters
        self.coefficients = truth.coefficients.reshape(problem.parameters, *problem.y.shape[1:])
        self.most_digits = min(truth.digits, MAX_DIGITS)
        self.precision = FLOAT32 if problem.is_float32 else FLOAT64  # that solvers are expected to work in
        self.rows, self._first = problem.rows, int(problem.fit_intercept)
        self._terms, self._centred_terms = (
            abs(truth.scaled) * norms[:, None] for norms in (truth.norms, truth.centred_norms)
        )
        x_roundoff, y_roundoff = roundoff(problem.X.dtype), roundoff(problem.y.dtype)
        self._visible = max(y_roundoff, NOISE) * truth.y_norms
        self._size = self._first_visible(_norm(self._terms))
        self._fit = self._first_visible(truth.centred_fit_norms, truth.fit_norms)
        spare_rows = problem.rows - (0 if problem.alpha else truth.rank or problem.parameters)
        noise = STANDARD_ERRORS * truth.residuals / math.sqrt(spare_rows) if spare_rows > 0 else np.inf
        rounding = (
            max(x_roundoff, FLOAT64) * self._terms[self._first :].sum(axis=0) + max(y_roundoff, FLOAT64) * truth.y_norms
        )
        self._is_determined = abs(truth.scaled) * truth.own_norms[:, None] > np.maximum(noise, rounding)

    @property
    def attainable(self) -> float | None:
        """The digits that the perturbation bound grants a stable method."""
        if (k := self.condition) is None:
            return None
        return round(
            float(digits_of(self.precision * (k * self._size + k**2 * self.truth.residuals), self._size).min()), 2
        )

    def error(self, answer: np.ndarray) -> Error:
        """How a finite answer differs from the solution."""
        return self.truth.error(answer.reshape(self.truth.scaled.shape))

    def digits(self, error: Error) -> float:
        return self.overall(error).digits

    def overall(self, error: Error) -> Loss:
        """Each coefficient counts by its share of the fit. Where they are not unique, the fitted values count."""
        if not self.full_rank:
            return self.fitted(error)
        truth, slopes = self.truth, _norm(self._centred_terms)
        shares = abs(error.coefficients) * truth.norms[:, None]
        # Again over the centred slopes alone, so that a huge intercept cannot hide a wrong one.
        centred = abs(error.coefficients) * truth.centred_norms[:, None] * (slopes > self._visible)
        return min(
            self._worst(digits_of(_norm(each), size), each) for each, size in ((shares, self._size), (centred, slopes))
        )

    def fitted(self, error: Error) -> Loss:
        """The fitted values' error against their spread, less what rounding the solution itself could cause."""
        whole = _norm(error.fitted) - ROUNDED * FLOAT64 * self._terms.sum(axis=0)
        centred = _norm(error.fitted[self._first :]) - ROUNDED * FLOAT64 * self._centred_terms.sum(axis=0)
        return self._worst(
            digits_of(np.maximum(whole, centred), self._fit), abs(error.folded) * self.truth.norms[:, None]
        )

    def determined(self, error: Error) -> Loss:
        """The worst of the coefficients that lie ten standard errors or more from zero, each against itself."""
        digits = digits_of(abs(error.folded) * self._is_determined, abs(self.truth.scaled))
        return self._worst(digits.min(axis=0), -digits)

    def _worst(self, digits: np.ndarray, blame: np.ndarray) -> Loss:
        target = int(digits.argmin())
        return Loss(min(float(digits[target]), self.most_digits), int(blame[:, target].argmax()), target)

    def _first_visible(self, *norms: np.ndarray) -> np.ndarray:
        """For each target, the first of these that is larger than its rounding; else its own norm."""
        return np.select([each > self._visible for each in norms], norms, self.truth.y_norms)


def digits_of(error: np.ndarray, size: np.ndarray) -> np.ndarray:
    with np.errstate(all="ignore"):
        digits = np.where(error < size, -np.log10(error / size), 0)
        return np.where(error <= size * 10**-MAX_DIGITS, MAX_DIGITS, digits)


def _norm(columns: np.ndarray) -> np.ndarray:
    with np.errstate(over="ignore"):
        return np.asarray(np.linalg.norm(columns, axis=0))


def _truth(problem: Problem) -> Truth:
    if problem.features <= MAX_FEATURES:
        return ExactTruth(problem)
    from .refined import RefinedTruth  # SciPy and Numba take a second to import

    return RefinedTruth(problem)
