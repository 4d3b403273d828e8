"""The one reader of arrays, frames and sparse matrices: `run`, `fit` and `predict` all check their input here."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from .errors import UsageError

# A frame with more numbers than this is read column by column, unless it is one array already.
LARGEST_COPY = 2**16
# float64 rounds integers beyond this.
LONG_INTEGER = 2**53


@dataclass(frozen=True, eq=False)
class Matrix:
    """X as it was given, never copied whole: one dense array, a CSR matrix, or a frame's separate columns."""

    values: Any
    shape: tuple[int, int]
    names: tuple[str, ...] = ()

    @property
    def is_in_columns(self) -> bool:
        return isinstance(self.values, list)

    def whole(self) -> Any:
        """One dense array, or the CSR matrix."""
        return np.array(self.values).T if self.is_in_columns else self.values


def read(X: Any, y: Any, sample_weight: Any = None) -> tuple[Matrix, np.ndarray, np.ndarray | None]:
    """X, y and the weights, with their shapes and row labels checked. NaN is left to `check_finite`."""
    check_labels(X=X, y=y, sample_weight=sample_weight)
    matrix, y = read_matrix(X), numbers("y", y)
    rows, features = matrix.shape
    if y.ndim not in (1, 2) or len(y) != rows or (rows and not y.size):
        raise UsageError(f"X must be rows × features and y one value a row, not {matrix.shape} and {y.shape}.")
    if not rows or not features:
        raise UsageError(f"X has no {'columns' if rows else 'rows'}.")
    return matrix, y, None if sample_weight is None else read_weights(sample_weight, rows)


def read_matrix(X: Any) -> Matrix:
    if is_sparse(X):
        return _sparse(X)
    X = as_frame(X)
    names = tuple(map(str, getattr(X, "columns", ())))
    if names and not _is_one_array(X):
        columns = [column for _, column in X.items()] if hasattr(X, "iloc") else [X[name] for name in X.columns]
        values = [numbers(f'column "{name}" of X', column) for name, column in zip(names, columns, strict=True)]
        return Matrix(values, (len(X), len(names)), names)
    array = numbers("X", X)
    array = array[:, None] if array.ndim == 1 else array
    if array.ndim != 2:
        raise UsageError(f"X must be rows × features, not of shape {array.shape}.")
    return Matrix(array, (array.shape[0], array.shape[1]), names)


def as_frame(X: Any) -> Any:
    """An Arrow table as a DataFrame, and anything else as it is."""
    return X.to_pandas() if hasattr(type(X), "column_names") else X


def numbers(name: str, values: Any) -> np.ndarray:
    """An array of real numbers in the dtype and layout that they came in."""
    check_unmasked(name, values)
    if type(getattr(values, "dtype", None)).__name__ in ("CategoricalDtype", "Categorical", "Enum"):
        raise UsageError(f"{name} is a category, not real numbers. Turn it into indicators, as pd.get_dummies does.")
    try:
        array: np.ndarray = values.to_numpy() if hasattr(values, "to_numpy") else np.asarray(values)
        if array.dtype.kind == "O":
            array = _from_objects(array)
    except (TypeError, ValueError) as error:
        raise UsageError(f"{name} must hold real numbers, none of them missing: {error}.") from None
    if array.dtype.kind not in "fiub":
        raise UsageError(f"{name} must hold real numbers, not {array.dtype}.")
    return array


def has_long_integers(array: np.ndarray) -> bool:
    is_long = array.dtype.kind in "iu" and array.itemsize == 8 and array.size > 0
    return is_long and max(-int(array.min()), int(array.max())) > LONG_INTEGER


def is_sparse(X: Any) -> bool:
    return hasattr(type(X), "tocsr")  # a frame has an attribute for each of its columns


def penalty(alpha: Any) -> float:
    if not isinstance(alpha, int | float | np.integer | np.floating) or not 0 <= alpha < math.inf:
        raise UsageError(f"the ridge penalty alpha must be a finite number, 0 or more, not {alpha!r}.")
    return float(alpha)


def check_unmasked(name: str, values: Any) -> None:
    if hasattr(type(values), "recordmask") and np.ma.is_masked(values):
        raise UsageError(f"{name} is masked at row index {np.argwhere(values.mask)[0, 0]}. Drop or fill such rows.")


def check_finite(name: str, values: Any, names: Sequence[str] = ()) -> None:
    """Refuses NaN and infinity, with the place of the first."""
    stored = values.data if is_sparse(values) else values
    if not stored.size or np.isfinite([stored.min(), stored.max()]).all():
        return
    row, *column = np.argwhere(~np.isfinite(stored))[0]
    if is_sparse(values):
        row, column = np.searchsorted(values.indptr, row, "right") - 1, [values.indices[row]]
    place = f"row index {row}"
    if column:
        place += f', column "{names[column[0]]}"' if names else f", column index {column[0]}"
    raise UsageError(f"{name} holds NaN or infinity at {place}. Drop or fill such rows.")


def _from_objects(array: np.ndarray) -> np.ndarray:
    if any(isinstance(value, np.datetime64 | np.timedelta64) for value in array.flat):
        raise TypeError("it holds dates or times")
    is_whole = all(type(value) is int and abs(value) < 2**63 for value in array.flat)
    return array.astype(np.int64 if is_whole else float)


def _sparse(X: Any) -> Matrix:
    from scipy import sparse

    if X.ndim != 2 or X.dtype.kind not in "fiub":
        raise UsageError(f"a sparse X must be rows × features of real numbers, not {X.shape} of {X.dtype}.")
    X = sparse.csr_array(X)
    if not X.has_canonical_format:
        X = X.copy()
        X.sum_duplicates()
    return Matrix(X, X.shape)


def read_weights(sample_weight: Any, rows: int) -> np.ndarray:
    weights = numbers("sample_weight", sample_weight).astype(float, copy=False)
    if weights.shape != (rows,):
        raise UsageError(f"sample_weight must have one value for each of {rows:,} rows, not shape {weights.shape}.")
    least, most = weights.min(), weights.max()
    if not 0 <= least <= most < math.inf:
        check_finite("sample_weight", weights)
        raise UsageError(f"sample_weight is negative at row index {weights.argmin()}. Weights must be 0 or more.")
    if not most:
        raise UsageError("every sample weight is zero, which leaves no row to fit.")
    return weights


def check_labels(**given: Any) -> None:
    """Rows go by position. That is safe unless the same labels stand in another order."""
    labelled = [(name, values.index) for name, values in given.items() if hasattr(values, "iloc")]
    for name, index in labelled[1:]:
        first, labels = labelled[0]
        if not index.equals(labels) and len(index) == len(labels) and index.isin(labels).all():
            raise UsageError(f"{first} and {name} have the same row labels in different orders. Align them first.")


def _is_one_array(frame: Any) -> bool:
    """Whether a frame turns into an array with no large copy and no change of type."""
    kinds = set(frame.dtypes) if hasattr(frame, "iloc") else set()
    if len(kinds) != 1 or not isinstance(kinds.pop(), np.dtype):
        return False
    return bool(frame.size <= LARGEST_COPY or np.may_share_memory(frame.iloc[:1].values, frame.iloc[:1].values))
