"""Finds where a table starts and ends among the rows of a file or a worksheet, and which row names its columns."""

import itertools
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from ...errors import UsageError
from ..reading import Reading
from .sheet import check_width
from .spelling import MISSING, is_number

Row = list[str]
YEARS = range(1900, 2100)
# Rows are told apart by this many of their cells.
TELLING_CELLS = 60
LONGEST_UNIT = 6


@dataclass(frozen=True)
class Layout:
    first: int  # the index of the first row of data
    names: list[str]
    numeric: frozenset[int]  # the columns that hold numbers
    notes: tuple[str, ...] = ()

    def ends_before(self, row: Row) -> bool:
        """Whether a row that follows an empty one starts a footer or another table."""
        return not _is_data(row, self.numeric) and any(cell not in MISSING for cell in row)


def find(rows: Sequence[Row], reading: Reading, comments: Sequence[Row] = (), is_aligned: bool = False) -> Layout:
    """`comments` has the cells of each row that was commented out, and `is_aligned` says that spaces split them."""
    check_width(max(map(len, rows), default=0), 0, reading)
    with_numbers = [row for row in rows if len(row) > 1 and any(map(is_number, row[:TELLING_CELLS]))]
    if not with_numbers:
        filled = sum(map(any, rows))
        raise UsageError("it has a header but no rows." if filled < 2 else "it needs two columns, and numbers in one.")
    width = Counter(map(len, with_numbers)).most_common(1)[0][0]
    body = [row for row in with_numbers if len(row) == width]
    check_width(width, sum(map(is_number, body[-1])), reading)
    columns = list(zip(*(row[:TELLING_CELLS] for row in body), strict=True))
    numeric = frozenset(
        j for j, cells in enumerate(columns) if 2 * sum(map(is_number, cells)) > sum(map(_is_filled, cells))
    )
    first = _first_row(rows, width, numeric, Counter(map(_extent, body)).most_common(1)[0][0])
    above = [row for row in reversed(rows[:first]) if any(row)]
    if _is_numbered(rows[first]) and not (above and _could_name(above[0], width)):
        if not any(is_number(cell) and not cell.lstrip("-").isdigit() for cells in columns for cell in cells):
            raise UsageError(
                f"row {first + 1} may be names or data, as its numbers run on. Give the columns names in words."
            )
        return Layout(first + 1, rows[first], numeric)
    block = (
        list(itertools.takewhile(lambda row: _could_name(row, width), rows[: rows.index(above[0]) + 1][::-1]))
        if above
        else []
    )
    if block:
        return _with_header(first, block, width, numeric, reading)
    if any(_is_filled(cell) and not is_number(cell) for j, cell in enumerate(rows[first]) if j in numeric):
        return Layout(first + 1, rows[first], numeric)
    if above and len(above[0]) > 1 and not any(map(is_number, above[0])):
        if len(above[0]) == width - 1 and all(above[0]):  # R writes no name over the row labels
            return Layout(first, ["", *above[0]], numeric)
        if (not above[0][0] if is_aligned else all(above[0])) and any(rows[first - 1]):
            raise UsageError(
                f"the header has {len(above[0])} names, but the rows have {width} cells. "
                "Put quotes around any name or number that holds the delimiter."
            )
    for comment in comments[max(first - 2, 0) : first][::-1]:
        if len(comment) == width and not any(map(is_number, comment)):
            return Layout(first, comment, numeric)
    return Layout(first, [""] * width, numeric, ("It has no header, so its columns are named 1, 2, ...",))


def left_out(row: int) -> str:
    return f"Left out: all from row {row} on, which follows an empty row and is no part of the first table."


def _first_row(rows: Sequence[Row], width: int, numeric: frozenset[int], reach: int) -> int:
    """The start of the first run of data that, with the row above it, reaches as far right as most rows do."""
    filled = [i for i, row in enumerate(rows) if any(map(_is_filled, row))]
    runs = itertools.groupby(filled, lambda i: _is_data(rows[i], numeric))
    starts, widest_above = [], 0
    for is_data, run in ((is_data, list(run)) for is_data, run in runs):
        own = [i for i in run if len(rows[i]) == width]
        if is_data and own:
            # A lone line with numbers above a row of names is a title.
            is_title = len(own) == 1 and not widest_above >= reach and own[0] != filled[-1]
            if not is_title and max(widest_above, *(_extent(rows[i]) for i in own)) >= reach:
                return run[0] if widest_above >= reach else own[0]
            starts.append(own[0])
        widest_above = _extent(rows[run[-1]]) if len(rows[run[-1]]) >= width else 0
    return starts[0] if starts else next(i for i in filled if len(rows[i]) == width)


def _with_header(first: int, block: list[Row], width: int, numeric: frozenset[int], reading: Reading) -> Layout:
    """`block` has the rows of words above the data, the nearest first. The others may be units, groups or a title."""
    asked = {name.casefold() for name in (*reading.targets, *reading.predictors)}
    has_units = len(block) > 1 and all(len(cell) <= LONGEST_UNIT or cell[0] in "([" for cell in block[0])
    if has_units and _extent(block[1]) >= _extent(block[0]) and not any(map(is_number, block[1])):
        block = [block[1], block[0], *block[2:]]
    names = next((row for row in block if asked and asked <= {cell.casefold() for cell in row}), block[0])
    notes = (f"Its header has {len(block)} rows; the names are those of one.",) if len(block) > 1 else ()
    return Layout(first, (names + [""] * width)[:width], numeric, notes)


def _is_data(row: Row, numeric: frozenset[int]) -> bool:
    cells = [cell for j, cell in enumerate(row[:TELLING_CELLS]) if j in numeric and _is_filled(cell)]
    if not cells:  # its numbers are all missing: a row of data if it has other cells, and a line of text if it has one
        return len(row) > max(numeric, default=0) and sum(map(bool, row)) > 1
    return 2 * sum(map(is_number, cells)) >= len(cells) and len(row) > 1


def _could_name(row: Row, width: int) -> bool:
    return _extent(row) <= width <= len(row) + (0 if all(row) else 1) and (
        sum(map(bool, row)) > 1 or width == 2 == _extent(row)
    )


def _is_filled(cell: str) -> bool:
    return cell not in MISSING


def _extent(row: Row) -> int:
    return next((len(row) - n for n, cell in enumerate(reversed(row)) if cell), 0)


def _is_numbered(row: Row) -> bool:
    """Whether a row counts 0, 1, 2, ... as pandas names columns, or counts years."""
    numbers = [cell for cell in row if is_number(cell)]
    start = int(numbers[0]) if numbers and numbers[0].isdecimal() else -1
    is_run = len(numbers) > 1 and numbers == [str(start + i) for i in range(len(numbers))]
    return is_run and ((start == 0 and len(row) > 2) or start in YEARS)
