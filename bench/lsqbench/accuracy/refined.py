"""The solution of a sparse problem that is too wide for an exact Gram matrix, by iterative refinement.

The gradient is taken with next to no rounding, and the solution is kept in two floats. The corrections need be only
roughly right, and the rate at which they shrink says how many digits the solution has.
"""

import math

import numpy as np
from scipy import sparse
from scipy.sparse import linalg

from ..problem import Problem
from .gradient import gradient
from .truth import FLOAT64, Error

MOST_STEPS, ENOUGH_DIGITS = 8, 15.5
CORRECTION_TOLERANCE, PROBE_TOLERANCE = 1e-8, 1e-12
# After this many iterations a factorisation is tried, and after this many more the correction is taken as it is.
ITERATIONS, MOST_ITERATIONS = 200, 10_000
# It is affordable up to this many products, and this many columns among which it may fill in.
MOST_PRODUCTS, LARGEST_CORE = 3e8, 5_000
# Keeps the factorisation of a singular matrix finite.
SHIFT = 1e-11
# A coefficient is arbitrary if the probe, whose entries are near 1, misses it by more than this.
ARBITRARY = 1e-5


class RefinedTruth:
    condition: float | None = None

    def __init__(self, problem: Problem) -> None:
        self._problem, self._equations = problem, _Equations(problem)
        equations, first = self._equations, int(problem.fit_intercept)
        self.norms, self.log_norms = equations.norms, np.log10(equations.divisors)
        means = equations.totals / equations.norms[0] if first else 0
        self.centred_norms = np.sqrt((self.norms**2 - means**2).clip(0))
        is_determined = np.ones(problem.parameters, bool) if problem.alpha else equations.determined()
        self.rank = problem.parameters if is_determined.all() else None
        # Each is at least the true figure, so the judge holds more coefficients to two digits, never fewer.
        self.own_norms = np.where(
            is_determined, np.maximum(self.centred_norms, self.norms * (np.arange(len(self.norms)) < first)), 0
        )
        y = problem.y.reshape(problem.rows, -1).astype(float)
        highs, lows, digits = zip(*map(self._refine, y.T), strict=True)
        self.coefficients = self.scaled = np.column_stack(highs)
        self._low, self.digits = np.column_stack(lows), min(digits)
        fit = equations.image(self.scaled)
        self.y_norms = np.linalg.norm(y * equations.roots[:, None], axis=0)
        self.fit_norms, self.centred_fit_norms = np.linalg.norm(fit, axis=0), np.linalg.norm(fit[first:], axis=0)
        misfit = np.linalg.norm((y - equations.predicted(self.scaled)) * equations.roots[:, None], axis=0)
        self.residuals = np.hypot(misfit, math.sqrt(problem.alpha) * np.linalg.norm(self.scaled[first:], axis=0))

    def error(self, answer: np.ndarray) -> Error:
        error = (answer - self.scaled) - self._low
        return Error(error, error, self._equations.image(error), np.zeros(error.shape[1], bool))

    def backward_errors(self, error: Error) -> None:
        return None

    def _refine(self, y: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
        high, low = np.zeros(len(self.norms)), np.zeros(len(self.norms))
        before, digits = 1.0, 0.0
        for count in range(MOST_STEPS):
            step = self._equations.solve(gradient(self._problem, y, high, low), CORRECTION_TOLERANCE)
            total = high + (step := step + low)
            part = total - high
            moved, high, low = step - low, total, (high - (total - part)) + (step - part)
            size = self._share(moved, high)
            if count:
                if not size < before / 2 or size == 0:
                    return high, low, -math.log10(max(size, 1e-30)) if size < 1 else 0.0
                # What is left is about this correction, shrunk once more at the same rate.
                if (digits := -math.log10(2 * size * size / before)) >= ENOUGH_DIGITS:
                    break
            before = size
        return high, low, digits

    def _share(self, step: np.ndarray, b: np.ndarray) -> float:
        """The size of a correction, by the measures that answers are judged on."""
        first = int(self._problem.fit_intercept)
        if self.rank:
            moves, sizes = (
                [np.linalg.norm(norms * v) for norms in (self.norms, self.centred_norms)] for v in (step, b)
            )
        else:
            moves, sizes = (
                [np.linalg.norm(image[k:]) for k in (0, first)]
                for image in self._equations.image(np.column_stack([step, b])).T
            )
        return float(
            max(move / size if size > FLOAT64 * sizes[0] else 0 for move, size in zip(moves, sizes, strict=True))
        )


class _Equations:
    """The normal equations in float64, with every column scaled to norm 1."""

    def __init__(self, problem: Problem) -> None:
        self.X, self.alpha, self.first = problem.X.astype(float, copy=False), problem.alpha, int(problem.fit_intercept)
        self.weights = np.ones(problem.rows) if problem.sample_weight is None else problem.sample_weight
        self.roots = np.sqrt(self.weights)
        self.totals = self._transposed(self.weights)
        squares = self.X.power(2).T @ self.weights + self.alpha
        self.norms = np.sqrt(np.append(self.totals[: self.first], squares))
        self.divisors = np.where(self.norms > 0, self.norms, 1)
        self.operator = linalg.LinearOperator((problem.parameters,) * 2, self._product, dtype=float)
        self.preconditioner, self.is_slow = None, False

    def predicted(self, b: np.ndarray) -> np.ndarray:
        return np.asarray(self.X @ b[self.first :] + (b[0] if self.first else 0))

    def image(self, b: np.ndarray) -> np.ndarray:
        """For each column of b: the fitted values' mean, their weighted deviations from it, and the penalty's rows."""
        values = self.predicted(b)
        mean = self.weights @ values / self.totals[0] if self.first else 0
        rows = [
            (values - mean) * self.roots[:, None],
            math.sqrt(self.alpha) * b[self.first :][: None if self.alpha else 0],
        ]
        return np.vstack([mean * self.norms[0], *rows] if self.first else rows)

    def solve(self, rhs: np.ndarray, tolerance: float) -> np.ndarray:
        scaled, start = rhs / self.divisors, None
        if not self.is_slow:
            start, self.is_slow = linalg.cg(self.operator, scaled, rtol=tolerance, maxiter=ITERATIONS)
            self.preconditioner = self._factorised() if self.is_slow else None
        if self.is_slow:
            most = ITERATIONS if self.preconditioner else MOST_ITERATIONS
            start, _ = linalg.cg(self.operator, scaled, start, rtol=tolerance, maxiter=most, M=self.preconditioner)
        return np.asarray(start / self.divisors)

    def determined(self) -> np.ndarray:
        """Which coefficients the data determine: those of a random answer that can be found again from its fit."""
        probe = np.random.default_rng(0).standard_normal(len(self.norms))
        found = self.solve(self._product(probe) * self.divisors, PROBE_TOLERANCE) * self.divisors
        return np.asarray(abs(found - probe) < ARBITRARY)

    def _product(self, scaled: np.ndarray) -> np.ndarray:
        b = scaled / self.divisors
        product = self._transposed(self.weights * self.predicted(b))
        product[self.first :] += self.alpha * b[self.first :]
        return np.asarray(product / self.divisors)

    def _transposed(self, values: np.ndarray) -> np.ndarray:
        return np.append([values.sum()] if self.first else [], self.X.T @ values)

    def _factorised(self) -> linalg.LinearOperator | None:
        """Columns that share no row, such as one factor's levels, go first: they fill in nothing among themselves."""
        if (np.diff(self.X.indptr).astype(float) ** 2).sum() > MOST_PRODUCTS:
            return None
        A = sparse.hstack([sparse.csr_array(np.ones((self.X.shape[0], self.first))), self.X], format="csr")
        A = sparse.diags_array(self.roots) @ A @ sparse.diags_array(1 / self.divisors)
        gram = sparse.csr_array(A.T @ A)
        gram = gram + sparse.diags_array(1 + SHIFT - gram.diagonal())
        order = np.argsort(np.diff(gram.indptr), kind="stable")
        is_core = np.diff(sparse.tril(gram[order][:, order], -1, format="csr").indptr) > 0
        if is_core.sum() > LARGEST_CORE:
            return None
        order = order[np.argsort(is_core, kind="stable")]
        factors = linalg.splu(gram[order][:, order].tocsc(), "NATURAL", 0, options={"SymmetricMode": True})
        places = np.argsort(order)
        return linalg.LinearOperator(gram.shape, lambda v: factors.solve(v[order])[places], dtype=float)
