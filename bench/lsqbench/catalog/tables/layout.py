"""Finds where a table starts and ends among the rows of a file or a worksheet, and which row names its columns."""

import itertools
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ...errors import UsageError
from ..reading import Reading
from .sheet import check_width
from .spelling import MISSING, SUMMARY, is_number

Row = list[str]
YEARS = frozenset(map(str, range(1900, 2100)))
RULE = re.compile(r"[-=_+]{9,}")
# Fewer rows of numbers, with another table below them, are facts about that one.
FEWEST_ROWS = 3
# Rows are told apart by this many of their cells.
TELLING_CELLS = 60
LONGEST_UNIT = 6
FOOTER = "Left out: all from row {} on, which follows an empty row and is no part of the first table."


class Body(NamedTuple):
    """What the rows of data have in common."""

    width: int
    filled: range  # the columns from the first to the last that holds anything
    reach: int  # how far to the right most rows are filled
    numeric: frozenset[int]  # the columns that hold numbers
    has_fractions: bool
    missing: frozenset[str]

    def holds(self, row: Row) -> bool:
        if not (cells := self.numeric_cells(row)):  # data if it has other cells, and a line of text if it has one
            return len(row) > max(self.numeric, default=0) and sum(map(bool, row)) > 1
        return 2 * sum(map(is_number, cells)) >= len(cells) and len(row) > 1

    def has_no_values(self, row: Row) -> bool:
        """An empty row, or a label alone, as before a series starts."""
        return not any(row) or (len(row) == self.width and _reach(row) <= self.filled.start + 1)

    def could_be_named_by(self, row: Row) -> bool:
        """A title reaches no further than the first column."""
        return self.filled.start + 1 < _reach(row) <= self.width and len(row) + (not all(row)) >= self.filled.stop

    def ends_before(self, row: Row) -> bool:
        """Whether a row that follows an empty one starts a footer or another table."""
        if self.missing.issuperset(row):
            return False
        label = next(filter(None, row))
        has_label = not is_number(label) and row.index(label) in self.numeric and label not in self.missing
        is_odd = (
            has_label
            or len(row) < self.width
            or SUMMARY.fullmatch(label)
            or (self.has_fractions and _is_numbered(row, []))
        )
        return bool(is_odd) or not self.holds(row)

    def numeric_cells(self, row: Row) -> Row:
        """Those that are not missing."""
        return [cell for j, cell in enumerate(row[:TELLING_CELLS]) if j in self.numeric and cell not in self.missing]


class Layout(NamedTuple):
    body: Body
    first: int  # the index of the first row of data
    names: Row  # all empty where there is no header
    notes: tuple[str, ...] = ()


def find(rows: Sequence[Row], reading: Reading, is_aligned: bool = False) -> Layout:
    """Where cells are aligned with spaces, a line of prose has as many cells as words."""
    rows = _first_table([[] if RULE.fullmatch("".join(row)) else row for row in rows])
    body = _body(rows, reading)
    first = _first_row(rows, body)
    above = itertools.dropwhile(body.has_no_values, reversed(rows[:first]))  # the nearest first
    if header := list(itertools.takewhile(body.could_be_named_by, above)):
        notes = (f"Its header has {len(header)} rows; the names are those of one.",) if len(header) > 1 else ()
        return Layout(body, first, (_names(header, reading) + [""] * body.width)[: body.width], notes)
    # A header with numbers among its names passes for the first row of data.
    is_numbered = _is_numbered(rows[first], rows[first + 1] if first + 1 < len(rows) else [])
    if is_numbered and not body.has_fractions:
        raise UsageError(
            f"row {first + 1} may be names or data, as its numbers are years or run on. Name the columns in words."
        )
    if is_numbered or not all(map(is_number, body.numeric_cells(rows[first]))):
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


def _first_table(rows: list[Row]) -> list[Row]:
    """Words after an empty row start a section. Those above the first that is a table of numbers become empty rows."""
    starts = [i for i in range(1, len(rows)) if not any(rows[i - 1]) and any(rows[i]) and not _numbers(rows[i])]
    ends = [i for before, i in itertools.pairwise([0, *starts]) if any(map(_numbers, rows[before:i]))]
    for start, end in itertools.pairwise([0, *ends, len(rows)]):
        widths = [
            len(row) for row in rows[start:end] if _numbers(row) >= max(2, sum(map(bool, row[:TELLING_CELLS])) / 2)
        ]
        if widths and widths.count(_commonest(widths)) >= FEWEST_ROWS:
            return [[] for _ in range(start)] + rows[start:end]
    return rows


def _body(rows: Sequence[Row], reading: Reading) -> Body:
    check_width(max(map(len, rows), default=0), 0, reading)
    with_numbers = [row for row in rows if len(row) > 1 and _numbers(row)]
    if not with_numbers:
        has_rows = sum(map(any, rows)) > 1
        raise UsageError("it needs two columns, and numbers in one." if has_rows else "it has a header but no rows.")
    width = _commonest(map(len, with_numbers))
    data = [row for row in with_numbers if len(row) == width]
    check_width(width, sum(map(is_number, data[-1])), reading)
    missing = MISSING.union(code.strip() for code in reading.na if not is_number(code))
    columns = [[row[j] for row in data if row[j] not in missing] for j in range(min(width, TELLING_CELLS))]
    numeric = frozenset(j for j, cells in enumerate(columns) if 2 * sum(map(is_number, cells)) > len(cells))
    has_fractions = any(is_number(cell) and not cell.lstrip("-").isdigit() for cells in columns for cell in cells)
    filled = range(next(j for j in range(width) if any(row[j] for row in data)), max(map(_reach, data)))
    return Body(width, filled, _commonest(map(_reach, data)), numeric, has_fractions, missing)


def _first_row(rows: Sequence[Row], body: Body) -> int:
    """The start of the first run of data that stands under a whole header, or is itself whole and more than a line."""
    filled = [i for i, row in enumerate(rows) if not body.missing.issuperset(row)]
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
    is_short = all(len(cell) <= LONGEST_UNIT or cell[0] in "([" for cell in header[0])
    if is_short and len(header) > 1 and _reach(header[1]) >= _reach(header[0]) and not any(map(is_number, header[1])):
        header = [header[1], *header]
    return with_asked_names(header, reading)


def with_asked_names(header: list[Row], reading: Reading) -> Row:
    asked = {name.casefold() for name in (*reading.targets, *reading.predictors)}
    return next((row for row in header if asked <= {cell.casefold() for cell in row}), header[0])


def _is_numbered(row: Row, below: Row) -> bool:
    """Whether a row counts 0, 1, 2, ... as pandas names columns, or has only years where the row below has none."""
    numbers = [cell for cell in row if is_number(cell)]
    is_count = len(row) > 2 and numbers == [str(n) for n in range(len(numbers))]
    return len(set(numbers)) > 1 and (is_count or (YEARS.issuperset(numbers) and YEARS.isdisjoint(below)))


def _numbers(row: Row) -> int:
    return sum(map(is_number, row[:TELLING_CELLS]))


def _reach(row: Row) -> int:
    return next((len(row) - n for n, cell in enumerate(reversed(row)) if cell), 0)


def _commonest(counts: Iterable[int]) -> int:
    return Counter(counts).most_common(1)[0][0]
