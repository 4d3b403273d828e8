"""Settles once how a text file's lines are split into cells."""

import csv
import re
from collections import Counter
from contextlib import suppress
from typing import NamedTuple

from ...errors import UsageError
from .spelling import grouped, is_number

# Ties go to the earlier, as decimal commas stand between semicolons.
DELIMITERS, QUOTES = ("\t", ";", "|", ",", " "), ('"', "'", "")
# A line of prose, split at its spaces, can pass for one more row.
TRUST_IN_SPACES = 0.7
# Only so much is tried in every dialect.
SAMPLE_LINES, SAMPLE_CELLS = 60, 40
# A cell that starts as one number and goes on to another was not split where it should have been.
UNSPLIT = re.compile(r'[-+]?[\d.]+([;|\t]|,$|,[-+]?[\d.]+[,.;|\t ]|,[-+ ]| +[-+]?[\d.]|  | ")|[-+]?\d*\.\d+,')


class Dialect(NamedTuple):
    delimiter: str  # a space stands for any run of spaces and tabs
    quote: str

    def tidied(self, data: bytes) -> bytes:
        """Without the blanks that would hide a cell's opening quote, or count as delimiters."""
        if self.delimiter == " ":
            return re.sub(rb"[ \t]+", b" ", re.sub(rb"(?m)^[ \t]+|[ \t]+(?=\r?$)", b"", data))
        padded_quote = rb"(%b) +(?=%b)" % (re.escape(self.delimiter.encode()), self.quote.encode())
        return re.sub(padded_quote, rb"\1", data) if self.quote else data

    def rows(self, text: str) -> list[list[str]]:
        """A row for each line. A cell with line breaks in it leaves empty rows after its own."""
        reader = csv.reader(
            (f"{line}\n" for line in self.tidied(text.encode()).decode().split("\n")),
            delimiter=self.delimiter,
            quotechar=self.quote or None,
            quoting=csv.QUOTE_MINIMAL if self.quote else csv.QUOTE_NONE,
        )
        found: list[list[str]] = []
        with suppress(csv.Error):  # a cell without end: the rows before it must do
            for row in reader:
                found += [[cell.strip() for cell in row], *([] for _ in range(reader.line_num - len(found) - 1))]
        return found or [[]]


def settle(lines: list[str]) -> Dialect:
    """The one that splits the most lines into rows of one width that hold numbers."""
    filled = [line for line in lines if line.strip()]
    sample = "\n".join(filled[: SAMPLE_LINES // 2] + filled[SAMPLE_LINES // 2 :][-SAMPLE_LINES // 2 :])
    scores = {}
    for delimiter in DELIMITERS:
        dialects = [Dialect(delimiter, quote) for quote in QUOTES if quote == '"' or (quote or '"') in sample]
        if delimiter in sample or (delimiter == " " and "\t" in sample):
            own = {dialect: _score(dialect, sample) for dialect in dialects}
            best = max(own, key=own.__getitem__)
            scores[best] = own[best][0] * (TRUST_IN_SPACES if delimiter == " " else 1)
    if not scores:
        raise UsageError("found no columns. Separate at least two with commas, semicolons, tabs, | or spaces.")
    return max(scores, key=scores.__getitem__)


def _score(dialect: Dialect, sample: str) -> tuple[float, int, int]:
    """The first figure compares delimiters; the others settle the quote."""
    rows = [row for row in dialect.rows(sample) if len(row) > 1]
    numeric = [
        row for row in rows if any(is_number(cell) and not _is_unsplit(cell, dialect) for cell in row[:SAMPLE_CELLS])
    ]
    if not numeric:
        return 0, len(rows), 0
    width, count = Counter(map(len, numeric)).most_common(1)[0]
    cells = [cell for row in numeric for cell in row[:SAMPLE_CELLS]]
    split = 1 - sum(_is_unsplit(cell, dialect) for cell in cells) / len(cells)
    stray_quotes = sum(cell[:1] in ('"', "'") for row in rows for cell in row[:SAMPLE_CELLS])
    return count * split, sum(len(row) == width for row in rows), -stray_quotes


def _is_unsplit(cell: str, dialect: Dialect) -> bool:
    is_whole = dialect.delimiter in cell or any(re.match(grouped(mark), cell) for mark in ".,")  # quoted, or grouped
    return bool(UNSPLIT.match(cell)) and not is_whole
