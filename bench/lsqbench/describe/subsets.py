"""Best-subset selection, from the one Gram matrix that the reference already holds."""

from dataclasses import dataclass

import numpy as np

from ..accuracy.exact import ExactTruth
from ..accuracy.reference import Reference
from ..errors import UsageError
from ..problem import Problem
from .figures import adjusted

# Each further predictor doubles the time and the memory; twenty take about a second and half a gigabyte.
MAX_PREDICTORS = 20
# A unit column of which less than this is left depends on those already chosen.
DEPENDENT = 1e-13


@dataclass(frozen=True)
class Subset:
    predictors: list[str]
    r2: float
    adjusted_r2: float | None


def best_of_each_size(problem: Problem, reference: Reference) -> list[Subset]:
    if (count := problem.features) > MAX_PREDICTORS:
        raise UsageError(f"--subsets takes at most {MAX_PREDICTORS} predictors, not {count}. Choose with --predictors.")
    if problem.alpha or problem.targets > 1:
        raise UsageError("--subsets takes one target and no penalty.")
    assert isinstance(reference.truth, ExactTruth)
    # left[s] is what subset s leaves unexplained of the later columns and of y. Bit j of s stands for predictor j.
    left, sizes = reference.truth.compressed()[None], np.zeros(1, np.int8)
    if problem.fit_intercept:
        left = _with_first_column(left)
    names = problem.names
    for _ in names:
        left, sizes = np.concatenate([left[:, 1:], _with_first_column(left)]), np.concatenate([sizes, sizes + 1])
    squares = np.einsum("sjk,sjk->s", left, left)
    if squares[0] <= DEPENDENT**2:
        raise UsageError("the target is constant, so no subset explains more than another.")
    found = []
    for size in range(1, len(names) + 1):
        best = int(np.where(sizes == size, squares, np.inf).argmin())
        r2 = float(1 - squares[best] / squares[0])
        score = adjusted(r2, reference.rows, size + problem.fit_intercept, problem.fit_intercept)
        found.append(Subset([name for j, name in enumerate(names) if best >> j & 1], r2, score))
    return found


def _with_first_column(left: np.ndarray) -> np.ndarray:
    """A step of modified Gram-Schmidt, for every subset at once."""
    first, rest = left[:, :1], left[:, 1:]
    square = (first * first).sum(axis=2, keepdims=True)
    shares = (rest * first).sum(axis=2, keepdims=True) / np.where(square > DEPENDENT**2, square, np.inf)
    return np.asarray(rest - shares * first)
