"""Gives each column of a table its part in the fit, or the reason why it has none."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...errors import UsageError, unknown
from ..reading import Reading
from .columns import CATEGORY, EMPTY, NUMBERS, Column, classify, name_of
from .sheet import Sheet

NO_CODES = ("none", "")
LABEL_COLUMNS = 3


@dataclass(frozen=True)
class Roles:
    targets: list[Column]
    predictors: list[Column]
    weights: Column | None
    left_out: list[tuple[str, str]]  # names, with reasons
    filled: list[Column]  # all that were looked at and hold anything


def says_no_codes(reading: Reading) -> bool:
    return any(code.casefold() in NO_CODES for code in reading.na)


def assign(sheet: Sheet, reading: Reading) -> Roles:
    names = [name_of(sheet, index) for index in range(len(sheet.names))]
    targets, named = _find(names, reading.targets), _find(names, reading.predictors)
    categorical, excluded = _find(names, reading.categorical), _find(names, reading.exclude)
    weights = _find(names, [reading.weights] if reading.weights else [])
    codes = tuple(code.strip() for code in reading.na if code.casefold() not in NO_CODES)
    # With predictors and targets named, only those of the rest matter that may label a row of totals.
    wanted = (
        sorted({*range(len(names))[:LABEL_COLUMNS], *targets, *named, *weights})
        if named and targets
        else range(len(names))
    )
    columns = {j: classify(sheet, j, codes, j in categorical, j in named) for j in wanted}
    filled = [j for j, column in columns.items() if column.kind != EMPTY]
    if not filled:
        raise UsageError("it has no rows.")
    targets = targets or [j for j in filled if j not in excluded + weights][-1:] or filled[-1:]
    for j in set(named) & set(targets):
        raise UsageError(f'"{names[j]}" is both the target and a predictor. Change --target or --predictors.')
    reasons = {
        j: "in --exclude" if j in excluded else "not in --predictors" if named else _unfitness(columns[j])
        for j in range(len(names))
        if j in excluded or j not in targets + weights + named
    }
    roles = Roles(
        [columns[j] for j in targets],
        [columns[j] for j in named or reasons if not reasons.get(j)],
        columns[weights[0]] if weights else None,
        [(names[j], reason) for j, reason in reasons.items() if reason and (sheet.names[j] or j in filled)],
        [columns[j] for j in filled],
    )
    _check(roles)
    return roles


def _unfitness(column: Column) -> str:
    return "an index or identifier" if column.is_label else "" if column.kind in (NUMBERS, CATEGORY) else column.kind


def _find(names: list[str], asked: Sequence[str]) -> list[int]:
    indices = []
    for name in (" ".join(name.split()) for name in asked):
        found = [j for j, own in enumerate(names) if own == name]
        found = found or [j for j, own in enumerate(names) if own.casefold() == name.casefold()]
        if not found:
            raise unknown("column", name, names)
        if len(found) > 1:
            raise UsageError(f'two columns are called "{name}". Rename one.')
        indices += found
    return list(dict.fromkeys(indices))


def _check(roles: Roles) -> None:
    for column in (*roles.targets, roles.weights):
        role, option = ("weight", "--weights") if column is roles.weights else ("target", "--target")
        if column and column.fault:
            raise UsageError(
                f'column "{column.name}" {column.fault}. Fix that cell, or pass --na CODE if it is missing.'
            )
        if column and column.kind != NUMBERS:
            raise UsageError(f'the {role} "{column.name}" is not numeric ({column.kind}). Choose one with {option}.')
    for column in roles.predictors:
        typed = f'"{column.name}"' if " " in column.name else column.name
        if column.fault:
            raise UsageError(
                f'column "{column.name}" {column.fault}. Fix that cell, or pass --na CODE if it is missing, '
                f"--categorical {typed} or --exclude {typed}."
            )
        if column.kind not in (NUMBERS, CATEGORY):
            step = "Leave it out" if column.kind == EMPTY or column.levels else f"Pass --categorical {typed} to use it"
            raise UsageError(f'column "{column.name}" ({column.kind}) cannot be a predictor. {step}.')
