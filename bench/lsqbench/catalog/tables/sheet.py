"""A table as its format gives it, before anything is decided about its columns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

import pyarrow as pa

from ... import problem
from .. import limits
from ..reading import Reading

Cells: TypeAlias = pa.Array | pa.ChunkedArray
# A few numeric columns may turn out to be identifiers, or the weights.
SPARE_COLUMNS = 10


@dataclass(frozen=True)
class Sheet:
    names: Sequence[str]
    columns: Sequence[Cells]
    first_row: int = 1  # the number that the user's editor shows beside the first row of data
    decimal_mark: str | None = None
    notes: tuple[str, ...] = ()
    typed: Mapping[int, Cells] = field(default_factory=dict)  # the cells of a text column that were stored as numbers


def check_width(columns: int, numeric: int, reading: Reading) -> None:
    """Refuses a table that is too wide before it is read."""
    limits.check_columns(columns)
    features = numeric - max(len(reading.targets), 1) - len(reading.exclude) - len(reading.categorical)
    if not reading.predictors and not reading.categorical and features > problem.MAX_FEATURES + SPARE_COLUMNS:
        problem.check_size(features)
