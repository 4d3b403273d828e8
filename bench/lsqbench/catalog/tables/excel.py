"""Reads a worksheet. Its numbers stay numbers; its titles, gaps and footers are found as in a text file."""

import zipfile
from pathlib import Path
from typing import Any

import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from ...errors import UsageError, unknown
from .. import limits
from ..reading import Reading
from . import layout
from .sheet import Sheet

SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
START_ROWS = 200


def read(path: Path, reading: Reading) -> Sheet:
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            limits.check_size(sum(member.file_size for member in archive.infolist()))
    try:
        rows, notes = _chosen_sheet(path, reading.sheet)
    except CalamineError as error:
        if "Cell limit exceeded" in str(error):
            raise UsageError(
                "a sheet spans more than the limit of 100 million cells. Delete any stray cell far from the table."
            ) from None
        raise ValueError(error) from None
    start = next((n for n, row in enumerate(rows) if any(map(_is_number, row[1:]))), 0)  # a series may start late
    found = layout.find([_texts(row) for row in rows[: start + START_ROWS]], reading)
    body, notes = rows[found.first :], [*notes, *found.notes]
    is_empty = [all(cell == "" for cell in row) for row in body]
    if end := next(
        (n for n in range(1, len(body)) if is_empty[n - 1] and found.body.ends_before(_texts(body[n]))), None
    ):
        body = body[:end]
        notes.append(layout.FOOTER.format(found.first + end + 1))
    columns, typed = [], {}
    for j, cells in enumerate(zip(*body, strict=True)):
        numbers = pa.array([float(cell) if _is_number(cell) else None for cell in cells], pa.float64())
        if numbers.null_count > cells.count(""):
            typed[j] = numbers
        columns.append(pa.array(_texts(cells)) if j in typed else numbers)
    return Sheet(found.names, columns, found.first + 1, None, tuple(notes), typed)


def _chosen_sheet(path: Path, wanted: str | None) -> tuple[list[list[Any]], list[str]]:
    book = CalamineWorkbook.from_path(path)
    every = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
    names = [
        each.name
        for each in every
        if (each.name.casefold() == wanted.casefold() if wanted else each.visible == SheetVisibleEnum.Visible)
    ]
    if wanted and not names:
        raise unknown("sheet", wanted, (each.name for each in every))
    sheets = (book.get_sheet_by_name(name, load_merged_cells=path.suffix.lower() != ".ods") for name in names)
    sheet = max(sheets, key=lambda sheet: sheet.height * sheet.width, default=None)
    if not sheet or sheet.height < 2:
        raise UsageError(
            "no visible sheet holds a table. Name one with --sheet." if not wanted else "that sheet is empty."
        )
    rows: list[list[Any]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():  # a merged cell stands in each of its rows
        for row in rows[top + 1 : bottom + 1]:
            row[left : left + 1] = rows[top][left : left + 1]
    notes = (
        [f'Read the sheet "{sheet.name}", the largest visible; choose with --sheet.']
        if len(every) > 1 and not wanted
        else []
    )
    return rows, notes


def _is_number(cell: Any) -> bool:
    return isinstance(cell, int | float) and not isinstance(cell, bool)


def _texts(cells: Any) -> list[str]:
    """An error, such as #DIV/0!, is spelt as in a text file."""
    return [
        str(cell).removesuffix(".0") if _is_number(cell) else str(getattr(cell, "value", cell)).strip()
        for cell in cells
    ]
