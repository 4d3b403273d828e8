"""Refuses cells that would be fitted as observations, and probably are none."""

import math
import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...errors import UsageError
from .columns import CATEGORY, NUMBERS, Column
from .roles import LABEL_COLUMNS, Roles
from .spelling import SUMMARY

# A repeated negative value is far apart when this many standard deviations of the rest lie between it and them.
FAR_APART = 3
# So many of the lowest values may be codes, among a sample of about this size.
MOST_CODES, SAMPLE = 3, 10_000
# A total outgrows each of its terms by more than the last of 1, 2, 4, 8 does. It may have been saved with few digits.
TOTAL_TO_LARGEST, ROUNDING_OF_TOTALS = 2.2, 1e-3
NINES = re.compile(r"-(99+(\.9+)?|9\.9+)")


def refuse_totals(roles: Roles, first_row: int) -> None:
    """A last row of totals would pass for one enormous observation. Its label or its sums give it away."""
    for labels in roles.filled[:LABEL_COLUMNS]:
        if labels.kind == CATEGORY or pa.types.is_large_string(labels.values.type):
            last = labels.values[row := _last_row(labels)].as_py()
            word = labels.levels[last] if labels.levels else last
            if SUMMARY.fullmatch(word) and pc.index(labels.values, last).as_py() == row:
                raise UsageError(f'row {first_row + row} ("{word}") looks like a row of totals. Delete it.')
    row = _last_row(roles.targets[0])
    if _is_sum(roles.targets[0], row) and any(_is_sum(c, row) for c in roles.predictors):
        raise UsageError(
            f"row {first_row + row} holds the totals of the rows above it. Delete it or, if it is data, move it up."
        )


def refuse_codes(column: Column, values: np.ndarray) -> None:
    """A code for a missing value, such as -99.99, cannot be told from a measurement."""
    lowest, counts = np.unique(values[:: 1 + len(values) // SAMPLE], return_counts=True)
    for value in sorted({values.min(), *lowest[:MOST_CODES][counts[:MOST_CODES] > 1]}):
        if value < 0 and (count := int(np.count_nonzero(values == value))) > 1 and value < lowest[-1]:
            _refuse_if_apart(column, value, count, values[values > value].astype(float))


def _last_row(column: Column) -> int:
    return len(column.values) - 1 - int(np.asarray(column.values.is_valid())[::-1].argmax())


def _is_sum(column: Column, row: int) -> bool:
    if column.kind != NUMBERS or not (value := column.values[row].as_py()):
        return False
    above = column.values[:row]
    largest = max(abs(extreme or 0) for extreme in pc.min_max(above).as_py().values())
    if abs(value) <= TOTAL_TO_LARGEST * largest:
        return False
    return math.isclose(value, pc.sum(above.cast(pa.float64(), safe=False)).as_py() or 0, rel_tol=ROUNDING_OF_TOTALS)


def _refuse_if_apart(column: Column, lowest: np.number, count: int, rest: np.ndarray) -> None:
    code = str(lowest).removesuffix(".0")
    has_spread = ((rest > rest.min()) & (rest < rest.max())).any()  # two or three values are a coding, such as -1, 0, 1
    is_apart = has_spread and rest.min() - lowest > FAR_APART * rest.std()
    if is_apart or (rest.min() >= 0 and NINES.fullmatch(code)):
        raise UsageError(
            f'column "{column.name}" holds {code} in {count:,} rows, far from its other values. If that stands for a '
            f"missing value, pass --na={code}; if it is real, pass --na=none."
        )
