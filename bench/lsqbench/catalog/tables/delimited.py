"""Reads delimited text as people save it."""

import csv
import io
import itertools
import mmap
import re
from collections import Counter

import charset_normalizer
import clevercsv
import pyarrow as pa
from pyarrow import csv as arrow

from ...errors import UsageError
from .columns import Sheet
from .header import extent, mismatch, table_start
from .spelling import MISSING, decimal_mark

ENCODINGS = ["utf_16", "utf_8", "cp1252"]  # strictest first: nearly any bytes are valid Windows-1252
DELIMITERS = [",", ";", "\t", "|", " "]
# The layout is read from the start of the file. Finding the delimiter is slow, so it is shown less.
LAYOUT_ROWS, LAYOUT_BYTES = 200, 2**21
DELIMITER_BYTES, DELIMITER_LINES = 2**12, 8
BLOCK_BYTES = 2**20

Bytes = bytes | bytearray | mmap.mmap


def read(data: Bytes) -> Sheet:
    matches = charset_normalizer.from_bytes(_telling_part(data), cp_isolation=ENCODINGS, threshold=1)
    encoding = next((name for name in ENCODINGS for match in matches if name in match.could_be_from_charset), None)
    if encoding is None:
        raise UsageError("it is not text in UTF-8, UTF-16 or Windows-1252. Save it as CSV, Excel or Parquet.")
    if encoding != "utf_8":
        data = str(data, encoding).encode()
    lines = [line for line in _start(data).splitlines() if line.strip()]
    if any("\0" in line for line in lines):
        raise UsageError("it is not a text file. Save it as CSV, Excel or Parquet.")
    count = max(sum(size < DELIMITER_BYTES for size in itertools.accumulate(map(len, lines))), DELIMITER_LINES)
    dialect = clevercsv.Detector().detect("\n".join(lines[:count]), delimiters=DELIMITERS) if lines else None
    if not dialect or not dialect.delimiter:
        raise UsageError("found no columns. Separate at least two with commas, semicolons, tabs, | or spaces.")
    if dialect.delimiter == " ":
        data = _single_spaced(data, lines)
    return parse(data, dialect.delimiter)


def parse(data: Bytes, delimiter: str) -> Sheet:
    reader = csv.reader(io.StringIO(_start(data), newline=""), delimiter=delimiter, skipinitialspace=True)
    try:
        records = [([cell.strip() for cell in row], reader.line_num) for row in itertools.islice(reader, LAYOUT_ROWS)]
    except csv.Error as error:
        raise UsageError(f"line {reader.line_num}: {error}. Look for a quote that is never closed.") from None
    rows = [row for row, _ in records]
    first, header = table_start(rows, delimiter)
    body = [row for row in rows[first:] if any(row)]
    if not body:
        raise UsageError("it has a header but no rows.")
    width = Counter(map(len, body)).most_common(1)[0][0]
    names = [str(number + 1) for number in range(width)] if header is None else (header + [""] * width)[:width]
    if header and extent(header) > width:
        raise mismatch(extent(header), width)
    mark = decimal_mark((cell for row in body for cell in row), ",." if delimiter == ";" else ",")
    skipped = records[first - 1][1] if first else 0
    table = _cells(data, delimiter, mark, skipped, width)
    notes = ("It has no header, so its columns are named 1, 2, ...",) if header is None else ()
    return Sheet(names, table.columns, skipped + 1, mark, notes)


def _telling_part(data: Bytes) -> bytes:
    """The first block that is not plain ASCII, up to the end of a character. Others say nothing of the encoding."""
    start = next((at for at in range(0, len(data), BLOCK_BYTES) if not data[at : at + BLOCK_BYTES].isascii()), 0)
    ends = range(start + BLOCK_BYTES, len(data), 2)
    return bytes(data[start : next((at for at in ends if data[at - 2 : at].isascii()), len(data))])


def _single_spaced(data: Bytes, lines: list[str]) -> bytes:
    data = re.sub(rb"[ \t]+", b" ", re.sub(rb"(?m)^[ \t]+|[ \t]+(?=\r?$)|^# ", b"", data))
    first_cell = re.match(r" *\S+", lines[1]) if len(lines) > 1 else None
    has_row_labels = first_cell and lines[0].startswith(" " * (first_cell.end() + 1)) and data[:1].isalpha()
    return b'"" ' + data if has_row_labels else data


def _start(data: Bytes) -> str:
    return data[:LAYOUT_BYTES].decode("utf-8-sig", errors="ignore")


def _cells(data: Bytes, delimiter: str, mark: str | None, skipped: int, width: int) -> pa.Table:
    ragged = []
    may_span_blocks = data.find(b'"', BLOCK_BYTES // 2) >= 0  # allowing for line breaks in cells slows Arrow down

    def on_ragged(row: arrow.InvalidRow) -> str:
        if row.text.strip(f"{delimiter} \t\x1a"):
            ragged.append(row)
        return "error" if ragged else "skip"

    try:
        return arrow.read_csv(
            pa.BufferReader(data),
            arrow.ReadOptions(skip_rows=skipped, column_names=list(map(str, range(width))), block_size=BLOCK_BYTES),
            arrow.ParseOptions(
                delimiter=delimiter, newlines_in_values=may_span_blocks, ignore_empty_lines=False,
                invalid_row_handler=on_ragged
            ),
            arrow.ConvertOptions(
                null_values=list(MISSING), strings_can_be_null=True, decimal_point=mark or ".",
                true_values=[], false_values=[],
            ),
        )  # fmt: skip
    except pa.ArrowInvalid:
        if not ragged:
            raise
    text, cells = ragged[0].text, ragged[0].actual_columns
    found = re.search(rb"(?m)^" + re.escape(text.encode()) + rb"\r?$", data)  # Arrow's threads keep no count
    line = 1 + data[: found.start() if found else 0].count(b"\n")
    raise UsageError(f'row {line} ("{text[:40]}") has {cells} cells, not {width}. Fix or delete that row.')
