"""Builds a problem from a table's columns, and says what was used and what was not."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ... import arrays
from ...errors import UsageError, listed
from ...problem import Problem
from ..reading import Reading
from . import suspects
from .columns import NUMBERS, Column
from .matrix import matrix
from .roles import LABEL_COLUMNS, Roles, assign, says_no_codes
from .sheet import Sheet


def build(sheet: Sheet, reading: Reading) -> Problem:
    roles = assign(sheet, reading)
    for column in roles.filled[:LABEL_COLUMNS]:
        suspects.refuse_totals(column, sheet.first_row)
    used = [*roles.targets, *roles.predictors]
    kept, sparsest = _complete_rows(used, sheet.first_row)
    values = {column: _kept(column, kept) for column in used}
    numeric = [column for column in used if column.kind == NUMBERS]
    for column in () if says_no_codes(reading) else numeric:
        suspects.refuse_codes(column, values[column])
    y = np.column_stack([values[column] for column in roles.targets])
    if y.dtype == np.float32 and any(values[column].dtype != np.float32 for column in numeric):
        y = y.astype(float)
    problem, described = matrix({column: values[column] for column in roles.predictors}, y, reading.intercept)
    if repeated := [name for name, count in Counter(problem.predictors).items() if count > 1]:
        raise UsageError(f'two columns are called "{repeated[0]}". Rename one.')
    unnamed = () if any(sheet.names) else ("It has no header, so its columns are named 1, 2, ...",)
    return replace(
        problem,
        sample_weight=_weights(roles.weights, kept, sheet.first_row) if roles.weights else None,
        target_names=tuple(column.name for column in roles.targets),
        notes=(*unnamed, *sheet.notes, *_notes(roles, reading, described, len(y), sparsest)),
    )


def _notes(roles: Roles, reading: Reading, described: dict[Column, str], rows: int, sparsest: str) -> Iterator[str]:
    dropped = _count_filled(roles.filled) - rows
    cause = f" for missing values, most often in {sparsest}" if dropped else ""
    yield f"Rows: {rows:,} used, {dropped:,} dropped{cause}."
    choice = "" if reading.targets else " (the last column; choose with --target)"
    yield f"Target: {listed(column.name for column in roles.targets)}{choice}."
    yield f"Predictors: {listed(described.values())}."
    if roles.weights:
        yield f"Weights: {roles.weights.name}."
    constant = [(column.name, "only one level") for column in roles.predictors if column not in described]
    if left_out := [*roles.left_out, *constant]:
        yield f"Left out: {listed(f'{name} ({reason})' for name, reason in left_out)}."


def _complete_rows(used: list[Column], first_row: int) -> tuple[slice | np.ndarray, str]:
    """An index of the rows that lack no value, and the column that lacks the most."""
    missing = {column: rows for column in used if (rows := _missing(column, first_row)) is not None}
    if not missing:
        return slice(None), ""
    sparsest, complete = (
        max(missing, key=lambda column: missing[column].sum()),
        ~np.logical_or.reduce([*missing.values()]),
    )
    if not complete.any():
        raise UsageError(f'no row is complete; "{sparsest.name}" lacks the most. Leave it out with --exclude.')
    return complete, sparsest.name


def _missing(column: Column, first_row: int) -> np.ndarray | None:
    """A finite sum shows cheaply that there is no NaN or infinity."""
    if np.isfinite(pc.sum(column.values).as_py()) and not column.values.null_count:
        return None
    if pc.any(infinite := pc.is_inf(column.values)).as_py():
        row = first_row + pc.index(infinite, True).as_py()
        raise UsageError(f'column "{column.name}" is infinite in row {row}. Fix or empty that cell.')
    return np.asarray(column.values.is_null(nan_is_null=True))


def _kept(column: Column, kept: slice | np.ndarray) -> np.ndarray:
    values = column.values if isinstance(kept, slice) else column.values.filter(pa.array(kept))
    return values.to_numpy(zero_copy_only=False)


def _weights(column: Column, kept: slice | np.ndarray, first_row: int) -> np.ndarray:
    """A row without a weight is an error, as it may have been meant to count in full or not at all."""
    weights = _kept(column, kept)
    if len(bad := np.flatnonzero(~(np.isfinite(weights) & (weights >= 0)))):
        row, value = first_row + np.arange(len(column.values))[kept][bad[0]], weights[bad[0]]
        cause = "negative" if value < 0 else "missing or NaN" if np.isnan(value) else "infinite"
        raise UsageError(f'the weight "{column.name}" is {cause} in row {row}. Weights must be numbers, 0 or more.')
    return arrays.read_weights(weights, len(weights))


def _count_filled(columns: list[Column]) -> int:
    """Rows that are wholly empty are not data, so they do not count as dropped."""
    if any(not column.values.null_count for column in columns):
        return len(columns[0].values)
    return int(np.logical_or.reduce([np.asarray(column.values.is_valid()) for column in columns]).sum())
