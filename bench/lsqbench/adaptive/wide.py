"""More columns than rows. The rows' Gram matrix is then the small one, and the slopes lie in the rows' span."""

import math

import numpy as np

from ..arrays import Matrix
from ..errors import UsageError
from . import careful, dense, refine
from .rows import Rows
from .solution import NotFinite, Solution

# The search for independent columns takes them at least this many at a time.
FEWEST_COLUMNS = 128
# Stands in for a penalty of zero, as a share of the rows' mean square.
RIDGE = 1e-13
MOST_STEPS, SETTLED = 8, 1e-12
# Where the Gram matrix is this many times the penalty, a correction is lost in cancellation, and may pass for zero.
WIDEST_RANGE = 1e15
# With more columns than this, their own Gram matrix is no way out.
MOST_COLUMNS = 5_000


class RowSpace:
    """Ridge regression through the centred and weighted rows."""

    def __init__(self, data: Rows, alpha: float) -> None:
        self.X, self.Y, weights = data[:]
        if not (np.isfinite(self.X).all() and np.isfinite(self.Y).all()):
            raise NotFinite
        self.weights, self.first = weights if len(weights) else np.ones(data.rows), int(data.fit_intercept)
        self.shares, self.roots = self.first * self.weights / self.weights.sum(), np.sqrt(self.weights)[:, None]
        self.means = self.shares @ self.X
        self.Z = (self.X - self.means) * self.roots
        gram = self.Z @ self.Z.T
        self.alpha = alpha or RIDGE * gram.trace() / len(gram) or 1.0
        self.gram = gram + self.alpha * np.eye(len(gram))

    def fit(self, Y: np.ndarray) -> np.ndarray:
        """Targets × parameters."""
        slopes = self.Z.T @ np.linalg.solve(self.gram, (Y - self.shares @ Y) * self.roots)
        return np.vstack([self.shares @ Y - self.means @ slopes, slopes])[1 - self.first :].T

    def step(self, slope: np.ndarray) -> np.ndarray:
        """The correction for a gradient of the centred columns, by Woodbury's identity."""
        slopes = slope[self.first :]
        slopes = (slopes - self.Z.T @ np.linalg.solve(self.gram, self.Z @ slopes)) / self.alpha
        return np.append(slope[: self.first] / self.weights.sum() - self.means @ slopes, slopes)

    def predict(self, b: np.ndarray) -> np.ndarray:
        return self.X @ b[:, self.first :].T + self.first * b[:, 0]

    def squares(self, b: np.ndarray) -> np.ndarray:
        left, spread = self.Y - self.predict(b), self.Y - self.shares @ self.Y
        return np.column_stack([self.weights @ left**2, self.weights @ spread**2])


def solve(data: Rows, alpha: float) -> Solution | None:
    """None where the columns' own Gram matrix must be used after all."""
    with np.errstate(all="ignore"):
        space = RowSpace(data := data.without_unweighted(), alpha)
        found = _penalised(data, space) if alpha else _of_least_norm(data, space)
    if not found and data.features > MOST_COLUMNS:
        raise UsageError("the penalty is too small beside X for an accurate fit. Raise alpha, or scale the columns.")
    return found


def _penalised(data: Rows, space: RowSpace) -> Solution | None:
    if not abs(space.gram).sum(axis=1).max() < WIDEST_RANGE * space.alpha:
        return None
    try:
        parameters = np.ascontiguousarray(space.fit(space.Y))
    except np.linalg.LinAlgError:
        return None
    shift, norms = np.append([0.0] * space.first, space.means), np.sqrt((space.Z**2).sum(axis=0) + space.alpha)
    for t, b in enumerate(parameters):
        before = math.inf
        for _ in range(MOST_STEPS):
            step = space.step(refine.rounded(dense.gradient(data, t, b), b, shift, data.features, space.alpha))
            b += step
            moved, whole = (float(np.linalg.norm(norms * each[space.first :])) for each in (step, b))
            if moved <= SETTLED * whole or not moved < before / 2:
                break
            before = moved
        if not moved <= SETTLED * whole:
            return None
    return Solution(parameters, space.squares(parameters), data.counted, rank=parameters.shape[1])


def _of_least_norm(data: Rows, space: RowSpace) -> Solution:
    """The rows' span gives the least norm. A fit on independent columns then mends what rounding left out of it."""
    kept, batch = np.zeros(0, int), max(data.counted, FEWEST_COLUMNS)

    def fit(columns: np.ndarray, Y: np.ndarray) -> tuple[np.ndarray, Solution]:
        part = Rows(Matrix(space.X[:, columns], (data.counted, len(columns))), Y, space.weights, data.fit_intercept)
        part.x_roundoff = data.x_roundoff
        found = careful.solve(part, 0.0, least_norm=False)
        b = np.zeros((data.targets, data.features + space.first))
        b[:, np.append(np.arange(space.first), columns + space.first)] = found.parameters
        return b, found

    # Each batch of columns competes with those kept so far, so the work grows only linearly with the features.
    for start in range(0, data.features, batch):
        columns = np.concatenate([kept, np.arange(start, min(start + batch, data.features))])
        basic, found = fit(columns, space.Y)
        assert found.factor and found.factor.order is not None
        kept = columns[found.factor.order[space.first :] - space.first]
    if len(kept) and np.isfinite(space.gram).all():
        fitted = space.predict(basic)
        least = space.fit(fitted)
        least += space.fit(fitted - space.predict(least))
        norms = np.linalg.norm(space.X, axis=0)
        growth = (abs(least[:, space.first :]) @ norms) / (abs(basic[:, space.first :]) @ norms)
        if (growth <= careful.MOST_GROWTH).all():
            basic = least + fit(kept, fitted - space.predict(least))[0]
    return found._replace(parameters=basic)
