"""Decides what each column of a table is: numbers, a category, or neither."""

import math
import re
import unicodedata
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from . import spelling
from .sheet import Cells, Sheet

NUMBERS, CATEGORY, EMPTY = "numbers", "category", "empty"
# Text is a category if its levels repeat: twice each on average while there are few, and so often where there are many.
FEW_LEVELS, ROWS_A_LEVEL = 20, 5
SAMPLE_CELLS, CELLS_FOR_DECIMAL_MARK = 10_000, 1000
UNNAMED = re.compile(r"|#|Unnamed: \d+|__index_level_\d+__")
IDENTIFIER = re.compile(r"(?i:(.*[ _.-])?(id|index|rownames))|.*[a-z]I[Dd]")


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    kind: str  # one of the three above, or what else it is, in words
    values: Cells  # null where missing; for a category, indices of its levels
    levels: tuple[str, ...] = ()
    fault: str = ""  # why it cannot be used as the numbers that it seems to be
    is_label: bool = False  # numbers that only name the rows


def name_of(sheet: Sheet, index: int) -> str:
    header = " ".join(sheet.names[index].split())
    return str(index + 1) if UNNAMED.fullmatch(header) else header


def classify(sheet: Sheet, index: int, codes: tuple[str, ...], is_category: bool, is_named: bool) -> Column:
    """`codes` stand for missing values. Text that is named as a predictor is a category, whatever its levels."""
    name, values = name_of(sheet, index), sheet.columns[index]
    if pa.types.is_dictionary(values.type):
        levels = pa.chunked_array(values).unify_dictionaries().combine_chunks().dictionary.cast(pa.string())
        return _category(name, _trimmed(values, codes), order=levels.to_pylist())
    if pa.types.is_integer(values.type) or pa.types.is_floating(values.type) or pa.types.is_decimal(values.type):
        column = _numbers(name, values, codes)
    elif values.type in (pa.string(), pa.large_string(), pa.string_view(), pa.bool_()) or is_category:
        text = _trimmed(values, codes)
        column = _category(name, text) if is_category else _from_text(name, text, sheet, index, codes, is_named)
    else:
        column = Column(name, "dates" if pa.types.is_temporal(values.type) else "not numbers or text", values)
    if column.kind == NUMBERS and not column.fault and not math.isfinite(pc.sum(column.values).as_py() or 0):
        column = _without_nan(column, sheet.first_row)
    if column.values.null_count == len(values):
        return Column(name, EMPTY, column.values)
    if column.kind == NUMBERS and is_category:
        return _category(name, column.values.cast(pa.string()))
    return replace(column, is_label=_is_label(column, sheet, index))


def _is_label(column: Column, sheet: Sheet, index: int) -> bool:
    """Distinct integers that are named like an identifier, or stand first with no name where the others have one."""
    is_unnamed = column.name == str(index + 1) and any(sheet.names)
    is_index = is_unnamed and all(sheet.columns[j].null_count == len(column.values) for j in range(index))
    if column.kind != NUMBERS or column.fault or not (is_index or IDENTIFIER.fullmatch(column.name)):
        return False
    numbers = column.values.drop_null().to_numpy()
    return bool((numbers == np.floor(numbers)).all()) and len(np.unique(numbers)) == len(numbers)


def _numbers(name: str, values: Cells, codes: tuple[str, ...]) -> Column:
    if values.type != pa.float32() and not pa.types.is_integer(values.type):
        values = values.cast(pa.float64(), safe=False)
    for code in codes:
        with suppress(ValueError):  # a code in words, or one that this type cannot hold
            number = pa.scalar(float(code.replace("−", "-").replace(",", "."))).cast(values.type)
            values = pc.if_else(pc.equal(values, number), None, values)
    return Column(name, NUMBERS, values)


def _without_nan(column: Column, first_row: int) -> Column:
    row = pc.index(pc.is_inf(column.values), True).as_py()
    values = pc.if_else(pc.is_nan(column.values), None, column.values)
    return replace(column, values=values, fault=f"is infinite in row {first_row + row}" if row >= 0 else "")


def _trimmed(values: Cells, codes: tuple[str, ...]) -> Cells:
    text = pc.utf8_trim_whitespace(values.cast(pa.large_string()))
    return pc.if_else(pc.is_in(text, pa.array([*spelling.MISSING, *codes], text.type)), None, text)


def _from_text(name: str, text: Cells, sheet: Sheet, index: int, codes: tuple[str, ...], is_named: bool) -> Column:
    if not (count := len(text) - text.null_count):
        return Column(name, EMPTY, text)
    sample = text.drop_null().take(np.random.default_rng(0).choice(count, min(count, SAMPLE_CELLS), replace=False))
    if pc.mean(pc.match_substring_regex(sample, spelling.DATE)).as_py() > 0.5:
        return Column(name, "dates", text)
    if pc.mean(pc.match_substring_regex(sample, spelling.NUMERIC)).as_py() >= 0.5:
        parsed = _parsed(name, text, sheet.typed.get(index), sheet)
        return parsed if parsed.fault else _numbers(name, parsed.values, codes)
    if not is_named and 2 * count < len(text):
        return Column(name, "mostly empty text", text)
    if is_named or _may_be_levels(text, sample.unique()):
        column = _category(name, text)
        if is_named or len(column.levels) <= max(min(FEW_LEVELS, count / 2), count / ROWS_A_LEVEL, 1):
            return column
    return Column(name, "identifiers or free text", text)


def _may_be_levels(text: Cells, spellings: Cells) -> bool:
    """Merging spellings is slow, so it is not tried on many that hardly repeat."""
    return len(spellings) <= 5 * FEW_LEVELS or bool(pc.sum(pc.is_in(text, spellings)).as_py() >= 2 * len(spellings))


def _parsed(name: str, text: Cells, typed: Cells | None, sheet: Sheet) -> Column:
    """`typed` has the cells that were stored as numbers, which need no guessing."""
    written = text if typed is None else pc.if_else(typed.is_valid(), None, text)
    marked = written.filter(pc.match_substring_regex(written, "[.,]"))[:CELLS_FOR_DECIMAL_MARK]
    mark = sheet.decimal_mark or spelling.decimal_mark(marked.to_pylist()) or "."
    plain = pc.replace_substring_regex(pc.replace_substring(written, "−", "-"), spelling.UNIT, "")
    plain = pc.replace_substring_regex(plain, r"^\((.*)\)$", r"-\1")  # as accountants write a loss
    ungrouped = pc.replace_substring_regex(plain, f"[{spelling.separators(mark)}]", "")
    plain = pc.if_else(pc.match_substring_regex(plain, spelling.grouped(mark)), ungrouped, plain)
    if mark == ",":  # a point that is left over is not a decimal mark, and must not pass for one
        plain = pc.replace_substring(pc.replace_substring(plain, ".", "?"), ",", ".")
    is_odd = pc.invert(pc.match_substring_regex(plain, spelling.PLAIN))
    units = pc.struct_field(pc.extract_regex(text, spelling.UNIT), "unit")
    if not pc.any(is_odd).as_py() and (unit := next(iter(units.drop_null()[:1].to_pylist()), None)):
        # A bare number beside amounts is one more amount; beside percentages it may be a share.
        is_bare = pc.and_(units.is_null(), pc.match_substring_regex(text, "[1-9]" if unit == "%" else "^$"))
        is_odd = pc.or_(is_bare, pc.not_equal(units, unit).fill_null(False))
    if (row := pc.index(is_odd, True).as_py()) >= 0:
        return Column(
            name, NUMBERS, text, fault=f'is numeric but for "{text[row].as_py()[:40]}" in row {sheet.first_row + row}'
        )
    values = plain.cast(pa.float64())
    return Column(
        name, NUMBERS, values if typed is None else pc.if_else(text.is_null(), None, pc.coalesce(typed, values))
    )


def _category(name: str, text: Cells, order: list[str] | None = None) -> Column:
    """Spellings of one level, such as North and north, become the commonest of them. A given `order` merges none."""
    counted = pc.value_counts(text.drop_null()).to_pylist()
    spellings = [entry["values"] for entry in sorted(counted, key=lambda entry: -entry["counts"])]
    commonest: dict[str, str] = {}
    merged = spellings if order else [commonest.setdefault(_level(word), " ".join(word.split())) for word in spellings]
    places = {level.strip(): place for place, level in enumerate(order or sorted(set(merged), key=_in_order))}
    levels = sorted(set(merged), key=places.__getitem__)
    index = {level: place for place, level in enumerate(levels)}
    level_of_spelling = pa.array([index[level] for level in merged], pa.int32())
    codes = level_of_spelling.take(pc.index_in(text, pa.array(spellings, text.type)))
    return Column(name, CATEGORY if len(levels) > 1 else "only one level" if levels else EMPTY, codes, tuple(levels))


def _level(word: str) -> str:
    word = " ".join(unicodedata.normalize("NFKC", word).split()).rstrip(".")
    return word.casefold() if len(word) > 2 else word  # in short codes, such as the genotypes Aa and aa, case counts


def _in_order(level: str) -> tuple[float, str]:
    return float(level) if re.match(spelling.PLAIN, level) else np.inf, level
