"""Lays results out for a terminal."""

import shutil
import textwrap
from collections.abc import Iterable

from ..errors import printable
from ..status import Status
from ..store.cases import Run
from . import findings, ranking, tables
from .series import label
from .tables import Table

# Longer lines are hard to read, however wide the terminal.
WIDEST, NARROWEST = 120, 40


def width() -> int:
    return min(max(shutil.get_terminal_size().columns, NARROWEST), WIDEST)


def render(run: Run, report: str = "") -> str:
    """Ends with the answer. `report` says where the page is."""
    blocks = [
        paragraphs(run.manifest.notes),
        *map(table, tables.main(run)),
        paragraphs([*_messages(run), *findings.caveats(run), f"{findings.ending(run)} {report}".strip()]),
        paragraphs(findings.answer(run)),
    ]
    return "\n\n".join(filter(None, blocks))


def paragraphs(lines: Iterable[str], indent: int = 2) -> str:
    wrapper = textwrap.TextWrapper(
        width(), subsequent_indent=" " * indent, break_on_hyphens=False, break_long_words=False
    )
    return "\n".join(wrapper.fill(printable(line)) for line in lines if line)


def table(table: Table) -> str:
    """Columns that do not fit go on to another block, which repeats the first. A last column of words is cut short."""
    rows = ([printable(entry) for entry in row] for row in (table.header, *table.rows))
    names, *columns = zip(*rows, strict=True)
    uncut = columns[:-1] if len(columns) in table.words else columns
    needed = sum(max(map(len, column)) + 2 for column in uncut)
    room = min(max(map(len, names)), max(width() - needed, width() // 3))
    blocks: list[list[str]] = []
    for j, column in enumerate(columns, 1):
        size = max(map(len, column))
        if j == len(columns) and j in table.words and blocks:
            size = min(size, max(width() - len(blocks[-1][0]) - 2, len(column[0])))
        if not blocks or len(blocks[-1][0]) + 2 + size > width():
            blocks.append([_padded(name, room) for name in names])
        entries = [_cut(entry, size).ljust(size) if j in table.words else entry.rjust(size) for entry in column]
        blocks[-1] = [f"{line}  {entry}" for line, entry in zip(blocks[-1], entries, strict=True)]
    body = "\n\n".join("\n".join(map(str.rstrip, block)) for block in blocks)
    return "\n".join(filter(None, (paragraphs([table.title]), body, paragraphs(table.notes))))


def _padded(name: str, room: int) -> str:
    """A name too long for its column gets a line of its own."""
    return name.ljust(room) if len(name) <= room else f"{paragraphs([name])}\n{'':{room}}"


def _cut(entry: str, size: int) -> str:
    """After a whole word, if one fits."""
    return entry if len(entry) <= size else (entry[: size - 1].rpartition(" ")[0] or entry[: size - 1]) + "…"


def _messages(run: Run) -> list[str]:
    """In a small run, the first reason why each solver failed or could not run. A large one leaves it to the page."""
    found = []
    for standing in ranking.standings(run) if findings.is_small(run) else ():
        cells = [(case, ranking.best_variant(run, case, standing.family)) for case in run.measured]
        absent = [(case, cell) for case, cell in cells if cell.status is Status.UNAVAILABLE]
        for case, cell in (standing.faults or absent)[:1]:
            where = f" on {label(run, case)}" if cell.status.ran and len(run.measured) > 1 else ""
            found.append(f"{cell.solver}: {cell.status}{where}. {cell.message}")
    return found
