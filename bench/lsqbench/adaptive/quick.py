"""Solves from the float64 Gram matrix, and estimates the error of doing so."""

import math

import numpy as np
from numba import types

from .gram import packed_columns, tile_rows
from .jit import OWN_MATRIX, OWN_VECTOR, helper, kernel
from .simd import filled, load, muladd, part, store
from .tiles import HIGH, LOW, TILE, block, entry

U = 2.0**-53
# The estimated relative errors that may pass: of the whole answer, and of each coefficient that is larger than the
# residual. On data with repeated rows the true error was up to 5 times the estimate.
ALLOWED_ERROR, ALLOWED_IN_EACH = 1.5e-13, 1e-12
# float32 holds seven digits, so nine are plenty. No larger shortfall ever passes.
SHORTFALL_IN_FLOAT32 = 1e4
# A sum of squared residuals below this share of y's is lost in cancellation, and must be taken from the data.
SMALLEST_RESIDUAL = 1e-8
# The estimate of how near the columns are to dependence can fall short by about this factor.
DEPENDENCE_SLACK = 30
# Beyond these sums of squares, products may have overflowed or lost bits to underflow.
SMALLEST, LARGEST = 1e-200, 1e200
LANES = 16
# The rows of `columns`, which describes each column of the design.
SHIFT, NORM, CENTRED_NORM, RAW_NORM, WOBBLE = range(5)
# The columns of `squares`, which has a row for each target.
RESIDUAL, TOTAL = range(2)


@helper
def _sum(sums: np.ndarray, features: int, targets: int, first: int, i: int, j: int) -> float:
    """The product of two columns of [1 X Y]."""
    packed = packed_columns(features, targets)
    ones = (packed + 3) & ~3
    i, j = i - first, j - first
    high, low = entry(
        sums, ones if i < 0 else i if i < packed else ones + 1, ones if j < 0 else j if j < packed else ones + 1
    )
    return high + low


@helper
def _factor(sums: np.ndarray, features: int, targets: int, alpha: float, R: np.ndarray, norms: np.ndarray) -> bool:
    """Cholesky of [1 X]. Each target's column becomes R⁻ᵀAᵀy, and the one after them R⁻ᵀ of a worst-case error."""
    size = len(R)
    first, last = size - features, size + targets
    for k in range(size):
        column = k - first
        for i in range(column & ~3 if k >= first else features, features, 4):  # a row of a block at a time
            at, lane = block(column >> 2, i >> 2), 4 * (column & 3)
            store(R, (k, first + i), load(sums, (at, HIGH + lane), 4) + load(sums, (at, LOW + lane), 4))
        for i in range(size if k >= first else 0, last + 1):
            R[k, i] = _sum(sums, features, targets, first, k, i) if i < last else 0.0
        R[k, k] += alpha if k >= first else 0.0
        if not SMALLEST < R[k, k] < LARGEST:
            return False
        norms[k] = math.sqrt(R[k, k])
        for i in range(k, last + 1, 2 * LANES):
            left, right = load(R, (k, i), LANES), load(R, (k, i + LANES), LANES)
            for t in range(k):
                factor = filled(-R[t, k], LANES)
                left = muladd(factor, load(R, (t, i), LANES), left)
                right = muladd(factor, load(R, (t, i + LANES), LANES), right)
            store(R, (k, i), left)
            store(R, (k, i + LANES), right)
        if not R[k, k] > 0:
            return False
        # As in LINPACK's condition estimate, each sign is chosen to make the solution grow.
        R[k, last] += norms[k] if R[k, last] > 0 else -norms[k]
        inverse = 1 / math.sqrt(R[k, k])
        for i in range(k, last + 1):
            R[k, i] *= inverse
    return True


@helper
def substitute_back(R: np.ndarray, column: int, out: np.ndarray) -> float:
    """Solves with one of the columns beside the factor, and returns that column's squared norm."""
    square = 0.0
    for k in range(len(R) - 1, -1, -1):
        value = R[k, column]
        square += value * value
        for i in range(len(R) - 1, k, -1):
            value = muladd(-R[k, i], out[i], value)
        out[k] = value / R[k, k]
    return square


@helper
def norm(values: np.ndarray, scales: np.ndarray) -> float:
    square = 0.0
    for j in range(len(values)):
        square += (values[j] * scales[j]) * (values[j] * scales[j])
    return math.sqrt(square)


@helper
def noise(rows: int, features: int) -> float:
    """The relative error of the sums. The tiles' rounding errors average out, down to that of the sum itself."""
    rows = rows if rows > TILE else TILE
    share = 3 * (rows if rows < tile_rows(features) else tile_rows(features)) / math.sqrt(TILE * rows)
    return U * (share if share > 0.75 else 0.75)


@helper
def shortfall(b: np.ndarray, size: float, residual: float, columns: np.ndarray) -> float:
    """How many times too large the error is, where the sums behind an answer erred by `size`."""
    wobble, centred, raw = columns[WOBBLE], columns[CENTRED_NORM], columns[RAW_NORM]
    slopes, whole = norm(wobble, centred) / norm(b, centred), norm(wobble, raw) / norm(b, raw)
    worst = (whole if whole > slopes else slopes) / ALLOWED_ERROR
    for j in range(len(b)):
        own = abs(b[j])
        least = residual / (centred[j] if centred[j] else raw[j])
        each = abs(wobble[j]) / (own if own > least else least) / ALLOWED_IN_EACH
        worst = each if each > worst else worst
    return size * worst


@helper
def _describe_columns(
    R: np.ndarray, last: int, shift: np.ndarray, first: int, columns: np.ndarray
) -> tuple[float, float]:
    """Returns by how much at worst the solution can magnify an error in the sums, and one in the data."""
    start = math.sqrt(substitute_back(R, last, columns[WOBBLE]))
    in_sums, moved = norm(columns[WOBBLE], columns[NORM]), 0.0
    columns[RAW_NORM, 0] = columns[NORM, 0]
    for j in range(first, len(R)):
        mean = R[0, j] * first
        columns[SHIFT, j] = shift[j - first]
        centred = columns[NORM, j] * columns[NORM, j] - mean * mean
        raw_mean = mean + shift[j - first] * R[0, 0]
        columns[CENTRED_NORM, j], columns[RAW_NORM, j] = math.sqrt(centred), math.sqrt(centred + raw_mean * raw_mean)
    if first:  # undoing the shift carries the slopes' errors into the intercept
        moved = norm(columns[WOBBLE], columns[SHIFT])
        columns[WOBBLE, 0] = abs(columns[WOBBLE, 0]) + moved
    return in_sums, norm(columns[WOBBLE], columns[RAW_NORM]) / start


@kernel(OWN_MATRIX, OWN_VECTOR, types.intp, types.intp, types.intp, types.boolean, types.float64, types.float64)
def solve(
    sums: np.ndarray, shift: np.ndarray, rows: int, features: int, targets: int, fit_intercept: bool, alpha: float,
    dependent: float,
) -> tuple[np.ndarray, float, float]:  # fmt: skip
    """The memory that `parts` lays out; the shortfall; and the share of an error that a step of refinement would
    leave. The last two are NaN if nothing here is of use.

    A column whose independent share may be under `dependent` is left to the path that finds the rank.
    """
    first = 1 if fit_intercept else 0
    size, width = features + first, features + first + targets + 2 * LANES
    memory = np.zeros(targets * (size + 2) + size * (5 + width))
    b, squares = part(memory, 0, (targets, size)), part(memory, targets * size, (targets, 2))
    columns = part(memory, targets * (size + 2), (5, size))
    R = part(memory, targets * (size + 2) + 5 * size, (size, width))
    if not _factor(sums, features, targets, alpha, R, columns[NORM]):
        return memory, math.nan, math.nan
    in_sums, in_data = _describe_columns(R, size + targets, shift, first, columns)
    worst = 0.0 if in_data * dependent * DEPENDENCE_SLACK < 1 else math.nan
    for t in range(targets):
        yy = _sum(sums, features, targets, first, size + t, size + t)
        left = yy - substitute_back(R, size + t, b[t])
        error = noise(rows, features) * (norm(b[t], columns[NORM]) + math.sqrt(yy))
        b[t, 0] += shift[features + t]
        for j in range(first, size):
            b[t, 0] -= columns[SHIFT, j] * b[t, j]
            left -= alpha * b[t, j] * b[t, j]
        squares[t, RESIDUAL], squares[t, TOTAL] = left, yy - first * R[0, size + t] * R[0, size + t]
        is_seen = left > SMALLEST_RESIDUAL * yy
        own = shortfall(b[t], error, math.sqrt(left) if is_seen else 0.0, columns)
        if not is_seen and own < SHORTFALL_IN_FLOAT32:
            own = SHORTFALL_IN_FLOAT32
        own = own if SMALLEST < yy < LARGEST else math.nan
        worst = worst if own <= worst or worst != worst else own
    return memory, worst, noise(rows, features) * in_sums if worst == worst else math.nan


def parts(memory: np.ndarray, size: int, targets: int) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The parameters of each target, its `squares`, the `columns`, and the factor.

    They come as one array, since each that a kernel returns costs a tenth of a small fit.
    """
    a, b, c = targets * size, targets * (size + 2), targets * (size + 2) + 5 * size
    return (
        memory[:a].reshape(targets, size),
        memory[a:b].reshape(targets, 2),
        memory[b:c].reshape(5, size),
        memory[c:].reshape(size, -1),
    )
