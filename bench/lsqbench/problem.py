"""X, y and what describes them."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .errors import UsageError, unknown

# The exact reference holds features² big integers; past this it takes minutes and gigabytes.
MAX_FEATURES = 2_000


@dataclass(frozen=True, eq=False)
class Problem:
    X: np.ndarray
    y: np.ndarray
    fit_intercept: bool = True
    predictors: tuple[str, ...] = ()
    target: str = "y"
    certified: tuple[float, ...] = ()  # published coefficients, where there are any
    notes: tuple[str, ...] = ()  # what was read from the user's file, in sentences

    @property
    def parameters(self) -> int:
        return int(self.X.shape[1]) + self.fit_intercept

    @property
    def names(self) -> tuple[str, ...]:
        """A name for each entry of a solver's answer."""
        slopes = self.predictors or tuple(f"x{j + 1}" for j in range(self.X.shape[1]))
        return ("intercept", *slopes) if self.fit_intercept else slopes

    @property
    def roundoff(self) -> float:
        """The unit roundoff of X as it is stored. Integers count as float64."""
        return 2.0**-24 if self.X.dtype == np.float32 else 2.0**-53

    def resampled(self, rows: int, rng: np.random.Generator) -> "Problem":
        """Rows drawn without replacement while there are enough of them, else with."""
        chosen = rng.choice(len(self.y), rows, replace=rows > len(self.y))
        return replace(self, X=self.X[chosen], y=self.y[chosen], certified=())

    def narrowed(self, predictors: Sequence[str]) -> "Problem":
        known = [name.casefold() for name in self.predictors]
        for name in predictors:
            if name.casefold() not in known:
                raise unknown("predictor", name, self.predictors)
        columns = list(dict.fromkeys(known.index(name.casefold()) for name in predictors))
        return replace(self, X=self.X.take(columns, axis=1), predictors=tuple(self.predictors[j] for j in columns))

    def digest(self) -> str:
        sha = hashlib.sha256(repr((self.X.shape, self.X.dtype, self.y.dtype, self.fit_intercept)).encode())
        for array in (self.X, self.y):
            sha.update(array.ravel(order="K").data)
        return sha.hexdigest()[:16]


def checked(X: Any, y: Any, **description: Any) -> Problem:
    """A problem from any pair of array-likes, keeping their dtype and layout."""
    X, y = _numbers("X", X), _numbers("y", y)
    X = X[:, None] if X.ndim == 1 else X
    y = y[:, 0] if y.shape[1:] == (1,) else y
    if X.ndim != 2 or y.ndim != 1 or len(X) != len(y):
        raise UsageError(f"X must be rows × features and y one value a row, not {X.shape} and {y.shape}.")
    if not X.size:
        raise UsageError(f"X has shape {X.shape}; it needs at least one row and one feature.")
    check_features(X.shape[1])
    if len(description.get("predictors", ())) not in (0, X.shape[1]):
        raise UsageError(f"there are {len(description['predictors'])} names for {X.shape[1]} predictors.")
    for name, array in (("X", X), ("y", y)):
        if not np.isfinite([array.min(), array.max()]).all():
            row = np.argwhere(~np.isfinite(array))[0, 0]
            raise UsageError(f"{name} holds NaN or infinity at row index {row}. Drop or fill such rows.")
    return Problem(X, y, **description)


def check_features(features: int) -> None:
    if features > MAX_FEATURES:
        raise UsageError(f"{features:,} features are more than the limit of {MAX_FEATURES:,}. Use fewer.")


def _numbers(name: str, values: Any) -> np.ndarray:
    try:
        array = np.asarray(values)
        array = array.astype(float) if array.dtype.kind in "bO" else array
    except (TypeError, ValueError) as error:
        raise UsageError(f"{name} is not an array of numbers: {error}.") from None
    if array.dtype.kind not in "iu" and array.dtype.str[1:] not in ("f4", "f8"):
        raise UsageError(f"{name} has dtype {array.dtype}. Convert it to float64, float32 or integers.")
    return array.astype(array.dtype.newbyteorder("="), copy=False)
