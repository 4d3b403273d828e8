"""Corrections by conjugate gradients on the centred columns, each scaled to norm 1."""

import numpy as np

from .design import Design

# By how much a correction lowers the gradient. Two of them then give twelve digits on most problems.
TOLERANCE = 1e-7


class Iterative:
    """Among equal fits it finds the one whose slopes, times their columns' centred norms, have the least norm."""

    rank = None

    def __init__(self, design: Design, most_iterations: int) -> None:
        self.design, self.iterations_left = design, most_iterations
        self.means = design.fit_intercept * design.totals[:-1] / design.totals[-1]
        self.scales = 1 / np.where(design.spreads > 0, design.spreads, np.inf)

    def step(self, slope: np.ndarray) -> np.ndarray | None:
        """None if the iterations run out."""
        left, found = slope[:-1] - self.means * slope[-1], np.zeros(len(self.means))
        direction = self.scales * left
        size = first_size = _dot(left, direction)
        while size > TOLERANCE**2 * first_size:
            self.iterations_left -= 1
            product = self.design.product(np.append(direction, -_dot(self.means, direction)))
            product = product[:-1] - self.means * product[-1]
            curvature = _dot(direction, product)
            if self.iterations_left < 0 or not curvature > 0:
                return None
            found += size / curvature * direction
            left -= size / curvature * product
            scaled = self.scales * left
            before, size = size, _dot(left, scaled)
            direction = scaled + size / before * direction
        return np.append(found, slope[-1] / self.design.totals[-1] - _dot(self.means, found))

    def finish(self, b: np.ndarray, slope: np.ndarray, residual: float) -> np.ndarray | None:
        return b


def _dot(a: np.ndarray, b: np.ndarray) -> float:
    """Not through BLAS, whose threads would go on spinning beside ours."""
    return float(np.einsum("i,i", a, b))
