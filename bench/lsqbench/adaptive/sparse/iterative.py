"""Corrections by conjugate gradients on the centred columns, each scaled to norm 1."""

import numpy as np

from .design import Design

# By how much a correction lowers the gradient. Two of them then give twelve digits on most problems.
TOLERANCE = 1e-6
# The pace is that of this many iterations.
LATEST = 2


class Iterative:
    """Among equal fits it finds the one whose slopes, times their columns' centred norms, have the least norm."""

    rank = None

    def __init__(self, design: Design, most_iterations: int, is_a_trial: bool = False) -> None:
        """A trial gives up as soon as its latest iterations are too slow for a first correction in half the rest."""
        self.design, self.iterations_left, self.is_a_trial = design, most_iterations, is_a_trial
        self.means = design.fit_intercept * design.totals[:-1] / design.totals[-1]
        self.scales = 1 / np.where(design.spreads > 0, design.spreads, np.inf)

    def step(self, slope: np.ndarray) -> np.ndarray | None:
        """None if the iterations run out."""
        left, found = slope[:-1] - self.means * slope[-1], np.zeros(len(self.means))
        direction = self.scales * left
        sizes = [size := _dot(left, direction)]
        while size > TOLERANCE**2 * sizes[0]:
            if self.is_a_trial and self._is_too_slow(sizes):
                return None
            self.iterations_left -= 1
            product = self.design.product(np.append(direction, -_dot(self.means, direction)))
            product = product[:-1] - self.means * product[-1]
            curvature = _dot(direction, product)
            if self.iterations_left < 0 or not curvature > 0:
                return None
            found += size / curvature * direction
            left -= size / curvature * product
            scaled = self.scales * left
            sizes.append(size := _dot(left, scaled))
            direction = scaled + size / sizes[-2] * direction
        self.is_a_trial = False
        return np.append(found, slope[-1] / self.design.totals[-1] - _dot(self.means, found))

    def finish(self, b: np.ndarray, slope: np.ndarray, residual: float) -> np.ndarray | None:
        return b

    def _is_too_slow(self, sizes: list[float]) -> bool:
        if len(sizes) <= LATEST:
            return False
        rate = min(sizes[-1] / sizes[-1 - LATEST], 1) ** (1 / LATEST)
        return bool(sizes[-1] * rate ** (self.iterations_left / 2) > TOLERANCE**2 * sizes[0])


def _dot(a: np.ndarray, b: np.ndarray) -> float:
    """Not through BLAS, whose threads would go on spinning beside ours."""
    return float(np.einsum("i,i", a, b))
