"""Decides what each column of a table is: numbers, a category, or neither."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from . import spelling

# A text column with more distinct values than this is an identifier or free text.
MAX_LEVELS = 20
MAX_SPELLINGS = 5 * MAX_LEVELS
CELLS_FOR_DECIMAL_MARK = 1000
UNNAMED = re.compile(r"|Unnamed: \d+|__index_level_\d+__")
IDENTIFIER = re.compile(r"(?i:(.*[ _.-])?(id|index|rownames))|.*[a-z]I[Dd]")


@dataclass(frozen=True)
class Sheet:
    names: Sequence[str]
    columns: Sequence[pa.Array | pa.ChunkedArray]
    first_row: int = 1  # the number that the user's editor shows beside the first row of data
    decimal_mark: str | None = None
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    kind: str  # numbers, category, or what else it is, in words
    values: pa.Array | pa.ChunkedArray  # floats or text, null where missing
    fault: str = ""  # why it cannot be used as the numbers that it seems to be
    is_label: bool = False  # numbers that only name the rows


def classify(sheet: Sheet, index: int) -> Column:
    header, values = " ".join(sheet.names[index].split()), sheet.columns[index]
    is_unnamed = bool(UNNAMED.fullmatch(header))
    name = str(index + 1) if is_unnamed else header
    if pa.types.is_dictionary(values.type) or pa.types.is_boolean(values.type):
        values = values.cast(pa.string())
    if pa.types.is_string(values.type) or pa.types.is_large_string(values.type):
        column = _from_text(name, values, sheet)
    elif pa.types.is_integer(values.type) or pa.types.is_floating(values.type) or pa.types.is_decimal(values.type):
        column = Column(
            name, "numbers", values if values.type == pa.float32() else values.cast(pa.float64(), safe=False)
        )
    else:
        column = Column(name, "dates" if pa.types.is_temporal(values.type) else "not numbers or text", values)
    if column.values.null_count == len(values):
        return Column(name, "empty", column.values)
    leads = all(other.null_count == len(other) for other in sheet.columns[:index])
    is_numbers = column.kind == "numbers" and not column.fault
    if is_numbers and (IDENTIFIER.fullmatch(name) or (is_unnamed and leads)):
        numbers = column.values.drop_null().to_numpy()
        is_label = bool((numbers == np.floor(numbers)).all()) and len(np.unique(numbers)) == len(numbers)
        return Column(name, "numbers", column.values, is_label=is_label)
    return column


def _from_text(name: str, text: pa.Array | pa.ChunkedArray, sheet: Sheet) -> Column:
    text = pc.utf8_trim(pc.utf8_trim_whitespace(text), '"')
    text = pc.if_else(pc.is_in(text, pa.array(spelling.MISSING)), None, text)
    count = len(text) - text.null_count
    if 2 * _matches(text, spelling.DATE) > count:
        return Column(name, "dates", text)
    if 2 * _matches(text, spelling.NUMERIC) < count:
        return _category(name, text, count)
    marked = text.filter(pc.match_substring_regex(text, "[.,]"))[:CELLS_FOR_DECIMAL_MARK]
    mark = sheet.decimal_mark or spelling.decimal_mark(marked.to_pylist()) or "."
    plain = pc.replace_substring_regex(pc.replace_substring(text, "−", "-"), " ?[$€£¥] ?", "")
    ungrouped = pc.replace_substring_regex(plain, f"[{spelling.separators(mark)}]", "")
    plain = pc.if_else(pc.match_substring_regex(plain, spelling.grouped(mark)), ungrouped, plain)
    if mark == ",":  # a point that is left over is not a decimal mark, and must not pass for one
        plain = pc.replace_substring(pc.replace_substring(plain, ".", "?"), ",", ".")
    if (row := pc.index(pc.match_substring_regex(plain, spelling.PLAIN), False).as_py()) >= 0:
        fault = f'is numeric but for "{text[row].as_py()[:40]}" in row {sheet.first_row + row}'
        return Column(name, "numbers", text, fault)
    return Column(name, "numbers", plain.cast(pa.float64()))


def _category(name: str, text: pa.Array | pa.ChunkedArray, count: int) -> Column:
    """Spellings of one level, such as North and north, become the commonest of them."""
    counted = pc.value_counts(text.drop_null())
    if len(counted) <= MAX_SPELLINGS:
        spellings = [entry["values"] for entry in sorted(counted.to_pylist(), key=lambda entry: -entry["counts"])]
        levels: dict[str, str] = {}
        merged = [levels.setdefault(_level(word), " ".join(word.split())) for word in spellings]
        if len(levels) == 1 or 2 * count < len(text):
            return Column(name, "only one level" if len(levels) == 1 else "mostly empty text", text)
        if len(levels) <= min(MAX_LEVELS, count / 2):
            return Column(name, "category", pa.array(merged).take(pc.index_in(text, pa.array(spellings, text.type))))
    return Column(name, "identifiers or free text", text)


def _level(word: str) -> str:
    word = " ".join(unicodedata.normalize("NFKC", word).split()).rstrip(".")
    return word.casefold() if len(word) > 2 else word  # in short codes, such as the genotypes Aa and aa, case counts


def _matches(text: pa.Array | pa.ChunkedArray, pattern: str) -> int:
    return int(pc.sum(pc.match_substring_regex(text, pattern)).as_py() or 0)
