"""Lays a table's predictors side by side as X: dense and column-major, or sparse if a category has many levels."""

from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...errors import UsageError
from ...problem import Problem, check_size
from .columns import CATEGORY, FEW_LEVELS, Column
from .sheet import Cells


class Block(NamedTuple):
    """The columns of X that one column of the table becomes: its numbers, or indicators of its levels."""

    names: list[str]
    stored_names: list[str]
    description: str  # empty if it has no part in X
    numbers: Cells | None = None
    places: np.ndarray | None = None  # of each row's indicator, or -1 where it has none


def matrix(predictors: list[Column], targets: list[Column], has_intercept: bool) -> tuple[Problem, list[str]]:
    """The problem, and each predictor's description."""
    # Integers too long for float64 stay whole if they can; beside other numbers they are counted from their least.
    is_whole = len({c.values.type for c in predictors}) == 1 and all(map(_is_long, predictors))
    is_float32 = all(c.values.type == pa.float32() for c in (*predictors, *targets) if c.kind != CATEGORY)
    blocks, is_spanned = [], has_intercept
    for column in predictors:
        if column.kind == CATEGORY:
            blocks.append(_indicators(column, is_spanned))
            is_spanned = True
        else:
            blocks.append(_numbers(column, from_least=_is_long(column) and has_intercept and not is_whole))
    names, used = tuple(name for block in blocks for name in block.names), [block for block in blocks if block.names]
    if not names:
        raise UsageError("no column can serve as a predictor. One must hold numbers, or text with repeated levels.")
    dtype = predictors[0].values.type.to_pandas_dtype() if is_whole else np.float32 if is_float32 else float
    rows, is_sparse = len(targets[0].values), any(len(block.names) >= FEW_LEVELS for block in blocks)
    check_size(len(names), rows * len(used) if is_sparse else None)
    X = (_sparse if is_sparse else _dense)(used, (rows, len(names)), dtype)
    ys = [column.values.to_numpy(zero_copy_only=False) for column in targets]
    y = np.array(ys[0]) if len(ys) == 1 else np.column_stack(ys)
    y = y.astype(float) if y.dtype == np.float32 and not is_float32 else y
    stored, named = tuple(name for b in blocks for name in b.stored_names), tuple(column.name for column in targets)
    return Problem(X, y, predictors=names, stored_predictors=stored, target_names=named), [
        b.description for b in blocks
    ]


def _is_long(column: Column) -> bool:
    return column.kind != CATEGORY and pa.types.is_integer(column.values.type)


def _numbers(column: Column, from_least: bool) -> Block:
    if not from_least or not (least := pc.min(column.values)).as_py():
        return Block([column.name], [column.name], column.name, column.values)
    description = f"{column.name} (counted from its least value)"
    return Block([f"{column.name} − {least}"], [column.name], description, pc.subtract(column.values, least))


def _indicators(column: Column, is_spanned: bool) -> Block:
    """One for each level, but for the first where the intercept or an earlier category stands for it."""
    present = np.flatnonzero(np.bincount(codes := column.values.to_numpy()))
    kept = present[int(is_spanned) :]
    return Block(
        [f"{column.name}={column.levels[level]}" for level in kept],
        [f"{column.name} (level {level + 1})" for level in kept],
        f"{column.name} ({len(present):,} levels)" if len(kept) else "",
        places=np.searchsorted(present, codes) - is_spanned,
    )


def _dense(blocks: list[Block], shape: tuple[int, int], dtype: Any) -> np.ndarray:
    X = np.empty(shape, dtype, order="F")
    sources = ((block, place) for block in blocks for place in range(len(block.names)))
    for out, (block, place) in zip(X.T, sources, strict=True):
        out[:] = block.numbers if block.places is None else block.places == place
    return X


def _sparse(blocks: list[Block], shape: tuple[int, int], dtype: Any) -> Any:
    """Each row has one entry for each block, until the zeros are dropped."""
    from scipy import sparse

    values, columns = np.empty((shape[0], len(blocks)), dtype), np.empty((shape[0], len(blocks)), np.int32)
    start = 0
    for j, block in enumerate(blocks):
        values[:, j] = block.numbers if block.places is None else block.places >= 0
        columns[:, j] = start if block.places is None else start + block.places.clip(0)
        start += len(block.names)
    X = sparse.csr_array(
        (values.ravel(), columns.ravel(), np.arange(shape[0] + 1, dtype=np.int32) * len(blocks)), shape
    )
    X.eliminate_zeros()
    return X
