"""Takes the cheapest dense path that is accurate: float64 alone, refinement, or double-double throughout."""

import math

import numpy as np

from . import quick
from .gram import SHIFT_ROWS, gram, merge, shift_for
from .rows import DEPENDENT, Rows
from .solution import Factor, Solution

# float32 holds seven digits, so nine are plenty.
SHORTFALL_IN_FLOAT32 = 1e4
# A step of refinement costs about a pass over this many features, however many there are. It is worth this many
# steps, and one more for each so many features, before double-double is the cheaper.
STEP_FEATURES, FEWEST_STEPS, MOST_STEPS, FEATURES_A_STEP = 30, 2, 6, 40
# Beyond this share of an error left by each step, the estimate of it cannot be trusted.
SLOWEST_CONTRACTION = 0.02

Quick = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, float, float]


def solve(data: Rows, alpha: float, found: Quick | None = None) -> Solution:
    """`found` is the result of the quick path, if that has been taken."""
    if not found:
        X, Y, _ = data[:: 1 + data.rows // (4 * SHIFT_ROWS)]
        shift = shift_for(X, Y, data.fit_intercept)
        sums = data.reduce(lambda X, Y, weights: gram(X, Y, weights, shift), merge)
        sizes = data.rows, data.features, data.targets
        found = quick.solve(sums, shift, *sizes, data.fit_intercept, alpha, DEPENDENT[data.x_roundoff])
    b, squares, R, columns, shortfall, _ = found
    allowed = SHORTFALL_IN_FLOAT32 if data.is_float32 else 1
    if shortfall < allowed or _refine(data, alpha, found, allowed):
        return Solution(b, squares, data.counted, Factor(R, columns[quick.SHIFT]))
    from . import careful

    return careful.solve(data, alpha)


def _refine(data: Rows, alpha: float, found: Quick, allowed: float) -> bool:
    """Improves the quick answer in place. False if that cannot be done in a few steps."""
    parameters, squares, R, columns, shortfall, contraction = found
    steps = min(FEWEST_STEPS + data.features // FEATURES_A_STEP, MOST_STEPS)
    if not (contraction < SLOWEST_CONTRACTION and shortfall * contraction**steps < allowed * 10):
        return False
    from . import refine

    for t, b in enumerate(parameters):
        before = math.inf
        for _ in range(steps + 1):
            sums = gradient(data, t, b)
            slope = refine.rounded(sums, b, columns[quick.SHIFT], data.features, alpha)
            square = sums[0, -1, 0, 1] + sums[1, -1, 0, 1]
            left, squares[t, quick.RESIDUAL] = refine.correct(
                b, slope, square, R, columns, data.rows, data.fit_intercept, alpha
            )
            if left < allowed or not left < before / 2:
                break
            before = left
        if not left < allowed:
            return False
    return True


def gradient(data: Rows, target: int, b: np.ndarray) -> np.ndarray:
    """The sums of `refine.gradient` over all the rows."""
    from . import refine

    cost = STEP_FEATURES / (data.features + 14) * (data.features + 1) / (data.features + data.targets)
    return data.reduce(
        lambda X, Y, weights: refine.gradient(X, Y[:, target : target + 1], weights, b), merge, cost=max(cost, 0.01)
    )
