"""Lays a table's predictors side by side as X: dense and column-major, or sparse if a category has many levels."""

from typing import Any, NamedTuple

import numpy as np

from ...errors import UsageError
from ...problem import Problem, check_size
from .columns import CATEGORY, FEW_LEVELS, Column


class Block(NamedTuple):
    """The columns of X that one column of the table becomes. Each row has at most one entry in them."""

    names: list[str]
    stored_names: list[str]
    values: np.ndarray
    places: np.ndarray | None = None  # of each row's entry, or -1 where it has none


def matrix(
    predictors: dict[Column, np.ndarray], y: np.ndarray, has_intercept: bool
) -> tuple[Problem, dict[Column, str]]:
    """The problem, and how each column that is part of it was taken. y is rows × targets."""
    kinds = {values.dtype for column, values in predictors.items() if column.kind != CATEGORY}
    # Integers too long for float64 stay whole if they can; beside other numbers they are counted from their least.
    is_whole = len(kinds) == 1 and min(kinds).kind in "iu" and all(column.kind != CATEGORY for column in predictors)
    blocks, described, is_spanned = [], {}, has_intercept
    for column, values in predictors.items():
        if column.kind == CATEGORY:
            block = _indicators(column, values, is_spanned)
            remark, is_spanned = f"{column.name} ({len(block.names) + is_spanned:,} levels)", True
        else:
            origin = values.min() if values.dtype.kind in "iu" and has_intercept and not is_whole else 0
            remark = f"{column.name} − {origin}" if origin else column.name
            block = Block([remark], [column.name], values - origin if origin else values)
            remark = f"{column.name} (counted from its least value)" if origin else remark
        if block.names:
            blocks.append(block)
            described[column] = remark
    if not blocks:
        raise UsageError("no column can serve as a predictor. One must hold numbers, or text with repeated levels.")
    dtype = min(kinds) if is_whole else np.dtype(np.float32 if y.dtype == np.float32 else float)
    is_sparse = any(len(block.names) >= FEW_LEVELS for block in blocks)
    names = tuple(name for block in blocks for name in block.names)
    check_size(len(names), len(y) * len(blocks) if is_sparse else None)
    X = (_sparse if is_sparse else _dense)(blocks, len(y), len(names), dtype)
    stored = tuple(name for block in blocks for name in block.stored_names)
    return Problem(X, y[:, 0] if y.shape[1] == 1 else y, predictors=names, stored_predictors=stored), described


def _indicators(column: Column, codes: np.ndarray, is_spanned: bool) -> Block:
    """One for each level, but for the first where the intercept or an earlier category stands for it."""
    present = np.flatnonzero(np.bincount(codes))
    places, kept = np.searchsorted(present, codes) - is_spanned, present[int(is_spanned) :]
    names = [f"{column.name}={column.levels[level]}" for level in kept]
    return Block(
        names, [f"{column.name} (level {level + 1})" for level in kept], np.broadcast_to(1, len(codes)), places
    )


def _dense(blocks: list[Block], rows: int, features: int, dtype: np.dtype) -> np.ndarray:
    X, start = np.empty((rows, features), dtype, order="F"), 0
    for block in blocks:
        for k in range(len(block.names)):
            X[:, start + k] = block.values if block.places is None else block.places == k
        start += len(block.names)
    return X


def _sparse(blocks: list[Block], rows: int, features: int, dtype: np.dtype) -> Any:
    from scipy import sparse

    values, columns, start = np.empty((rows, len(blocks)), dtype), np.empty((rows, len(blocks)), np.int32), 0
    for j, block in enumerate(blocks):
        places = 0 if block.places is None else block.places
        values[:, j], columns[:, j] = np.where(places >= 0, block.values, 0), start + np.maximum(places, 0)
        start += len(block.names)
    X = sparse.csr_array(
        (values.ravel(), columns.ravel(), np.arange(rows + 1, dtype=np.int32) * len(blocks)), (rows, features)
    )
    X.eliminate_zeros()
    return X
