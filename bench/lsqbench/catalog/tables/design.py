"""Builds a problem from a table's columns, and says what was used and what was not."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import reduce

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
from .roles import Roles, assign, says_no_codes
from .sheet import Cells, Sheet


def build(sheet: Sheet, reading: Reading) -> Problem:
    roles = assign(sheet, reading)
    suspects.refuse_totals(roles, sheet.first_row)
    used = [*roles.targets, *roles.predictors]
    sparsest = max(used, key=lambda column: column.values.null_count)
    if not pc.any(is_complete := reduce(pc.and_, (column.values.is_valid() for column in used))).as_py():
        raise UsageError(f'no row is complete; "{sparsest.name}" lacks the most. Leave it out with --exclude.')

    def fetch(column: Column) -> np.ndarray:
        """Codes are looked for here, while the column is in the cache."""
        cells = column.values.filter(is_complete) if sparsest.values.null_count else column.values
        values: np.ndarray = cells.to_numpy()
        if column.kind == NUMBERS and not says_no_codes(reading):
            suspects.refuse_codes(column, values)
        return values

    problem, described = matrix(roles.predictors, roles.targets, fetch, reading.intercept)
    if repeated := [name for name, count in Counter(problem.predictors).items() if count > 1]:
        raise UsageError(f'two columns are called "{repeated[0]}". Rename one.')
    unnamed = () if any(sheet.names) else ("It has no header, so its columns are named 1, 2, ...",)
    return replace(
        problem,
        sample_weight=_weights(roles.weights, is_complete, sheet.first_row) if roles.weights else None,
        notes=(*unnamed, *sheet.notes, *_notes(roles, reading, described, problem.rows, sparsest.name)),
    )


def _notes(roles: Roles, reading: Reading, described: list[str], rows: int, sparsest: str) -> Iterator[str]:
    # Rows that are wholly empty are not data, so they do not count as dropped.
    dropped = pc.sum(reduce(pc.or_, (column.values.is_valid() for column in roles.filled))).as_py() - rows
    cause = f" for missing values, most often in {sparsest}" if dropped else ""
    yield f"Rows: {rows:,} used, {dropped:,} dropped{cause}."
    choice = "" if reading.targets else " (the last column; choose with --target)"
    yield f"Target: {listed(column.name for column in roles.targets)}{choice}."
    yield f"Predictors: {listed(filter(None, described))}."
    if roles.weights:
        yield f"Weights: {roles.weights.name}."
    constant = [(c.name, "only one level") for c, words in zip(roles.predictors, described, strict=True) if not words]
    if left_out := [*roles.left_out, *constant]:
        yield f"Left out: {listed(f'{name} ({reason})' for name, reason in left_out)}."


def _weights(column: Column, is_complete: Cells, first_row: int) -> np.ndarray:
    """A row without a weight is an error, as it may have been meant to count in full or not at all."""
    values = column.values.cast(pa.float64(), safe=False)
    is_bad = pc.and_(pc.less(values, 0).fill_null(True), is_complete)
    if (row := pc.index(is_bad, True).as_py()) >= 0:
        cause = "negative" if values[row].is_valid else "missing or NaN"
        raise UsageError(
            f'the weight "{column.name}" is {cause} in row {first_row + row}. Weights must be numbers, 0 or more.'
        )
    weights = values.filter(is_complete).to_numpy()
    return arrays.read_weights(weights, len(weights))
