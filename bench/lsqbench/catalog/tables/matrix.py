"""Lays a table's predictors side by side as X: dense and column-major, or sparse if a category has many levels."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...arrays import LONG_INTEGER
from ...errors import UsageError
from ...problem import Problem, check_size
from .columns import CATEGORY, FEW_LEVELS, Column

# Gives a column's values in the rows that are used. It is called as they are written, so that no second copy piles up.
Fetch = Callable[[Column], np.ndarray]


class Block(NamedTuple):
    """The columns of X that one column of the table becomes: its numbers, or indicators of its levels."""

    column: Column
    names: list[str]
    stored_names: list[str]
    description: str  # empty if it has no part in X
    origin: int = 0  # from which its numbers are counted
    places: np.ndarray | None = None  # of each row's indicator, or -1 where it has none

    def numbers(self, fetch: Fetch) -> np.ndarray:
        values = fetch(self.column)
        return (values - self.origin).view(np.uint64) if self.origin else values  # they may span more than int64 holds


def matrix(
    predictors: list[Column], targets: list[Column], fetch: Fetch, has_intercept: bool
) -> tuple[Problem, list[str]]:
    """The problem, and each predictor's description."""
    is_float32 = all(c.values.type == pa.float32() for c in (*predictors, *targets) if c.kind != CATEGORY)
    y = np.stack([fetch(c) for c in targets], axis=1, dtype=_dtype(targets, is_float32))
    dtype, blocks, is_spanned = _dtype(predictors, is_float32), [], has_intercept
    for column in predictors:
        if column.kind == CATEGORY:
            blocks.append(_indicators(column, fetch(column), is_spanned))
            is_spanned = True
        elif has_intercept and dtype.kind == "f" and _is_long(column) and (least := int(fetch(column).min())):
            description = f"{column.name} (counted from its least value)"
            blocks.append(Block(column, [f"{column.name} − {least}"], [column.name], description, least))
        else:
            blocks.append(Block(column, [column.name], [column.name], column.name))
    names, used = tuple(name for block in blocks for name in block.names), [block for block in blocks if block.names]
    if not names:
        raise UsageError("no column can serve as a predictor. One must hold numbers, or text with repeated levels.")
    is_sparse = any(len(block.names) >= FEW_LEVELS for block in blocks)
    check_size(len(names), len(y) * len(used) if is_sparse else None)
    problem = Problem(
        (_sparse if is_sparse else _dense)(used, fetch, (len(y), len(names)), dtype),
        y[:, 0] if len(targets) == 1 else y,
        predictors=names,
        stored_predictors=tuple(name for block in blocks for name in block.stored_names),
        target_names=tuple(column.name for column in targets),
    )
    return problem, [block.description for block in blocks]


def _dtype(columns: list[Column], is_float32: bool) -> np.dtype:
    """Integers that float64 would round stay whole, unless other numbers stand beside them."""
    is_whole = all(_is_long(column) and column.values.type == columns[0].values.type for column in columns)
    return np.dtype(str(columns[0].values.type) if columns and is_whole else np.float32 if is_float32 else float)


def _is_long(column: Column) -> bool:
    is_integer = pa.types.is_integer(column.values.type)
    return is_integer and max(map(abs, pc.min_max(column.values).as_py().values())) > LONG_INTEGER


def _indicators(column: Column, codes: np.ndarray, is_spanned: bool) -> Block:
    """One for each level, but for the first where the intercept or an earlier category stands for it."""
    is_present = np.bincount(codes) > 0
    kept = np.flatnonzero(is_present)[int(is_spanned) :]
    return Block(
        column,
        [f"{column.name}={column.levels[level]}" for level in kept],
        [f"{column.name} (level {level + 1})" for level in kept],
        f"{column.name} ({is_present.sum():,} levels)" if len(kept) else "",
        places=(is_present.cumsum(dtype=np.int32) - 1 - is_spanned)[codes],
    )


def _dense(blocks: list[Block], fetch: Fetch, shape: tuple[int, int], dtype: np.dtype) -> np.ndarray:
    def fill(block: Block, out: np.ndarray) -> None:
        out[:] = block.numbers(fetch) if block.places is None else block.places == np.arange(len(out))[:, None]

    X = np.empty(shape, dtype, order="F")
    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        list(pool.map(fill, blocks, np.split(X.T, np.cumsum([len(block.names) for block in blocks[:-1]], dtype=int))))
    return X


def _sparse(blocks: list[Block], fetch: Fetch, shape: tuple[int, int], dtype: np.dtype) -> Any:
    """Each row has one entry for each block, until the zeros are dropped."""
    from scipy import sparse

    values, columns = np.empty((shape[0], len(blocks)), dtype), np.empty((shape[0], len(blocks)), np.int32)
    start, row_starts = 0, np.arange(shape[0] + 1, dtype=np.int32) * len(blocks)
    for j, block in enumerate(blocks):
        values[:, j] = block.numbers(fetch) if block.places is None else block.places >= 0
        columns[:, j] = start if block.places is None else start + block.places.clip(0)
        start += len(block.names)
    X = sparse.csr_array((values.ravel(), columns.ravel(), row_starts), shape)
    X.eliminate_zeros()
    return X
