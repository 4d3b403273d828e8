"""Reads users' tables: a format gives a sheet, the sheet gives columns, and the columns give a problem."""

from pathlib import Path
from typing import Any

from ...errors import UsageError
from ...problem import Problem
from ..reading import Reading
from . import delimited, design, excel, frames


def from_file(path: Path, reading: Reading) -> Problem:
    suffix = path.suffix.lower()
    if suffix in excel.SUFFIXES:
        return design.build(excel.read(path, reading), reading)
    if reading.sheet:
        raise UsageError("--sheet is for a workbook, and this is none.")
    is_parquet = suffix in (".parquet", ".pq")
    return design.build(frames.of_parquet(path, reading) if is_parquet else delimited.read(path, reading), reading)


def from_frame(frame: Any, reading: Reading) -> Problem:
    return design.build(frames.of_frame(frame), reading)
