"""Finds where a table starts and ends among the rows of a file or a worksheet, and which row names its columns."""

import itertools
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ...errors import UsageError
from ..reading import Reading
from .sheet import check_width
from .spelling import MISSING, is_number

Row = list[str]
YEARS = range(1900, 2100)
# Rows are told apart by this many of their cells.
TELLING_CELLS = 60
LONGEST_UNIT = 6
FOOTER = "Left out: all from row {} on, which follows an empty row and is no part of the first table."


class Body(NamedTuple):
    """What the rows of data have in common."""

    width: int
    reach: int  # how far to the right most of them are filled
    numeric: frozenset[int]  # the columns that hold numbers
    has_fractions: bool

    def holds(self, row: Row) -> bool:
        cells = [cell for cell in self.numeric_cells(row) if cell not in MISSING]
        if not cells:  # data if it has other cells, and a line of text if it has one
            return len(row) > max(self.numeric, default=0) and sum(map(bool, row)) > 1
        return 2 * sum(map(is_number, cells)) >= len(cells) and len(row) > 1

    def could_be_named_by(self, row: Row) -> bool:
        return _reach(row) <= self.width <= len(row) + (not all(row)) and _reach(row) > 1 and not _is_title(row, self)

    def ends_before(self, row: Row) -> bool:
        """Whether a row that follows an empty one starts a footer or another table."""
        return not self.holds(row) and not MISSING.issuperset(row)

    def numeric_cells(self, row: Row) -> Row:
        return [cell for j, cell in enumerate(row[:TELLING_CELLS]) if j in self.numeric]


class Layout(NamedTuple):
    body: Body
    first: int  # the index of the first row of data
    names: Row  # all empty where there is no header
    notes: tuple[str, ...] = ()


def find(rows: Sequence[Row], reading: Reading, is_aligned: bool = False) -> Layout:
    """Where cells are aligned with spaces, a line of prose has as many cells as words."""
    body = _body(rows, reading)
    first = _first_row(rows, body)
    above = list(itertools.dropwhile(lambda row: not any(row), reversed(rows[:first])))  # the nearest first
    if header := list(itertools.takewhile(body.could_be_named_by, above)):
        notes = (f"Its header has {len(header)} rows; the names are those of one.",) if len(header) > 1 else ()
        return Layout(body, first, (_names(header, reading) + [""] * body.width)[: body.width], notes)
    # A header with numbers among its names passes for the first row of data.
    if _is_numbered(rows[first]) and not body.has_fractions:
        raise UsageError(f"row {first + 1} may be names or data, as its numbers run on. Name the columns in words.")
    if _is_numbered(rows[first]) or any(c not in MISSING and not is_number(c) for c in body.numeric_cells(rows[first])):
        return Layout(body, first + 1, rows[first])
    if first and len(words := rows[first - 1]) > 1 and all(words[1:]) and not any(map(is_number, words)):
        if len(words) == body.width - 1:  # R writes no name over the row labels
            return Layout(body, first, ["", *words])
        if not words[0] if is_aligned else words[0]:
            raise UsageError(
                f"the header has {len(words)} names, but the rows have {body.width} cells. "
                "Put quotes around any name or number that holds the delimiter."
            )
    return Layout(body, first, [""] * body.width)


def _body(rows: Sequence[Row], reading: Reading) -> Body:
    check_width(max(map(len, rows), default=0), 0, reading)
    with_numbers = [row for row in rows if len(row) > 1 and any(map(is_number, row[:TELLING_CELLS]))]
    if not with_numbers:
        filled = sum(map(any, rows))
        raise UsageError("it has a header but no rows." if filled < 2 else "it needs two columns, and numbers in one.")
    width = _commonest(map(len, with_numbers))
    data = [row for row in with_numbers if len(row) == width]
    check_width(width, sum(map(is_number, data[-1])), reading)
    columns = [[row[j] for row in data if row[j] not in MISSING] for j in range(min(width, TELLING_CELLS))]
    numeric = frozenset(j for j, cells in enumerate(columns) if 2 * sum(map(is_number, cells)) > len(cells))
    has_fractions = any(is_number(cell) and not cell.lstrip("-").isdigit() for cells in columns for cell in cells)
    return Body(width, _commonest(map(_reach, data)), numeric, has_fractions)


def _first_row(rows: Sequence[Row], body: Body) -> int:
    """The start of the first run of data that stands under a whole header, or is itself whole and more than a line."""
    filled = [i for i, row in enumerate(rows) if not MISSING.issuperset(row)]
    runs = [(is_data, list(run)) for is_data, run in itertools.groupby(filled, lambda i: body.holds(rows[i]))]
    starts, is_under_header = [], False
    for is_data, run in runs:
        if is_data and (whole := [i for i in run if len(rows[i]) == body.width]):
            if is_under_header:
                return run[0]
            if len(whole) > 1 and max(_reach(rows[i]) for i in whole) >= body.reach:
                return whole[0]
            starts.append(whole[0])
        is_under_header = len(rows[run[-1]]) >= body.width and _reach(rows[run[-1]]) >= body.reach
    return starts[0] if starts else next(i for i in filled if len(rows[i]) == body.width)


def _names(header: list[Row], reading: Reading) -> Row:
    """Of the header's rows, the one with the names that the user gave; or else the nearest that is not of units."""
    asked = {name.casefold() for name in (*reading.targets, *reading.predictors)}
    is_short = all(len(cell) <= LONGEST_UNIT or cell[0] in "([" for cell in header[0])
    if is_short and len(header) > 1 and _reach(header[1]) >= _reach(header[0]) and not any(map(is_number, header[1])):
        header = [header[1], *header]
    return next((row for row in header if asked <= {cell.casefold() for cell in row}), header[0])


def _is_title(row: Row, body: Body) -> bool:
    return sum(map(bool, row)) == 1 and body.width > 2


def _is_numbered(row: Row) -> bool:
    """Whether a row counts 0, 1, 2, ... as pandas names columns, or counts years."""
    numbers = [cell for cell in row if is_number(cell)]
    start = int(numbers[0]) if numbers and numbers[0].isdecimal() else -1
    is_run = len(numbers) > 1 and numbers == [str(start + i) for i in range(len(numbers))]
    return is_run and ((start == 0 and len(row) > 2) or start in YEARS)


def _reach(row: Row) -> int:
    return next((len(row) - n for n, cell in enumerate(reversed(row)) if cell), 0)


def _commonest(counts: Iterable[int]) -> int:
    return Counter(counts).most_common(1)[0][0]
