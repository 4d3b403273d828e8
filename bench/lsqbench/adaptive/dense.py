"""Takes the cheapest dense path that is accurate: float64 alone, refinement, or double-double throughout."""

import math
from functools import partial, reduce
from itertools import pairwise

import numpy as np

from . import quick
from .gram import SHIFT_ROWS, find_shift, gram, merge
from .pieces import WORK_PER_THREAD, cut, work
from .rows import DEPENDENT, NO_WEIGHTS, Rows, U
from .solution import Factor, Solution
from .threads import run_all
from .tiles import HIGH, LOW

# float32 holds seven digits, so nine are plenty.
SHORTFALL_IN_FLOAT32 = 1e4
# Refinement is worth this many steps, and one more for each so many features, before double-double is the cheaper.
FEWEST_STEPS, MOST_STEPS, FEATURES_A_STEP = 2, 6, 40
STEP_WORK_A_ROW, STEP_WORK_AN_ENTRY = 8, 1
# Beyond this share of an error left by each step, the estimate of it cannot be trusted.
SLOWEST_CONTRACTION = 0.02

Quick = tuple[np.ndarray, float, float]


def solve_arrays(X: np.ndarray, Y: np.ndarray, fit_intercept: bool, alpha: float) -> Quick:
    """The quick path for float64 arrays with one target and no weights, in as few lines of Python as can be."""
    rows, features = X.shape
    shift, total = np.zeros(features + 4), work(rows, features)
    if total < 2 * WORK_PER_THREAD:
        sums = gram(X, Y, NO_WEIGHTS, shift, fit_intercept)
    else:
        if fit_intercept:
            find_shift(X, Y, shift)
        edges, threads = cut(rows, features, total)
        tasks = [partial(gram, X[a:b], Y[a:b], NO_WEIGHTS, shift, False) for a, b in pairwise(edges)]
        sums = reduce(merge, run_all(tasks, threads))
    return quick.solve(sums, shift, rows, features, 1, fit_intercept, alpha, DEPENDENT[U])


def solve(data: Rows, alpha: float, found: Quick | None = None) -> Solution:
    """`found` is the result of the quick path, if that has been taken."""
    if not found:
        shift = np.zeros(data.features + data.targets + 3)
        if data.fit_intercept:
            find_shift(*data[:: 1 + data.rows // (4 * SHIFT_ROWS)][:2], shift)
        sums = data.reduce(lambda X, Y, weights: gram(X, Y, weights, shift, False), merge)
        sizes = data.rows, data.features, data.targets
        found = quick.solve(sums, shift, *sizes, data.fit_intercept, alpha, DEPENDENT[data.x_roundoff])
    allowed = SHORTFALL_IN_FLOAT32 if data.is_float32 else 1
    if found[1] < allowed or _refine(data, alpha, found, allowed):
        return as_solution(found[0], data.features + data.fit_intercept, data.targets, data.counted)
    from . import careful

    return careful.solve(data, alpha)


def as_solution(memory: np.ndarray, size: int, targets: int, rows: int) -> Solution:
    b, squares, columns, R = quick.parts(memory, size, targets)
    return Solution(b, squares, rows, Factor(R, columns[quick.SHIFT]))


def _refine(data: Rows, alpha: float, found: Quick, allowed: float) -> bool:
    """Improves the quick answer in place. False if that cannot be done in a few steps."""
    memory, shortfall, contraction = found
    parameters, squares, columns, R = quick.parts(memory, data.features + data.fit_intercept, data.targets)
    steps = min(FEWEST_STEPS + data.features // FEATURES_A_STEP, MOST_STEPS)
    if not (contraction < SLOWEST_CONTRACTION and shortfall * contraction**steps < allowed * 10):
        return False
    from . import refine

    for t, b in enumerate(parameters):
        before = math.inf
        for _ in range(steps + 1):
            sums = gradient(data, t, b)
            slope = refine.rounded(sums, b, columns[quick.SHIFT], data.features, alpha)
            square = sums[-1, HIGH + 1] + sums[-1, LOW + 1]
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

    cost = data.rows * (STEP_WORK_A_ROW + STEP_WORK_AN_ENTRY * data.features)
    return data.reduce(lambda X, Y, w: refine.gradient(X, Y[:, target : target + 1], w, b), merge, cost=cost)
