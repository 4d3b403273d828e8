"""lsqbench fit"""

import sys
from typing import Annotated

from typer import Argument, Option

from .options import Predictors, Solvers, Target, names


def fit(
    dataset: Annotated[str, Argument(metavar="NAME|FILE")],
    solvers: Solvers = None,
    target: Target = None,
    predictors: Predictors = "",
    subsets: Annotated[bool, Option("--subsets", help="Also fit every subset of the predictors.")] = False,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Fit one dataset, and print its coefficients and errors."""
    import json

    from ..report import model, terminal
    from ..runner.fitting import fitted

    result = fitted(dataset, solvers or [], target, names(predictors), subsets)
    if result["notes"]:
        print(terminal.paragraphs(result["notes"]), end="\n\n", file=sys.stderr if as_json else sys.stdout)
    print(json.dumps(result, indent=1) if as_json else "\n\n".join(map(terminal.table, model.tables(result))))
