"""Options that several commands share, and their parsing."""

import csv
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..errors import UsageError

Solvers = Annotated[
    list[str] | None,
    Option("--solver", "-s", metavar="NAME|FILE.py", help="A solver (NAME:knob=value). Repeat for more."),
]
Targets = Annotated[
    list[str] | None,
    Option("--target", metavar="COLUMN", help="The column of a table to fit; by default the last. Repeat for more."),
]
Predictors = Annotated[str, Option(metavar="A,B", help="The columns to fit it from. Default: all that can be used.")]
Weights = Annotated[str | None, Option(metavar="COLUMN", help="The column that holds each row's weight.")]
Categorical = Annotated[str, Option(metavar="A,B", help="Columns to take as categories, whatever they hold.")]
Exclude = Annotated[str, Option(metavar="A,B", help="Columns to leave out.")]
Na = Annotated[list[str] | None, Option(metavar="CODE", help='A code for a missing value, or "none". Repeat for more.')]
Sheet = Annotated[str | None, Option(metavar="NAME", help="The sheet of a workbook to read.")]
NoIntercept = Annotated[bool, Option("--no-intercept", help="Fit through the origin.")]
Baseline = Annotated[str | None, Option(metavar="NAME", help="The solver that ratios refer to. Default: the best.")]
NoPlots = Annotated[bool, Option("--no-plots", help="Draw no plots.")]
Folder = Annotated[Path | None, Argument(metavar="[DIR]", help="A run's folder. Default: the latest in ./results.")]


def names(text: str) -> tuple[str, ...]:
    """Quotes keep a name with a comma whole."""
    return tuple(name.strip() for name in next(csv.reader([text], skipinitialspace=True), []) if name.strip())


def numbers(option: str, text: str | None) -> list[float]:
    try:
        return [] if text is None else [float(part) for part in text.split(",")]
    except ValueError:
        raise UsageError(f'--{option} takes numbers between commas, such as 1,2 or 1e3,1e5, not "{text}".') from None
