"""How numbers, dates and missing values are spelt."""

import re
from collections.abc import Iterable

from ...errors import UsageError

_WORDS = ("na", "n/a", "n.a.", "nan", "null", "#n/a", "<na>")
_RUNS = (mark * length for mark in ".-*–—" for length in range(1, 9))
MISSING = frozenset(("", "?", ":", "…", "NaN", *_WORDS, *map(str.upper, _WORDS), *_RUNS))
SUMMARY = re.compile(r"((grand )?totals?|sum|average|mean):?", re.IGNORECASE)
# These patterns are also run by Arrow, so they keep to what RE2 knows.
SPACES = " '’\u00a0\u202f"
PLAIN = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"
CURRENCY = r"[A-Z]{0,3}[$€£¥₹₩₽₺]|USD|EUR|GBP|CHF|JPY|CNY|CAD|AUD|INR|SEK|NOK|DKK|PLN|zł|kr\.?"
UNIT = rf"[{SPACES}]?(?P<unit>{CURRENCY}|%)[{SPACES}]*"
# What a person would take for a number, whether or not it can be read as one.
_DIGITS = rf"[.,]?\d[\d.,{SPACES}]*([eE][-+]?\d+)?|[iI]nf(inity)?|INF"
NUMERIC = rf"^[-+−(]?({CURRENCY})?[{SPACES}]*[-−(]?({_DIGITS})[{SPACES}]?({CURRENCY}|%)?[)-]?$"
_DAYS = r"\d{4}[-/]\d\d?([-/]\d\d?)?|\d\d?[-/ ](\d\d?|[A-Za-z]{3,9})[-/ ]\d{2,4}|\d{1,4}\.\d\d?\.\d{1,4}"
_MONTHS = r"(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*\.? \d\d?,? \d{4}"
DATE = rf"^({_DAYS}|{_MONTHS}|\d\d?:\d\d)([ T:].*)?$"
_NUMERIC, _DATE = re.compile(NUMERIC), re.compile(DATE)


def is_number(cell: str) -> bool:
    return bool(_NUMERIC.match(cell)) and not _DATE.match(cell)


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
        digits = re.sub(rf"{UNIT}|[()−]", "", cell)
        if marks := re.findall("[.,]", digits):
            other = "." if marks[-1] == "," else ","
            if len(marks) == 1 and re.match(grouped(other), digits):
                doubtful = doubtful or (cell if marks[0] in suspect and not re.search("[$£]", cell) else "")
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
