"""Splits the body of a text file into typed columns with Arrow, and names the row where that goes wrong."""

import mmap
import re
from contextlib import suppress
from functools import reduce

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from ...errors import UsageError
from .dialect import Dialect
from .layout import Layout
from .spelling import MISSING

# Arrow reads in blocks, each of which must hold a whole row.
BLOCK_BYTES, BYTES_A_CELL = 2**20, 1000
Bytes = bytes | mmap.mmap


def split(data: Bytes, dialect: Dialect, layout: Layout, decimal_mark: str) -> tuple[pa.Table, list[csv.InvalidRow]]:
    """The table, and the first row that was skipped for its number of cells, if any was."""
    ragged: list[csv.InvalidRow] = []
    names = [str(j) for j in range(len(layout.names))]
    # Allowing for line breaks in cells slows Arrow down, and matters only where a cell may span two blocks.
    may_span = bool(dialect.quote) and data.find(dialect.quote.encode(), BLOCK_BYTES // 2) >= 0

    def on_ragged(row: csv.InvalidRow) -> str:
        if not ragged and row.text.strip(f"{dialect.delimiter} \t\x1a"):
            ragged.append(row)
        return "skip"

    def read(part: Bytes, types: pa.Schema | None = None) -> pa.Table:
        ragged.clear()
        block_size = max(BLOCK_BYTES, BYTES_A_CELL * len(names))
        return csv.read_csv(
            pa.BufferReader(part),
            csv.ReadOptions(skip_rows=layout.first, column_names=names, block_size=block_size),
            csv.ParseOptions(
                delimiter=dialect.delimiter,
                quote_char=dialect.quote or False,
                newlines_in_values=may_span,
                ignore_empty_lines=False,
                invalid_row_handler=on_ragged,
            ),
            csv.ConvertOptions(
                column_types=types,
                null_values=list(MISSING),
                strings_can_be_null=True,
                decimal_point=decimal_mark,
                true_values=[],
                false_values=[],
            ),
        )

    # While it guesses at types, Arrow keeps a parsed copy of the whole file. Those of the first block mostly hold.
    if (end := data.find(b"\n", BLOCK_BYTES)) >= 0:
        with suppress(pa.ArrowInvalid):
            return read(data, read(data[: end + 1]).schema), ragged
    return read(data), ragged


def may_have_gap(table: pa.Table) -> bool:
    """Whether a row may be empty. Columns of text have no say, as they may hold blanks there."""
    missing = [column.is_null() for column in table.columns if column.type != pa.string()]
    return not missing or bool(pc.any(reduce(pc.and_, missing)).as_py())


def refuse_swallowed_rows(table: pa.Table, dialect: Dialect, first_row: int) -> None:
    """A cell may hold line breaks, but not whole rows with numbers in them."""
    mark, row_end = re.escape(dialect.delimiter), r"\S*(\n|$)" if dialect.delimiter == " " else ""
    whole_row = rf"\n([^\n{mark}]*{mark}){{{min(table.num_columns - 1, 100)}}}{row_end}"
    for column in table.columns:
        if column.type == pa.string() and pc.any(pc.match_substring(column, "\n")).as_py():
            has_numbers = pc.match_substring_regex(column, rf"{mark}\d|\d{mark}")
            if (row := pc.index(pc.and_(pc.match_substring_regex(column, whole_row), has_numbers), True).as_py()) >= 0:
                raise UsageError(
                    f"a quote in row {first_row + row} is not closed, and swallows the next rows. Remove it."
                )


def refuse_ragged(data: Bytes, row: csv.InvalidRow) -> None:
    text = row.text.partition("\n")[0].rstrip("\r")
    found = re.search(rb"(?m)^" + re.escape(text.encode()) + rb"\r?$", data)  # Arrow's threads keep no count
    number = row_at(data, found.start() if found else 0)
    step = "Look for a quote that is never closed." if "\n" in row.text.rstrip() else "Fix or delete that row."
    raise UsageError(f'row {number} ("{text[:40]}") has {row.actual_columns} cells, not {row.expected_columns}. {step}')


def row_at(data: Bytes, position: int) -> int:
    """The number that an editor shows."""
    return 1 + data[:position].count(b"\n")
