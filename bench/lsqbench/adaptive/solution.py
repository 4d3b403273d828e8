"""What every path finds."""

from typing import NamedTuple

import numpy as np


class NotFinite(Exception):
    """The data holds NaN or infinity. The caller, which knows the columns' names, finds where."""


class Factor(NamedTuple):
    """RᵀR is the Gram matrix of the independent columns of [1 X], each less its shift, and then times its scale."""

    R: np.ndarray  # upper triangular; columns beyond the square, and entries below the diagonal, mean nothing
    shift: np.ndarray
    scale: np.ndarray | None = None
    order: np.ndarray | None = None  # the parameter that each column stands for, if they are not in their own order


class Solution(NamedTuple):
    parameters: np.ndarray  # targets × parameters
    squares: np.ndarray  # for each target: the weighted sum of its squared residuals, and the same about its mean
    rows: int  # that have any weight
    factor: Factor | None = None
    rank: int | None = None  # for a path with no factor, if it knows
    y_scale: np.ndarray | float = 1.0  # by which each target was multiplied in `squares`
