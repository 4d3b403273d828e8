"""Finds out whether a solver remembers its answer, by putting new values into the same memory."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from .cell import Inputs

# One row in this many gets new values, and at least so many. The first stays, as a cache may go by it.
SHARE, FEWEST_ROWS = 100, 1000
# With fewer rows, new values need not change a right answer.
ROWS_NEEDED = 3
# New values count only if they move Xᵀy by this share, and with it the true answer.
MOVED = 1e-3


def is_stale(answer: Callable[[], np.ndarray], before: np.ndarray, inputs: Inputs, given: list[Any]) -> bool:
    """Whether new values of y, or then of X, that move the true answer leave the solver's as it was."""
    rng, count = np.random.default_rng(0), len(inputs.y)
    if count < ROWS_NEEDED:
        return False
    rows = slice(max(count - max(count // SHARE, FEWEST_ROWS), 1), count)
    entries = slice(inputs.X.indptr[rows.start], None) if inputs.is_sparse else rows
    moments = _moments(inputs)
    for value, name, part in ((given[1], "y", rows), (given[0], "X", entries)):
        array = inputs.arrays[name]
        largest = max(float(array.max(initial=0)), -float(array.min(initial=0)) / 2) or 100.0
        array[part] = new = (rng.random(array[part].shape) * largest).astype(array.dtype)
        if name == "y" or not inputs.is_sparse:
            inputs.container.overwrite(value, part, new)
        earlier, moments, after = moments, _moments(inputs), answer()
        with np.errstate(all="ignore"):
            has_moved = abs(moments - earlier).max() > MOVED * abs(earlier).max()
        if has_moved and np.array_equal(before, after):
            return True
        before = after
    return False


def _moments(inputs: Inputs) -> np.ndarray:
    y = inputs.y.T if inputs.weights is None else inputs.y.T * inputs.weights
    with np.errstate(all="ignore"):
        return np.asarray(np.asarray(y, float) @ inputs.X)
