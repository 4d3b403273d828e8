"""lsqbench fit"""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from . import options
from .options import names


def fit(
    dataset: Annotated[str, Argument(metavar="NAME|FILE")],
    solvers: options.Solvers = None,
    ridge: Annotated[float | None, Option(metavar="ALPHA", help="A penalty on the slopes' squares.")] = None,
    no_intercept: options.NoIntercept = False,
    targets: options.Targets = None,
    predictors: options.Predictors = "",
    weights: options.Weights = None,
    categorical: options.Categorical = "",
    exclude: options.Exclude = "",
    na: options.Na = None,
    sheet: options.Sheet = None,
    subsets: Annotated[bool, Option("--subsets", help="Find the best predictors for each subset size.")] = False,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object, and draw nothing.")] = False,
    out: Annotated[Path, Option(metavar="DIR", help="Where to put the plot.")] = Path("results"),
    no_plots: options.NoPlots = False,
) -> None:
    """Look at the exact fit: its equation, errors and residuals. The function lsqbench.fit is our fast solver."""
    from .. import api, arrays

    api.check_system()
    from ..catalog.reading import Reading
    from ..describe import describe, words
    from ..report.terminal import paragraphs

    reading = Reading(
        targets=tuple(targets or ()),
        predictors=names(predictors),
        weights=weights,
        categorical=names(categorical),
        exclude=names(exclude),
        na=tuple(na or ()),
        sheet=sheet,
        intercept=not no_intercept,
    )
    chosen = solvers or ([] if as_json or subsets else None)
    found = describe(dataset, chosen, reading, () if ridge is None else (arrays.penalty(ridge),), subsets)
    if as_json:
        sys.stderr.write(f"{paragraphs(found.notes)}\n" if found.notes else "")
        print(found.as_json())
        return
    print(words.render(found))
    if not no_plots:
        from ..describe import plot

        print("\nPlot:", *plot.save(found, out))
