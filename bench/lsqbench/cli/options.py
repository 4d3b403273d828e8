"""Options that several commands share, and their parsing."""

import csv
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..errors import UsageError

Solvers = Annotated[
    list[str] | None,
    Option("--solver", "-s", metavar="NAME|FILE.py", help="A solver to run. Repeat for more."),
]
Target = Annotated[str | None, Option(metavar="COLUMN", help="The column of a table to fit. Default: the last.")]
Predictors = Annotated[str, Option(metavar="A,B", help="The columns to fit it from. Default: all that can be used.")]
Folder = Annotated[Path | None, Argument(metavar="[DIR]", help="A run's folder. Default: the latest in ./results.")]


def names(text: str) -> list[str]:
    """Quotes keep a name with a comma whole."""
    return [name.strip() for name in next(csv.reader([text], skipinitialspace=True), []) if name.strip()]


def numbers(option: str, text: str | None) -> list[float]:
    try:
        return [] if text is None else [float(part) for part in text.split(",")]
    except ValueError:
        raise UsageError(f'--{option} takes numbers between commas, such as 1,2 or 1e3,1e5, not "{text}".') from None
