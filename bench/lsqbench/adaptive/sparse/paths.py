"""Chooses a path from the structure, and refines its answer until the corrections show that it is right."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ..rows import as_floats, origin
from ..solution import Solution
from .design import Design, frozen
from .direct import Direct, Structure
from .iterative import Iterative

# The factorisation goes first while it costs no more than this many passes over the entries, or next to nothing.
DIRECT_PASSES, NEXT_TO_NOTHING = 25, 3e7
# Its core takes 8 × this² bytes a thread.
LARGEST_CORE = 6_000
# Where the factorisation is there to fall back on, iterations get about as long as it would take. Else this many.
MOST_ITERATIONS = 20_000
# The estimated relative error that may be left, and the most corrections that may be spent on it.
SETTLED, MOST_STEPS = 2e-12, 10


def solve(X: Any, Y: np.ndarray, weights: np.ndarray | None, fit_intercept: bool, alpha: float) -> Solution | None:
    """None if no path here reaches an accurate answer."""
    with np.errstate(all="ignore"):
        design = Design(X, weights, fit_intercept, alpha)
    if not design.is_in_range:
        return None
    x_origin, y_origin = np.zeros(design.features, X.dtype), origin(Y, weights) if fit_intercept else None
    if design.is_far.any():
        row = 0 if weights is None else weights.argmax()
        x_origin = X[row : row + 1].toarray()[0] * design.is_far
        shifted = type(X)((as_floats(X.data, x_origin[X.indices]), X.indices, X.indptr), X.shape)
        design = Design(shifted, weights, fit_intercept, alpha)
    solution = _solve(design, as_floats(Y, y_origin), weights, alpha)
    if solution and fit_intercept:
        b = solution.parameters
        b[:, 0] += (0 if y_origin is None else y_origin) - (b[:, 1:] * x_origin).sum(axis=1)
    return solution


def _solve(design: Design, Y: np.ndarray, weights: np.ndarray | None, alpha: float) -> Solution | None:
    for method in _methods(design, Y.shape[1]):
        found = []
        for y in Y.T:
            if not (own := _refined(design, method, frozen(y), weights)):
                break
            found.append(own)
        else:
            parameters, squares = map(np.array, zip(*found, strict=True))
            counted = design.rows if weights is None else int(np.count_nonzero(weights))
            parameters = np.roll(parameters, 1, axis=1) if design.fit_intercept else parameters[:, :-1]
            return Solution(parameters, squares, counted, rank=parameters.shape[1] if alpha else method.rank)
    return None


def _methods(design: Design, targets: int) -> Iterator[Direct | Iterative]:
    structure = Structure(design)
    passes = structure.work / max(design.entries, 1)
    if len(structure.core) <= LARGEST_CORE:
        if passes > DIRECT_PASSES * targets and structure.work > NEXT_TO_NOTHING:
            yield Iterative(design, int(min(passes, MOST_ITERATIONS)), is_a_trial=True)
        yield Direct(design, structure)
    if len(structure.core) > LARGEST_CORE or design.features > LARGEST_CORE:  # else the dense paths do better
        yield Iterative(design, MOST_ITERATIONS * targets)


def _refined(
    design: Design, method: Direct | Iterative, y: np.ndarray, weights: np.ndarray | None
) -> tuple[np.ndarray, list[float]] | None:
    """The coefficients, the intercept last, and the sums of squares of the residuals and of y."""
    b, norms = np.zeros(design.features + 1), np.sqrt(design.spreads)
    centred, before = y - (y[0] if design.fit_intercept else 0.0), 0.0
    if design.fit_intercept:
        b[-1] = y[0] + np.average(centred, weights=weights)
        np.subtract(y, b[-1], out=centred)
    total = float(np.einsum("i,i", centred, centred if weights is None else centred * weights))
    for count in range(MOST_STEPS):
        slope, square = design.gradient(y, b) if count else (design.first_gradient(centred), total)
        if not np.isfinite(square) or (step := method.step(slope)) is None:
            return None
        square -= float((step * (slope + design.penalties * (2 * b + step))).sum())
        b += step
        moved, whole = (float(np.sqrt(np.square(norms * each[:-1]).sum())) for each in (step, b))
        size = moved / whole if whole else 0.0
        # What is left is about this correction, shrunk once more at the same rate.
        if count and (size * size <= SETTLED * before or size <= SETTLED):
            finished = method.finish(b, slope, (max(square, 0) / design.rows) ** 0.5)
            return None if finished is None else (finished, [max(square, 0), total])
        if count > 1 and not size < before / 2:
            return None
        before = size
    return None
