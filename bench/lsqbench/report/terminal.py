"""Lays results out for a terminal."""

import textwrap
from collections import defaultdict
from collections.abc import Iterable, Sequence

from ..store.records import Run
from . import findings, tables, text
from .series import label
from .tables import Table

WIDTH = 80
# With more cells than this to explain, each solver gets only its gravest; the report has them all.
MOST_REMARKS = 12


def render(run: Run) -> str:
    timed = tables.times(run)
    has_marks = any(entry[:1] == "*" for table in timed for row in table.rows for entry in row[1:])
    blocks = [
        paragraphs(findings.answer(run)),
        *map(table, timed),
        tables.KEY * has_marks,
        paragraphs(_remarks(run)),
        *map(table, tables.digits(run)),
    ]
    return "\n\n".join(filter(None, blocks))


def paragraphs(lines: Iterable[str], indent: int = 2) -> str:
    wrapper = textwrap.TextWrapper(
        WIDTH, subsequent_indent=" " * indent, break_on_hyphens=False, break_long_words=False
    )
    return "\n".join(wrapper.fill(text.printable(line)) for line in lines)


def table(table: Table) -> str:
    """Columns that do not fit go on to another block, which repeats the first."""
    names, *columns = zip(
        *([text.printable(entry) for entry in row] for row in (table.header, *table.rows)), strict=True
    )
    # A name too long for its column gets a line of its own.
    room = min(max(map(len, names)), max(WIDTH - sum(max(map(len, column)) + 2 for column in columns), WIDTH // 3))
    blocks: list[list[str]] = []
    for column in columns:
        width = max(map(len, column)) + 2
        if not blocks or len(blocks[-1][0]) + width > WIDTH:
            blocks.append([_padded(name, room) for name in names])
        blocks[-1] = [line + entry.rjust(width) for line, entry in zip(blocks[-1], column, strict=True)]
    body = "\n\n".join("\n".join(map(str.rstrip, _ruled(block))) for block in blocks)
    return "\n".join(filter(None, (paragraphs([table.title]), body, paragraphs(table.notes))))


def _padded(name: str, room: int) -> str:
    return name.ljust(room) if len(name) <= room else f"{paragraphs([name])}\n{'':{room}}"


def _ruled(lines: Sequence[str]) -> list[str]:
    return [lines[0], "─" * len(lines[0]), *lines[1:]]


def _remarks(run: Run) -> list[str]:
    remarks = sorted(findings.remarks(run), key=lambda remark: remark[1].status in ("inaccurate", "skipped"))
    groups = defaultdict(list)
    for case, cell in remarks:
        groups[cell.solver, cell.message if len(remarks) <= MOST_REMARKS else ""].append((case, cell))
    return [
        f"{cell.solver}: {cell.status} on {label(run, case)}. {cell.message}"
        + f" Not ok in {text.count(len(more), 'more case')}." * bool(more)
        for (case, cell), *more in groups.values()
    ]
