"""The path for hard data: everything in double-double, with the rank, and the least norm among equal fits."""

import math

import numpy as np

from ..errors import UsageError
from . import precise, precise_gram
from .gram import merge
from .pieces import work
from .rows import DEPENDENT, Rows
from .solution import Factor, NotFinite, Solution

# Double-double sums can drift by u²/8 a tile. Starting afresh after this many rows keeps that out of sight.
PRECISE_ROWS = 2**16
# They cost this many times as much as those in float64.
PRECISE_COST = 4
# The solution of least norm is given up where its terms would be this many times larger than they need be:
# their cancellation would cost the fitted values that many roundoffs.
MOST_GROWTH = 1e4


def solve(data: Rows, alpha: float, least_norm: bool = True) -> Solution:
    first, size = int(data.fit_intercept), data.features + data.fit_intercept
    data = data.without_unweighted()  # their values would set the shifts and the scales
    # An even power of two, so that its root rounds nothing either.
    root = math.ldexp(1.0, -max(math.frexp(math.sqrt(data.weights.max()))[1], -500)) if len(data.weights) else 1.0
    extremes = data.reduce(precise_gram.extremes, np.maximum)
    shift, scale = precise_gram.shift_and_scale(extremes, data.features, data.fit_intercept, math.sqrt(alpha) * root)
    cost = PRECISE_COST * work(data.rows, data.features + data.targets + 1)
    sums = data.reduce(lambda X, Y, w: precise_gram.gram(X, Y, w, shift, scale, root**2), merge, PRECISE_ROWS, cost)
    if not math.isfinite(sums.sum()):
        raise NotFinite
    count = data.features + data.targets
    shift, scale = np.append([0.0] * first, shift[:count]), np.append([1.0] * first, scale[:count])
    penalties = np.zeros(len(scale))
    if alpha:
        penalties[first:size] = alpha * (root * scale[first:size]) * (root * scale[first:size])
    # A penalty makes the solution unique.
    dependent, roundoffs = 0.0 if alpha else DEPENDENT[data.x_roundoff], (data.x_roundoff, data.y_roundoff)
    order, R, found, state, totals = precise.solve(
        sums, shift * scale, penalties, data.counted, size, first, dependent, roundoffs
    )
    rank = len(R)
    b = np.zeros((size, data.targets))
    b[:rank] = found[:, size - rank :]
    left = state[precise.LEFT, size:] - penalties[order[:size]] @ b**2
    if least_norm and first < rank < size:
        b = _of_least_norm(
            b, found[:, : size - rank], scale[order[:size]], state[precise.RAW_NORM, :size], first, dependent
        )
    parameters = np.empty((data.targets, size))
    with np.errstate(over="ignore"):
        exponents = np.frexp(scale)[1]
        parameters[:, order[:size]] = np.ldexp(b.T, exponents[order[:size]] - exponents[size:, None])
    if not np.isfinite(parameters).all():
        raise UsageError("a coefficient is too large for float64. Bring X and y nearer to each other in scale.")
    factor = Factor(R, shift[order[:rank]], scale[order[:rank]], order[:rank])
    return Solution(parameters, np.column_stack([left.clip(0), totals]), data.counted, factor, y_scale=scale[size:])


def _of_least_norm(
    b: np.ndarray, made_of: np.ndarray, scale: np.ndarray, norms: np.ndarray, first: int, dependent: float
) -> np.ndarray:
    """Moves along the null space, to the slopes whose norm is least in the user's own units."""
    rank = len(made_of)
    # A share that is within rounding is no part of a dependence. Between unlike units it would pass for a large one.
    is_part = abs(made_of) * norms[:rank, None] > dependent / 10 * norms[rank:]
    null = np.vstack([-made_of * is_part, np.eye(len(b) - rank)])
    null[:first] = -made_of[:first]
    units = scale[first:, None] / scale[first:].max()
    directions = null[first:] * units
    sizes = abs(directions).max(axis=0).clip(np.finfo(float).tiny)
    with np.errstate(all="ignore"):
        moved = b - null @ (np.linalg.lstsq(directions / sizes, b[first:] * units)[0] / sizes[:, None])
        is_safe = norms[first:] @ abs(moved[first:]) <= MOST_GROWTH * (norms[first:] @ abs(b[first:]))
    return np.where(is_safe, moved, b)
