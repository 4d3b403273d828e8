"""What is to be solved: minimise Σ wᵢ (yᵢ − b₀ − xᵢ·b)² + α |b|²."""

import hashlib
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any

import numpy as np

from . import arrays
from .errors import UsageError, unknown

# The exact reference holds features² big integers; past this it takes minutes and gigabytes.
MAX_FEATURES = 2_000
MAX_SPARSE_FEATURES, MAX_ENTRIES = 10**6, 10**8
MAX_TARGETS = 1_000


@dataclass(frozen=True, eq=False)
class Problem:
    """X is dense or sparse, with no column of ones. y is a vector, or rows × targets."""

    X: Any
    y: Any
    _: KW_ONLY
    sample_weight: Any = None
    alpha: float = 0.0
    fit_intercept: bool = True
    name: str = ""
    predictors: tuple[str, ...] = ()
    stored_predictors: tuple[str, ...] = ()  # their names in a run's folder, which holds no level of a category
    target_names: tuple[str, ...] = ()
    certified: tuple[float, ...] = ()  # published coefficients, where there are any
    notes: tuple[str, ...] = ()  # what was read from the user's table, in sentences

    @property
    def rows(self) -> int:
        return int(self.X.shape[0])

    @property
    def features(self) -> int:
        return int(self.X.shape[1])

    @property
    def targets(self) -> int:
        return 1 if self.y.ndim == 1 else int(self.y.shape[1])

    @property
    def parameters(self) -> int:
        return self.features + self.fit_intercept

    @property
    def is_sparse(self) -> bool:
        return arrays.is_sparse(self.X)

    @property
    def is_float32(self) -> bool:
        return bool(self.X.dtype == self.y.dtype == np.float32)

    @property
    def names(self) -> tuple[str, ...]:
        """A name for each column of X."""
        return self.predictors or tuple(f"x{j + 1}" for j in range(self.features))

    def arrays(self) -> dict[str, np.ndarray]:
        """Every array that it is made of."""
        found = {"X": self.X, "y": self.y, "sample_weight": self.sample_weight}
        if self.is_sparse:
            found |= {"X": self.X.data, "indices": self.X.indices, "indptr": self.X.indptr}
        return {name: array for name, array in found.items() if array is not None}

    def only(self, rows: np.ndarray) -> "Problem":
        """These rows, column-major if X is."""
        is_column_major = not self.is_sparse and self.X.flags.f_contiguous
        X = self.X.T.take(rows, axis=1).T if is_column_major else self.X[rows]
        weights = None if self.sample_weight is None else self.sample_weight[rows]
        return replace(self, X=X, y=self.y[rows], sample_weight=weights, certified=())

    def resampled(self, rows: int, rng: np.random.Generator) -> "Problem":
        """Rows drawn without replacement while there are enough of them, else with."""
        return checked(self.only(rng.choice(self.rows, rows, replace=rows > self.rows)))

    def narrowed(self, predictors: Sequence[str]) -> "Problem":
        known = [name.casefold() for name in self.predictors]
        for name in predictors:
            if name.casefold() not in known:
                raise unknown("predictor", name, self.predictors)
        columns = list(dict.fromkeys(known.index(name.casefold()) for name in predictors))
        X = self.X[:, columns] if self.is_sparse else self.X.take(columns, axis=1)
        return checked(replace(self, X=X, predictors=tuple(self.predictors[j] for j in columns)))

    def digest(self) -> str:
        sha = hashlib.sha256(repr((self.X.shape, self.X.dtype, self.y.dtype, self.fit_intercept)).encode())
        for array in self.arrays().values():
            sha.update(array.ravel(order="K").data)
        return sha.hexdigest()[:16]


def checked(problem: Problem) -> Problem:
    """The problem with its array-likes as arrays, in their own dtype and layout."""
    matrix, y, weights = arrays.read(problem.X, problem.y, problem.sample_weight)
    check_size(matrix.shape[1], matrix.values.nnz if arrays.is_sparse(matrix.values) else None)
    if matrix.is_in_columns and problem.fit_intercept and np.result_type(*matrix.values).kind == "f":
        problem = replace(problem, stored_predictors=problem.predictors or matrix.names)
        matrix = _counted_from_least(matrix)
    X, y = _computable("X", matrix.whole()), _computable("y", y[:, 0] if y.shape[1:] == (1,) else y)
    if y.ndim == 2 and y.shape[1] > MAX_TARGETS:
        raise UsageError(f"{y.shape[1]:,} targets are more than the limit of {MAX_TARGETS:,}. Use fewer.")
    names = problem.predictors or matrix.names
    if len(names) not in (0, X.shape[1]):
        raise UsageError(f"there are {len(names)} names for {X.shape[1]} predictors.")
    arrays.check_finite("X", X, names)
    arrays.check_finite("y", y)
    alpha, intercept = arrays.penalty(problem.alpha), bool(problem.fit_intercept)
    return replace(problem, X=X, y=y, sample_weight=weights, alpha=alpha, fit_intercept=intercept, predictors=names)


def check_size(features: int, entries: int | None = None) -> None:
    """`entries` is given for sparse X."""
    limit = MAX_FEATURES if entries is None else MAX_SPARSE_FEATURES
    if features > limit:
        form = "dense" if entries is None else "sparse"
        raise UsageError(f"{features:,.10g} features are more than the limit of {limit:,} for {form} data. Use fewer.")
    if entries and entries > MAX_ENTRIES:
        raise UsageError(f"{entries:,} sparse entries are more than the limit of {MAX_ENTRIES:,}. Use fewer rows.")


def _counted_from_least(matrix: arrays.Matrix) -> arrays.Matrix:
    """Beside other numbers, integers that float64 would round are counted from their least, as in a table."""
    columns, names = list(matrix.values), list(matrix.names)
    for j, column in enumerate(columns):
        if arrays.has_long_integers(column) and (least := column.min()) > 0:
            columns[j], names[j] = column - least, f"{names[j]} − {least}"
    return arrays.Matrix(columns, matrix.shape, tuple(names))


def _computable(name: str, array: Any) -> Any:
    """In a dtype that solvers compute with."""
    if arrays.is_sparse(array) and arrays.has_long_integers(array.data):
        raise UsageError(f"{name} is sparse, and holds integers that float64 would round. Count them from their least.")
    if array.dtype.kind == "b" or (arrays.is_sparse(array) and array.dtype.kind != "f"):
        return array.astype(float)
    if array.dtype.kind == "f" and array.dtype.itemsize not in (4, 8):
        raise UsageError(f"{name} has dtype {array.dtype}. Convert it to float64, float32 or integers.")
    return array.astype(array.dtype.newbyteorder("="), copy=False)
