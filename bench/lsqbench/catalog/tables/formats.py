"""Opens a table in any format as a sheet of raw columns."""

import csv
import gzip
import io
import mmap
from dataclasses import replace
from pathlib import Path
from typing import Any

import pyarrow as pa

from ...errors import UsageError
from .. import limits
from . import delimited
from .columns import Sheet

EXCEL = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")


def read(path: Path) -> Sheet:
    suffix = path.suffix.lower()
    if suffix in EXCEL:
        return _excel(path)
    if suffix in (".parquet", ".pq"):
        return _parquet(path)
    if suffix != ".gz":
        with path.open("rb") as plain:
            return delimited.read(mmap.mmap(plain.fileno(), 0, access=mmap.ACCESS_READ))
    with gzip.open(path) as file:
        data = bytearray()
        while chunk := file.read(2**24):
            data += chunk
            limits.check_size(len(data))
    return delimited.read(data)


def of_frame(frame: Any) -> Sheet:
    columns = [
        pa.array(column.astype("string") if column.dtype == object else column, from_pandas=True)
        for _, column in frame.items()
    ]
    return Sheet([str(name) for name in frame.columns], columns)


def _parquet(path: Path) -> Sheet:
    from pyarrow import parquet

    file = parquet.ParquetFile(path)
    limits.check_size(8 * file.metadata.num_rows * file.metadata.num_columns)
    table = file.read()
    # pandas stores an index last, where it would be taken for the target.
    index = (table.schema.pandas_metadata or {}).get("index_columns", [])
    table = table.select(sorted(range(table.num_columns), key=lambda j: table.column_names[j] not in index))
    return Sheet(table.column_names, table.columns)


def _excel(path: Path) -> Sheet:
    """A worksheet has titles and gaps just as a text file has, so it goes through the same reader."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_path(path)
        sheets = {name: book.get_sheet_by_name(name) for name in book.sheet_names}
    except CalamineError as error:
        raise ValueError(error) from None
    name, sheet = max(sheets.items(), key=lambda item: item[1].height * item[1].width)
    if sheet.height < 2:
        raise UsageError("none of its sheets holds a table.")
    text = io.StringIO()
    csv.writer(text).writerows(
        [str(cell).removesuffix(".0") if isinstance(cell, float) else cell for cell in row]
        for row in sheet.to_python(skip_empty_area=False)
    )
    table = delimited.parse(text.getvalue().encode(), ",")
    note = f'Read the sheet "{name}", the largest.'
    return replace(table, notes=(note, *table.notes)) if len(book.sheet_names) > 1 else table
