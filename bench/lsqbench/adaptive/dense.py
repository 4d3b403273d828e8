"""The cheaper dense paths: float64 alone or, where that is not accurate, a few steps of refinement."""

import math
from collections.abc import Callable
from functools import partial, reduce
from itertools import pairwise

import numpy as np

from ..arrays import LONG_INTEGER, Matrix
from . import few, gram, quick, refine
from .gram import SHIFT_ROWS, find_shift, merge
from .jit import unchecked
from .pieces import WORK_PER_THREAD, cut, work
from .quick import SHORTFALL_IN_FLOAT32
from .rows import DEPENDENT, FLOAT64, NO_WEIGHTS, U32, Rows, U
from .simd import REGISTER
from .solution import Factor, Solution
from .threads import run_all

# Refinement is worth this many steps, and one more for each so many features, before double-double is the cheaper.
FEWEST_STEPS, MOST_STEPS, FEATURES_A_STEP = 2, 6, 40
STEP_WORK_A_ROW, STEP_WORK_AN_ENTRY = 8, 1
# Beyond this share of an error left by each step, the estimate of it cannot be trusted.
SLOWEST_CONTRACTION = 0.02
# A column with a smaller shift, and integers that float64 rounds, has a spread that dwarfs the rounding.
LARGEST_SHIFT = LONG_INTEGER / 2

Gradient = Callable[[int, np.ndarray], np.ndarray]  # the sums of `refine.gradient`, for a target and its parameters


def solve_arrays(X: np.ndarray, Y: np.ndarray, fit_intercept: bool, alpha: float) -> np.ndarray | None:
    """As `solve`, for one target and no weights, in as few lines of Python as can be. Gives the `quick` memory.

    Arrays that are not float64 are copied. None also if that may have rounded long integers.
    """
    (rows, features), roundoff, allowed = X.shape, U, 1.0
    if is_copy := not X.dtype is Y.dtype is FLOAT64:
        if X.dtype.char == "f":
            roundoff, allowed = U32, SHORTFALL_IN_FLOAT32 if Y.dtype.char == "f" else 1.0
        X, Y = np.asarray(X, float), np.asarray(Y, float)
    shift, sum_up = np.zeros(features + 4), _pass_for(X, Y, NO_WEIGHTS)
    total = work(rows, features) if sum_up is gram.gram else few.work(rows, features)
    if total < 2 * WORK_PER_THREAD:
        sums = unchecked(sum_up)(X, Y, NO_WEIGHTS, shift, fit_intercept)
    else:
        if fit_intercept:
            find_shift(X, Y, shift)
        edges, threads = cut(rows, features, total)
        tasks = [partial(sum_up, X[a:b], Y[a:b], NO_WEIGHTS, shift, False) for a, b in pairwise(edges)]
        sums = reduce(merge, run_all(tasks, threads))
    if is_copy and math.hypot(*shift.tolist()) > LARGEST_SHIFT:
        return None
    found = unchecked(quick.solve)(sums, shift, rows, features, 1, fit_intercept, alpha, DEPENDENT[roundoff])
    if found[1] < allowed:
        return found[0]
    is_short = _step_work(rows, features) < 2 * WORK_PER_THREAD
    slope: Gradient = (
        (lambda _, b: refine.gradient(X, Y, NO_WEIGHTS, b))
        if is_short
        else partial(gradient, Rows(Matrix(X, X.shape), Y, None, fit_intercept))
    )
    return found[0] if _refine(found, slope, (rows, features, 1), fit_intercept, alpha, allowed) else None


def solve(data: Rows, alpha: float) -> Solution | None:
    """None if it takes double-double."""
    shift, sizes = np.zeros(data.features + data.targets + 3), (data.rows, data.features, data.targets)
    if data.fit_intercept:
        find_shift(*data[:: 1 + data.rows // (4 * SHIFT_ROWS)][:2], shift)
    sums = data.reduce(lambda *chunk: _pass_for(*chunk)(*chunk, shift, False), merge)
    found = quick.solve(sums, shift, *sizes, data.fit_intercept, alpha, DEPENDENT[data.x_roundoff])
    allowed = SHORTFALL_IN_FLOAT32 if data.is_float32 else 1
    if found[1] < allowed or _refine(found, partial(gradient, data), sizes, data.fit_intercept, alpha, allowed):
        return as_solution(found[0], data.features + data.fit_intercept, data.targets, data.counted)
    return None


def as_solution(memory: np.ndarray, size: int, targets: int, rows: int) -> Solution:
    b, squares, columns, R = quick.parts(memory, size, targets)
    return Solution(b, squares, rows, Factor(R, columns[quick.SHIFT]))


def gradient(data: Rows, target: int, b: np.ndarray) -> np.ndarray:
    """The sums of `refine.gradient` over all the rows."""
    cost = _step_work(data.rows, data.features)
    return data.reduce(lambda X, Y, w: refine.gradient(X, Y[:, target : target + 1], w, b), merge, cost=cost)


def _pass_for(X: np.ndarray, Y: np.ndarray, weights: np.ndarray) -> Callable[..., np.ndarray]:
    rows, features = X.shape
    if features > few.MOST_FEATURES or rows < REGISTER or len(weights) or Y.shape[1] > 1 or Y.strides[0] != 8:
        return gram.gram
    step, stride = X.strides
    return few.gram_for(features, step != 8) if step == 8 or (step == 8 * features and stride == 8) else gram.gram


def _refine(
    found: tuple[np.ndarray, float, float], slope: Gradient, sizes: tuple[int, int, int], fit_intercept: bool,
    alpha: float, allowed: float,
) -> bool:  # fmt: skip
    """Improves the quick answer in place. False if that cannot be done in a few steps."""
    (memory, shortfall, contraction), (rows, features, targets) = found, sizes
    steps = min(FEWEST_STEPS + features // FEATURES_A_STEP, MOST_STEPS)
    if not (contraction < SLOWEST_CONTRACTION and shortfall * contraction**steps < allowed * 10):
        return False
    parameters, squares, columns, R = quick.parts(memory, features + fit_intercept, targets)
    for t in range(targets):
        b, before = parameters[t], math.inf
        for _ in range(steps + 1):
            left, squares[t, quick.RESIDUAL] = refine.correct(b, slope(t, b), R, columns, rows, fit_intercept, alpha)
            if left < allowed or not left < before / 2:
                break
            before = left
        if not left < allowed:
            return False
    return True


def _step_work(rows: int, features: int) -> float:
    return rows * (STEP_WORK_A_ROW + STEP_WORK_AN_ENTRY * features)
