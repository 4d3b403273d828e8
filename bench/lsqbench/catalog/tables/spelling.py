"""How numbers, dates and missing values are spelt."""

import re
from collections.abc import Iterable

from ...errors import UsageError

_MISSING = ("na", "n/a", "nan", "null", "#n/a", "<na>")
MISSING = frozenset(("", "?", "-", "–", "—", ".", "NaN", *_MISSING, *map(str.upper, _MISSING)))
# These patterns are also run by Arrow, so they keep to what RE2 knows.
SPACES = " '’\u00a0\u202f"
PLAIN = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"
# What a person would take for a number, whether or not it can be read as one.
NUMERIC = rf"(?i)^[-+−(]?[$€£¥]? ?[-−]?([.,]?\d[\d.,{SPACES}]*(e[-+]?\d+)?|inf|infinity) ?[%$€£¥)-]?$"
_DAYS = r"\d{4}[-/]\d\d?([-/]\d\d?)?|\d\d?[-/ ](\d\d?|[A-Za-z]{3,9})[-/ ]\d{2,4}|\d{1,4}\.\d\d?\.\d{1,4}"
_MONTHS = r"(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*\.? \d\d?,? \d{4}"
DATE = rf"^({_DAYS}|{_MONTHS}|\d\d?:\d\d)([ T:].*)?$"


def is_number(cell: str) -> bool:
    return bool(re.match(NUMERIC, cell)) and not re.match(DATE, cell)


def grouped(mark: str) -> str:
    """The pattern of a number with thousands separators."""
    return rf"^[-+]?[1-9]\d{{0,2}}([{separators(mark)}]\d{{3}})+([{mark}]\d*)?$"


def separators(mark: str) -> str:
    return SPACES + ("." if mark == "," else ",")


def decimal_mark(cells: Iterable[str], suspect: str = ",") -> str | None:
    """The mark that more numbers use in a way that cannot be a thousands separator; None if none does.

    With no such evidence, a number that holds one of the `suspect` marks is ambiguous.
    """
    votes, doubtful = {".": 0, ",": 0}, ""
    for cell in filter(is_number, cells):
        if marks := re.findall("[.,]", cell):
            other = "." if marks[-1] == "," else ","
            if len(marks) == 1 and re.match(grouped(other), cell):
                doubtful = doubtful or (cell if marks[0] in suspect else "")
            else:
                votes[marks[-1] if marks.count(marks[-1]) == 1 else other] += 1
    if any(votes.values()):
        return max(votes, key=votes.__getitem__)
    if doubtful:
        raise UsageError(
            f'"{doubtful}" may hold a decimal mark or a thousands separator. '
            "Save the numbers as comma-separated text, with a decimal point and no separators."
        )
    return None
