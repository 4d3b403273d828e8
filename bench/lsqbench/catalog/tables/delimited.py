"""Reads delimited text as people save it."""

import mmap
import re
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from ...errors import UsageError
from .. import limits
from ..reading import Reading
from . import layout
from .dialect import DELIMITERS, Dialect, settle
from .layout import Layout
from .sheet import Sheet
from .spelling import MISSING, decimal_mark

# The dialect and the layout are read from this much of the file: so many lines besides comments.
START_LINES, START_BYTES = 200, 2**21
BLOCK_BYTES = 2**20
# A spreadsheet's error value at the start of a row is no comment.
COMMENT = r"[ \t]*#(?!N/A|[A-Z/0]+[!?])"

Bytes = bytes | mmap.mmap


def read(path: Path, reading: Reading) -> Sheet:
    with path.open("rb") as file:
        data = _as_utf8(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
    if b"\0" in data[:START_BYTES]:
        raise UsageError("it is not text in UTF-8, UTF-16 or Windows-1252. Save it as CSV, Excel or Parquet.")
    if b"\n" not in data[:START_BYTES]:  # as old Macs end their lines
        data = bytes(data).replace(b"\r", b"\n")
    lines = _start(data)
    limits.check_columns(min(max(line.count(mark) + 1 for mark in DELIMITERS) for line in lines[-2:]))
    # Where every line of data starts with #, that is part of a cell.
    has_comments = any(re.search(r"\d", line) and not re.match(COMMENT, line) for line in lines[1:])
    marks = [has_comments and re.match(COMMENT, line) for line in lines]
    dialect = settle([line for line, mark in zip(lines, marks, strict=True) if not mark])
    rows = _rows(dialect, ["" if mark else line for line, mark in zip(lines, marks, strict=True)])
    comments = [
        _rows(dialect, [line[mark.end() :].strip()])[0] if mark else [] for line, mark in zip(lines, marks, strict=True)
    ]
    if dialect.delimiter == " ":
        _name_row_labels(lines, rows)
    found = layout.find(rows, reading, comments, is_aligned=dialect.delimiter == " ")
    notes, body = (
        list(found.notes),
        sum(map(len, data[:START_BYTES].split(b"\n", found.first)[: found.first])) + found.first,
    )
    if has_comments and data.find(b"#", body) >= 0:
        data, count = _without_comments(data, body)
        notes += [f"Left out: {count:,} of its rows, as comments that start with #."] if count else []
    if dialect.needs_tidying(data[:START_BYTES]):
        data, body = dialect.tidied(data[body:]), 0
    mark = decimal_mark(
        (cell for row in rows[found.first :] for cell in row[:100]), ",." if dialect.delimiter == ";" else ","
    )
    table, ragged = _cells(memoryview(data)[body:], dialect, mark, len(found.names))
    # Only a table with an empty row, which leaves a gap in every column, can have a footer.
    if all(column.null_count for column in table.columns) and (end := _end(data, body, dialect, found)):
        notes.append(layout.left_out(found.first + 1 + data[body:end].count(b"\n")))
        table, ragged = _cells(memoryview(data)[body:end], dialect, mark, len(found.names))
    _refuse_swallowed_rows(table, dialect, found.first + 1)
    if ragged:
        raise _ragged_row(data[body:], ragged[0], found.first + 1)
    return Sheet(found.names, table.columns, found.first + 1, mark, tuple(notes))


def _as_utf8(data: mmap.mmap) -> Bytes:
    if np.frombuffer(data, np.uint8).max() < 128:  # ASCII needs no converting, and a gigabyte of it no copy
        return data
    from bs4 import UnicodeDammit

    return (UnicodeDammit(data[:], user_encodings=["utf-8", "windows-1252"]).unicode_markup or "\0").encode()


def _start(data: Bytes) -> list[str]:
    """The first whole lines."""
    start = data[:START_BYTES] if len(data) <= START_BYTES else data[: data.find(b"\n", START_BYTES) + 1 or len(data)]
    lines = start.decode().removesuffix("\n").replace("\r\n", "\n").split("\n")
    counted = [n for n, line in enumerate(lines) if line.strip() and not re.match(COMMENT, line)]
    return lines[: counted[START_LINES]] if len(counted) > START_LINES else lines


def _rows(dialect: Dialect, lines: list[str]) -> list[list[str]]:
    return dialect.rows(dialect.tidied("\n".join(lines).encode()).decode().split("\n")) or [[]]


def _name_row_labels(lines: list[str], rows: list[list[str]]) -> None:
    """A printed frame has only blanks above its row labels."""
    label = re.match(r" *\S+", lines[1]) if len(lines) > 1 else None
    if (
        label
        and lines[0].startswith(" " * (label.end() + 1))
        and lines[0].strip()[:1].isalpha()
        and len(rows[0]) >= len(rows[1]) - 1
    ):
        rows[0].insert(0, "")


def _without_comments(data: Bytes, body: int) -> tuple[bytes, int]:
    """Each becomes an empty line, so that rows keep their numbers."""
    rest, count = re.subn(rf"(?m)^{COMMENT}[^\n]*".encode(), b"", data[body:])
    return data[:body] + rest, count


def _end(data: Bytes, body: int, dialect: Dialect, found: Layout) -> int | None:
    gaps = re.compile(rb"\n(?:[%b \t\r]*\n)+(?=([^\n]+))" % re.escape(dialect.delimiter.encode()))
    return next(
        (
            gap.end()
            for gap in gaps.finditer(data, body)
            if found.ends_before(_rows(dialect, [gap[1].decode().rstrip()])[0])
        ),
        None,
    )


def _cells(data: memoryview, dialect: Dialect, mark: str | None, width: int) -> tuple[pa.Table, list[csv.InvalidRow]]:
    """The table, and the first rows that had to be skipped for their number of cells."""
    ragged: list[csv.InvalidRow] = []

    def on_ragged(row: csv.InvalidRow) -> str:
        if row.text.strip(f"{dialect.delimiter} \t\x1a") and not ragged:
            ragged.append(row)
        return "skip"

    if not data:
        raise UsageError("it has a header but no rows.")
    # Allowing for line breaks in cells slows Arrow down, and matters only where a cell may span two blocks.
    may_span = bool(dialect.quote) and data.obj.find(dialect.quote.encode(), BLOCK_BYTES // 2) >= 0  # type: ignore[attr-defined]
    table = csv.read_csv(
        pa.BufferReader(data),
        csv.ReadOptions(column_names=list(map(str, range(width))), block_size=max(BLOCK_BYTES, 1000 * width)),
        csv.ParseOptions(
            delimiter=dialect.delimiter, quote_char=dialect.quote or False, newlines_in_values=may_span,
            ignore_empty_lines=False, invalid_row_handler=on_ragged,
        ),
        csv.ConvertOptions(
            null_values=list(MISSING), strings_can_be_null=True, decimal_point=mark or ".",
            true_values=[], false_values=[],
        ),
    )  # fmt: skip
    return table, ragged


def _refuse_swallowed_rows(table: pa.Table, dialect: Dialect, first_row: int) -> None:
    """A cell may hold line breaks, but not whole rows."""
    mark = re.escape(dialect.delimiter)
    whole_row = rf"\n([^\n{mark}]*{mark}){{{min(table.num_columns - 1, 100)}}}" + (
        r"\S*(\n|$)" if dialect.delimiter == " " else ""
    )
    for column in (column for column in table.columns if column.type == pa.string() and dialect.quote):
        broken = pc.match_substring(column, "\n")
        if pc.any(broken).as_py():
            swallowed = pc.and_(
                pc.match_substring_regex(column, whole_row), pc.match_substring_regex(column, rf"{mark}\d|\d{mark}")
            )
            if (row := pc.index(swallowed, True).as_py()) >= 0:
                raise UsageError(
                    f"a quote in row {first_row + row} is not closed, and swallows the next rows. Remove it."
                )


def _ragged_row(body: bytes, row: csv.InvalidRow, first_row: int) -> UsageError:
    text = row.text.partition("\n")[0].rstrip("\r")
    found = re.search(rb"(?m)^" + re.escape(text.encode()) + rb"\r?$", body)  # Arrow's threads keep no count
    number = first_row + body.count(b"\n", 0, found.start() if found else 0)
    step = "Look for a quote that is never closed." if "\n" in row.text.rstrip() else "Fix or delete that row."
    return UsageError(
        f'row {number} ("{text[:40]}") has {row.actual_columns} cells, not {row.expected_columns}. {step}'
    )
