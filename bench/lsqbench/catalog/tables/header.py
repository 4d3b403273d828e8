"""Finds where a table starts, and whether it has a header."""

import itertools
from collections import Counter

from ...errors import UsageError
from .spelling import MISSING, is_number

YEARS = range(1900, 2100)


def extent(row: list[str]) -> int:
    return max((number + 1 for number, cell in enumerate(row) if cell), default=0)


def mismatch(names: int, cells: int) -> UsageError:
    return UsageError(
        f"the header has {names} names, but the rows have {cells} cells. "
        "Put quotes around any name or number that holds the delimiter."
    )


def table_start(rows: list[list[str]], delimiter: str) -> tuple[int, list[str] | None]:
    """The index of the first row of data, and the header if there is one.

    The table starts at the first row that reaches as far right as most rows do; anything above is a title.
    That row is the header if it has words above numbers.
    """
    wide = [i for i, row in enumerate(rows) if sum(map(bool, row)) > 1]
    if not wide:
        raise UsageError("it needs at least two columns: a predictor and a target.")
    extents = Counter(extent(rows[i]) for i in wide)
    usual = max(extents, key=lambda reach: (extents[reach], reach))
    top, *later = (i for i in wide if extent(rows[i]) >= usual)
    # A title may be as wide as the table. Then a row of words follows it, set off by a gap or by its width.
    if later and _is_words(rows[later[0]]) and (later[0] > top + 1 or len(rows[later[0]]) != len(rows[top])):
        top = later[0]
    row, columns = rows[top], list(itertools.zip_longest(*rows[top + 1 :], fillvalue=""))
    numeric = [2 * sum(map(is_number, cells)) > sum(cell not in MISSING for cell in cells) for cells in columns]
    if _is_words(row) or any(itertools.compress((c not in MISSING and not is_number(c) for c in row), numeric)):
        return top + 1, [row[0].removeprefix("# "), *row[1:]]
    if _is_numbered(row):
        if any(is_number(cell) and not cell.lstrip("-").isdigit() for cells in columns for cell in cells):
            return top + 1, row
        raise UsageError(f"row {top + 1} may be names or data, as its numbers run on. Give the columns names in words.")
    above = rows[top - 1] if top else []
    if len(above) > 1 and all(above) and _is_words(above):
        if len(above) == len(row) - 1:  # R writes no name over the row labels
            return top, ["", *above]
        if delimiter != " ":
            raise mismatch(len(above), len(row))
    return top, None


def _is_words(row: list[str]) -> bool:
    return not any(map(is_number, row)) and any(cell not in MISSING for cell in row)


def _is_numbered(row: list[str]) -> bool:
    """Whether a row counts 0, 1, 2, ... as pandas names columns, or counts years."""
    numbers = [cell for cell in row if is_number(cell)]
    start = int(numbers[0]) if numbers and numbers[0].isdecimal() else -1
    is_run = len(numbers) > 1 and numbers == [str(start + i) for i in range(len(numbers))]
    return is_run and ((start == 0 and len(row) > 2) or start in YEARS)
