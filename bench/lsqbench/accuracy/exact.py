"""The exact solution of the stored numbers, from their exact Gram matrix.

Every column, and each target, is scaled by a power of two to a norm between 1/2 and 1, so nothing here overflows.
"""

import math
from fractions import Fraction
from functools import cached_property

import numpy as np

from ..problem import Problem
from . import normal
from .gram import exact_gram
from .normal import BITS, ONE, to_float
from .truth import Error, roundoff

# Scaled coefficients are capped here, which keeps the squares of an exploded answer within float64.
EXPLODED = ONE << 200
LARGEST_FLOAT = Fraction(np.finfo(float).max)


class ExactTruth:
    digits = math.inf

    def __init__(self, problem: Problem) -> None:
        size, first = problem.parameters, int(problem.fit_intercept)
        gram, exponents = exact_gram(problem)
        if problem.alpha:
            gram, exponents = gram << 2 * BITS, [exponent - BITS for exponent in exponents]
            for j in range(first, size):
                gram[j, j] += int(Fraction(problem.alpha) / Fraction(4) ** exponents[j])
        halves = np.array([(entry.bit_length() + 1) // 2 for entry in gram.diagonal()], object)
        gram = (gram << BITS) >> (halves[:, None] + halves)
        scales = halves + np.array(exponents, object)
        self._shifts = scales[:size, None] - scales[size:] + BITS  # from a coefficient to its scaled fixed-point form
        x_roundoff = 0.0 if problem.alpha else roundoff(problem.X.dtype)  # a penalty makes the solution unique
        data = normal.Data(problem.rows, size, problem.fit_intercept, x_roundoff, roundoff(problem.y.dtype))
        self._solution = solution = normal.solve(gram, data)
        self._G, self._b = G, b = gram[:size, :size], solution.coefficients
        image = G @ b >> BITS
        self._gradient = gram[:size, size:] - image
        squares, fit_squares = gram.diagonal(), (b * image).sum(axis=0) >> BITS
        mean_squares = np.append(G[0], image[0]) ** 2 // G[0, 0] if first else 0 * squares
        self.scaled = to_float(b)
        self.norms, self.y_norms = np.split(_roots(squares), [size])
        self.centred_norms = _roots(squares[:size] - mean_squares[:size])
        self.log_norms = np.log10(self.norms + (self.norms == 0)) + scales[:size].astype(float) * math.log10(2)
        self.fit_norms, self.centred_fit_norms = _roots(fit_squares), _roots(fit_squares - mean_squares[size:])
        self.residuals = _roots(squares[size:] - fit_squares)
        self.rank: int | None = len(solution.basis)
        self._inverse = np.linalg.inv(solution.R[:, solution.basis])
        self.own_norms = np.zeros(size)
        self.own_norms[solution.basis] = 1 / np.linalg.norm(self._inverse, axis=1)
        values = np.linalg.svd(self._unit_R, compute_uv=False)
        self.condition: float | None = float(values[0] / values[-1]) if self.rank else 1.0

    @cached_property
    def coefficients(self) -> np.ndarray:
        """Dependent columns get zero."""
        exact = (b / Fraction(2) ** shift for b, shift in zip(self._b.flat, self._shifts.flat, strict=True))
        return np.reshape([float(max(-LARGEST_FLOAT, min(value, LARGEST_FLOAT))) for value in exact], self._b.shape)

    def error(self, answer: np.ndarray) -> Error:
        ratios = map(float.as_integer_ratio, answer.ravel().tolist())
        scaled = [
            (top << max(shift, 0)) // (bottom << max(-shift, 0))
            for (top, bottom), shift in zip(ratios, self._shifts.flat, strict=True)
        ]
        exact = np.array(scaled, object).reshape(self._b.shape).clip(-EXPLODED, EXPLODED) - self._b
        solution, error = self._solution, to_float(exact)
        if solution.exact_R is None:
            return Error(error, error, solution.R @ error, np.zeros(error.shape[1], bool))
        within = solution.exact_R @ exact >> BITS if self.rank else exact[:0]
        if self.rank == len(error):
            return Error(error, error, to_float(within), np.zeros(error.shape[1], bool))
        folded = np.zeros_like(error)
        folded[solution.basis] = self._inverse @ to_float(within)
        square = (exact * (self._G @ exact >> BITS)).sum(axis=0)
        # Columns that are dependent only up to rounding reach a little beyond the span of the others.
        beyond = _roots(square - (within**2).sum(axis=0) >> BITS)
        fits_no_worse = square <= 2 * (exact * self._gradient).sum(axis=0)
        return Error(error, folded, np.vstack([to_float(within), beyond]), fits_no_worse.astype(bool))

    def backward_errors(self, error: Error) -> np.ndarray:
        """Karlson and Waldén's estimate."""
        vectors, values = self._singular
        residuals = np.hypot(self.residuals, np.linalg.norm(error.fitted, axis=0))
        # Taking the smaller norm keeps exploded coefficients from excusing themselves.
        sizes = (
            np.linalg.norm(self.norms[:, None] * b, axis=0) for b in (self.scaled, self.scaled + error.coefficients)
        )
        scale = np.minimum(*sizes) + self.y_norms
        with np.errstate(all="ignore"):
            damping = values[:, None] / np.hypot(values[:, None], residuals / scale)
            within = damping * (vectors.T @ error.fitted[: self.rank])
            return np.asarray(np.linalg.norm(np.vstack([within, error.fitted[self.rank :]]), axis=0) / scale)

    def compressed(self) -> np.ndarray:
        """The columns of A and the first target, scaled, as short rows that have the same inner products."""
        y = np.append(self._solution.R @ self.scaled[:, 0], self.residuals[0])
        return np.vstack([np.column_stack([self._unit_R.T, np.zeros(len(self.norms))]), y])

    def standard_errors(self, spare_rows: int) -> np.ndarray:
        """In the problem's own units, for a full rank and no penalty."""
        scaled = self.residuals / math.sqrt(spare_rows) / self.own_norms[:, None]
        return np.ldexp(scaled, (BITS - self._shifts).astype(int))

    @cached_property
    def _unit_R(self) -> np.ndarray:
        return np.asarray(self._solution.R / np.where(self.norms > 0, self.norms, 1))

    @cached_property
    def _singular(self) -> tuple[np.ndarray, np.ndarray]:
        vectors, values, _ = np.linalg.svd(self._unit_R, full_matrices=False)
        return vectors, values


def _roots(squares: np.ndarray) -> np.ndarray:
    return np.sqrt(to_float(squares).clip(0))
