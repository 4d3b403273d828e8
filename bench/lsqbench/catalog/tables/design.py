"""Builds X and y from a table's columns, and says what was used and what was not."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
import pyarrow.compute as pc

from ...errors import UsageError, unknown
from ...problem import Problem, check_features
from .columns import MAX_LEVELS, Column, Sheet, classify

USABLE = ("numbers", "category")
TOTAL = re.compile(r"((grand )?totals?|sum|average|mean):?", re.IGNORECASE)


def build(sheet: Sheet, target: str | None, predictors: Sequence[str]) -> Problem:
    columns = [classify(sheet, index) for index in range(len(sheet.names))]
    filled = [column for column in columns if column.kind != "empty"]
    if not filled:
        raise UsageError("it has no rows.")
    response = filled[-1] if target is None else _find(columns, target)
    chosen = list(dict.fromkeys(_find(columns, name) for name in predictors)) or [
        column for column in filled if column is not response and column.kind in USABLE and not column.is_label
    ]
    _check(response, chosen)
    _refuse_totals(filled[0], sheet.first_row)
    complete = np.ones(len(response.values), bool)
    for column in (response, *chosen):
        complete[_missing(column, sheet.first_row)] = False
    sparsest = max((response, *chosen), key=lambda column: column.values.null_count)
    if not complete.any():
        raise UsageError(f'no row is complete; "{sparsest.name}" lacks the most. Leave it out with --predictors.')
    kept = slice(None) if complete.all() else complete
    expanded = {column: _expanded(column, kept) for column in chosen}
    features = [feature for group in expanded.values() for feature in group]
    if not features:
        raise UsageError("no column can serve as a predictor. One must hold numbers, or text with a few levels.")
    check_features(len(features))
    names = tuple(name for name, _ in features)
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise UsageError(f'two columns are called "{repeated[0]}". Rename one.')
    is_single = all(column.values.type == "float" for column in chosen if column.kind == "numbers")
    dtype = np.float32 if is_single and response.values.type == "float" else np.float64
    # Column by column, as a DataFrame would hand it over.
    X = np.empty((int(complete.sum()), len(features)), dtype, order="F")
    for j, (_, values) in enumerate(features):
        X[:, j] = values
    y = np.array(response.values.to_numpy(zero_copy_only=False)[kept], dtype)
    left_out = [
        f"{column.name} ({_reason(column, column in expanded, bool(predictors))})"
        for column, header in zip(columns, sheet.names, strict=True)
        if column is not response and not expanded.get(column) and (header or column.kind != "empty")
    ]
    dropped = _count_filled(filled) - len(y)
    notes = (
        *sheet.notes,
        f"Rows: {len(y):,} used, {dropped:,} dropped"
        + (f" for missing values, most often in {sparsest.name}." if dropped else "."),
        f"Target: {response.name}{' (the last column; choose with --target)' if target is None else ''}.",
        f"Predictors: {', '.join(names)}.",
        *[f"Left out: {', '.join(left_out)}."] * bool(left_out),
    )
    return Problem(X, y, predictors=names, target=response.name, notes=notes)


def _find(columns: list[Column], name: str) -> Column:
    name = " ".join(name.split())
    found = [c for c in columns if c.name == name] or [c for c in columns if c.name.casefold() == name.casefold()]
    if not found:
        raise unknown("column", name, (column.name for column in columns))
    if len(found) > 1:
        raise UsageError(f'two columns are called "{name}". Rename one.')
    return found[0]


def _check(response: Column, chosen: list[Column]) -> None:
    for column in (response, *chosen):
        if column.fault:
            other_way = "" if column is response else ", or leave the column out with --predictors"
            raise UsageError(f'column "{column.name}" {column.fault}. Fix that cell{other_way}.')
    if response.kind != "numbers":
        raise UsageError(f'the target "{response.name}" is not numeric ({response.kind}). Choose one with --target.')
    for column in chosen:
        if column is response:
            raise UsageError(f'"{column.name}" is both the target and a predictor. Change --target or --predictors.')
        if column.kind not in USABLE:
            raise UsageError(
                f'column "{column.name}" ({column.kind}) cannot be a predictor, '
                f"which needs numbers or at most {MAX_LEVELS} repeated levels."
            )


def _refuse_totals(labels: Column, first_row: int) -> None:
    """A last row of totals would pass for one enormous observation."""
    if labels.kind != "numbers" and TOTAL.fullmatch(str(last := labels.values.drop_null()[-1])):
        row = pc.index(labels.values, last).as_py()
        if len(labels.values[row + 1 :].drop_null()) == 0:
            raise UsageError(f'row {first_row + row} ("{last}") looks like a row of totals. Delete it.')


def _missing(column: Column, first_row: int) -> np.ndarray:
    """An index of the rows that lack a value. A finite sum shows cheaply that there is no NaN or infinity."""
    if column.kind == "numbers" and np.isfinite(pc.sum(column.values).as_py()):
        return np.asarray(column.values.is_null()) if column.values.null_count else np.zeros(0, int)
    if column.kind == "numbers" and pc.any(infinite := pc.is_inf(column.values)).as_py():
        row = first_row + pc.index(infinite, True).as_py()
        raise UsageError(f'column "{column.name}" is infinite in row {row}. Fix or empty that cell.')
    return np.asarray(column.values.is_null(nan_is_null=True))


def _expanded(column: Column, kept: slice | np.ndarray) -> list[tuple[str, np.ndarray]]:
    """A category gets an indicator for each level but the first, which the intercept stands for."""
    if column.kind == "numbers":
        return [(column.name, column.values.to_numpy(zero_copy_only=False)[kept])]
    levels = sorted(column.values.drop_null().unique().to_pylist())
    indicators = [(level, np.asarray(pc.equal(column.values, level).fill_null(False))[kept]) for level in levels]
    return [(f"{column.name}={level}", values) for level, values in indicators if values.any()][1:]


def _count_filled(columns: list[Column]) -> int:
    """Rows that are wholly empty are not data, so they do not count as dropped."""
    if any(not column.values.null_count for column in columns):
        return len(columns[0].values)
    return int(np.logical_or.reduce([np.asarray(column.values.is_valid()) for column in columns]).sum())


def _reason(column: Column, was_chosen: bool, by_name: bool) -> str:
    if was_chosen:
        return "only one level"
    return "not in --predictors" if by_name else "an index or identifier" if column.is_label else column.kind
