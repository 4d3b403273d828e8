"""The exact least-squares solution of the stored numbers, and how far an answer lies from it.

Every column, and y, is scaled by a power of two to a norm between 1/2 and 1, so nothing here overflows.
"""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from ..problem import Problem
from .gram import exact_gram
from .normal import BITS, ONE, solve, to_float

MAX_DIGITS = 15.0
# Data this many roundoffs from the user's counts as the same data.
ROUNDOFFS = 100
# For the rank, float32 has no such room: a day of Unix times spans only a few hundred of its roundoffs.
RANK_TOLERANCE = {2.0**-53: ROUNDOFFS * 2.0**-53, 2.0**-24: 10 * 2.0**-24}
# Rounding can move a stable method's fitted values by about this many times the first-order bound.
FIT_SLACK = 4
# Scaled coefficients are capped here, which keeps the squares of an exploded answer within float64.
EXPLODED = ONE << 200


@dataclass(frozen=True, eq=False)
class Error:
    """A difference between two answers, and the Gram matrix times it; both in fixed point."""

    vector: np.ndarray
    image: np.ndarray

    def __sub__(self, other: "Error") -> "Error":
        return Error(self.vector - other.vector, self.image - other.image)


class Reference:
    def __init__(self, problem: Problem) -> None:
        self.fit_intercept, self.roundoff = problem.fit_intercept, problem.roundoff
        gram, exponents = exact_gram(problem)
        halves = np.array([(entry.bit_length() + 1) // 2 for entry in gram.diagonal()], object)
        gram = (gram << BITS) >> (halves[:, None] + halves)
        scales = halves + np.array(exponents, object)
        self._shifts = scales[:-1] - scales[-1] + BITS  # from a coefficient to its scaled fixed-point form
        self._G, self._rhs, self._yy = gram[:-1, :-1], gram[:-1, -1], gram[-1, -1]
        self._y_norm = math.sqrt(self._yy / ONE)
        self._norms = np.sqrt(to_float(self._G.diagonal()))
        self._divisors = np.where(self._norms > 0, self._norms, 1)
        self._solution = solve(gram, self._divisors, RANK_TOLERANCE[self.roundoff])
        self._b = self._solution.coefficients
        self._fit = self._G @ self._b >> BITS
        self.rank = self._solution.rank
        self.full_rank = self.rank == problem.parameters
        values = self._solution.singular_values
        self.condition = float(values[0] / values[self.rank - 1]) if self.rank else 1.0
        self._size = self._norm(self._b, self._norms)
        self._centred_norms = np.zeros(len(self._b))
        if self.fit_intercept:
            self._centred_norms = np.sqrt(to_float(self._G.diagonal() - self._G[0] ** 2 // self._G[0, 0]).clip(0))

    @property
    def coefficients(self) -> np.ndarray:
        """The solution rounded to float64. Dependent columns get zero."""
        limit = Fraction(np.finfo(float).max)
        exact = (b / Fraction(2) ** shift for b, shift in zip(self._b, self._shifts, strict=True))
        return np.array([float(max(-limit, min(value, limit))) for value in exact])

    @property
    def attainable(self) -> float:
        """The digits that the perturbation bound grants a stable method."""
        k, scale = self.condition, self._solution.singular_values[0] * self._size
        residual = self._residual(self._b, self._fit)
        return digits_of(self.roundoff * (k * scale + k**2 * residual), scale)

    def error(self, answer: np.ndarray) -> Error:
        """How a finite answer differs from the solution."""
        ratios = map(float.as_integer_ratio, answer.tolist())
        scaled = [
            (top << max(shift, 0)) // (bottom << max(-shift, 0))
            for (top, bottom), shift in zip(ratios, self._shifts, strict=True)
        ]
        vector = np.array(scaled, object).clip(-EXPLODED, EXPLODED) - self._b
        return Error(vector, self._G @ vector >> BITS)

    def digits(self, error: Error) -> float:
        if not self.full_rank:
            return digits_of(_root(error.vector @ error.image), self._fit_norm())
        size = self._size if self._is_visible(self._size) else self._y_norm
        digits = digits_of(self._norm(error.vector, self._norms), size)
        if self._is_visible(slopes := self._norm(self._b, self._centred_norms)):
            digits = min(digits, digits_of(self._norm(error.vector, self._centred_norms), slopes))
        return digits

    def worst_coefficient(self, error: Error) -> int:
        """The entry that costs the most digits."""
        shares = abs(to_float(error.vector)) * self._norms / (self._size or 1)
        if self._is_visible(slopes := self._norm(self._b, self._centred_norms)):
            shares = np.maximum(shares, abs(to_float(error.vector)) * self._centred_norms / slopes)
        return int(shares.argmax())

    def is_excused(self, error: Error) -> bool:
        """Whether the answer is as good as the data's rounding allows."""
        if self.backward_error(error) > ROUNDOFFS * self.roundoff:
            return False
        # Behind a huge intercept, 100 roundoffs of y can be the whole signal. Losing that is never excused.
        scale = min(self._norm(self._b + error.vector, self._norms), self._size) + self._y_norm
        rounding = FIT_SLACK * self.roundoff * (scale + self.condition * self._residual(self._b, self._fit))
        return self._centred(error.vector, error.image) <= max(self._fit_norm() / 2, rounding)

    def compressed(self) -> np.ndarray:
        """The columns of [A y], scaled, as short rows that have the same inner products."""
        R = self._solution.singular_values[:, None] * self._solution.right_vectors
        y = np.append(R @ (to_float(self._b) * self._divisors), self._residual(self._b, self._fit))
        return np.vstack([np.column_stack([R.T, np.zeros(len(R))]), y])

    def backward_error(self, error: Error) -> float:
        """The Karlson-Walden estimate of the least change to the data that makes the answer exact."""
        b, fit = self._b + error.vector, self._fit + error.image
        residual = self._residual(b, fit)
        # Taking the smaller norm keeps exploded coefficients from excusing themselves.
        scale = min(self._norm(b, self._norms), self._size) + self._y_norm
        if not residual or not scale:
            return 1.0 if residual else 0.0
        gradient = self._solution.right_vectors @ (to_float(self._rhs - fit) / self._divisors)
        return math.hypot(*gradient / np.hypot(self._solution.singular_values, residual / scale)) / scale

    def _residual(self, b: np.ndarray, fit: np.ndarray) -> float:
        return _root(self._yy * ONE - b @ (2 * self._rhs - fit))

    def _fit_norm(self) -> float:
        """The norm of the true fit: centred unless it is constant, and y's own if it is zero."""
        norms = self._centred(self._b, self._fit), _root(self._b @ self._fit)
        return next(filter(self._is_visible, norms), self._y_norm)

    def _centred(self, b: np.ndarray, image: np.ndarray) -> float:
        """The norm of Ab, less its mean if there is an intercept."""
        return _root(b @ image - (image[0] ** 2 * ONE // self._G[0, 0] if self.fit_intercept else 0))

    def _is_visible(self, norm: float) -> bool:
        """Whether a part of the fit is larger than the rounding of y."""
        return norm > self.roundoff * self._y_norm

    @staticmethod
    def _norm(fixed: np.ndarray, weights: np.ndarray) -> float:
        return math.hypot(*to_float(fixed) * weights)


def digits_of(error: float, size: float) -> float:
    if error <= size * 10**-MAX_DIGITS:
        return MAX_DIGITS
    return -math.log10(error / size) if error < size else 0.0


def _root(square: int) -> float:
    """The square root of a product of two fixed-point numbers."""
    return math.isqrt(max(square, 0)) / ONE
