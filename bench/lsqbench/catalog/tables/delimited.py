"""Reads delimited text as people save it. Its first lines settle the dialect and the layout for the whole file."""

import mmap
import re
from itertools import islice
from pathlib import Path

import numpy as np

from ...errors import UsageError
from .. import limits
from ..reading import Reading
from . import cells, layout
from .cells import Bytes
from .dialect import DELIMITERS, Dialect, settle
from .layout import Layout, Row
from .sheet import Sheet
from .spelling import decimal_mark, is_number

# The first lines are so many with a digit past their first cell, besides comments, in at most so many bytes.
HAS_VALUE = r"^[^,;|\t ]*[,;|\t ]\D*\d"
START_LINES, START_BYTES = 200, 2**21
# A spreadsheet's error value at the start of a row is no comment.
COMMENT = r"(?m)^[ \t]*#(?!N/A|[A-Z/0]+[!?])(.*)"


def read(path: Path, reading: Reading) -> Sheet:
    data = _as_utf8(path)
    lines = _first_lines(data)
    limits.check_columns(min(max(line.count(mark) + 1 for mark in DELIMITERS) for line in lines[-2:]))
    # Where every line of data starts with #, that is part of a cell.
    has_comments = any(re.search(r"\d", line) and not re.match(COMMENT, line) for line in lines[1:])
    start = re.sub(COMMENT, "", "\n".join(lines)) if has_comments else "\n".join(lines)
    dialect = settle(start.split("\n"))
    rows = dialect.rows(start)
    if dialect.delimiter == " " and _is_printed_frame(lines, rows):
        rows[0].insert(0, "")
    found = layout.find(rows, reading, is_aligned=dialect.delimiter == " ")
    if found.first == len(rows):
        raise UsageError("it has a header but no rows.")
    names, notes = (
        found.names if any(found.names) else _commented_header(lines, dialect, found, reading),
        list(found.notes),
    )
    suspect_marks = ",." if dialect.delimiter == ";" else ","
    mark = decimal_mark((cell for row in rows[found.first :] for cell in row[:100]), suspect_marks)

    # Both steps keep the rows' numbers. Neither copies a file that does not need it.
    if has_comments and data.find(b"#", len("\n".join(lines[: found.first]).encode())) >= 0:
        data, count = re.subn(COMMENT.encode(), b"", data)
        if count := count - sum(bool(re.match(COMMENT, line)) for line in lines[: found.first]):
            notes.append(f"Left out: {count:,} of its rows, as comments that start with #.")
    if dialect.delimiter == " " or dialect.tidied(data[:START_BYTES]) != data[:START_BYTES]:
        data = dialect.tidied(data[:])

    table, ragged = cells.split(data, dialect, found, mark or ".")
    # A footer follows an empty row, and is either in the table or ragged.
    if cells.may_have_gap(table if ragged else table[:-1]) and (end := _footer(data, dialect, found)):
        notes.append(layout.FOOTER.format(cells.row_at(data, end)))
        table, ragged = cells.split(data[:end], dialect, found, mark or ".")
    cells.refuse_swallowed_rows(table, dialect, found.first + 1)
    if ragged:
        cells.refuse_ragged(data, ragged[0])
    return Sheet(names, table.columns, found.first + 1, mark, tuple(notes))


def _as_utf8(path: Path) -> Bytes:
    with path.open("rb") as file:
        data: Bytes = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    if np.frombuffer(data, np.uint8).max() >= 128:  # ASCII needs no converting, and a gigabyte of it no copy
        from bs4 import UnicodeDammit

        data = (UnicodeDammit(data[:], user_encodings=["utf-8", "windows-1252"]).unicode_markup or "\0").encode()
    if b"\0" in data[:START_BYTES]:
        raise UsageError("it is not text in UTF-8, UTF-16 or Windows-1252. Save it as CSV, Excel or Parquet.")
    return data if b"\n" in data[:START_BYTES] else data[:].replace(b"\r", b"\n")  # as old Macs end their lines


def _first_lines(data: Bytes) -> list[str]:
    start = data[: data.find(b"\n", START_BYTES) + 1 or len(data)]
    lines = start.decode().replace("\r\n", "\n").removesuffix("\n").split("\n")
    counted = (n for n, line in enumerate(lines) if re.search(HAS_VALUE, line) and not re.match(COMMENT, line))
    return lines[: next(islice(counted, START_LINES, None), None)]


def _is_printed_frame(lines: list[str], rows: list[Row]) -> bool:
    """pandas and R print only blanks above the row labels."""
    if len(rows) < 2 or len(rows[0]) < len(rows[1]) - 1 or not (label := re.match(r" *\S+ ", lines[1])):
        return False
    return lines[0].startswith(" " * label.end()) and lines[0].strip()[:1].isalpha()


def _commented_header(lines: list[str], dialect: Dialect, found: Layout, reading: Reading) -> Row:
    """The names in the comments just above the data, as NumPy saves them; or else no names."""
    comments = filter(None, (re.match(COMMENT, line) for line in reversed(lines[: found.first][-2:])))
    rows = (dialect.rows(comment[1].strip())[0] for comment in comments)
    header = [row for row in rows if len(row) == found.body.width and not any(map(is_number, row))]
    return layout.with_asked_names(header, reading) if header else found.names


def _footer(data: Bytes, dialect: Dialect, found: Layout) -> int | None:
    """Where it starts, if there is one."""
    gap_and_line = rb"\n(?:[%b \t\r]*\n)+(?=([^\n]+))" % re.escape(dialect.delimiter.encode())
    quoted_cell = rb'"(?<![^%b\n]")[^"]*(?:""[^"]*)*"|' % re.escape(dialect.delimiter.encode())  # may hold empty lines
    passed_over = quoted_cell.replace(b'"', dialect.quote.encode()) if dialect.quote else b""
    for gap in (match for match in re.finditer(passed_over + gap_and_line, data) if match[1]):
        row = dialect.rows(gap[1].decode().rstrip())[0]
        if found.body.ends_before(row) and cells.row_at(data, gap.end()) > found.first + 1:
            return gap.end()
    return None
