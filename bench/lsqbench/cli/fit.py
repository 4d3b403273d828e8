"""lsqbench fit"""

import sys
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from .options import Predictors, Solvers, Target, names


def fit(
    dataset: Annotated[str, Argument(metavar="NAME|FILE")],
    solvers: Solvers = None,
    target: Target = None,
    predictors: Predictors = "",
    subsets: Annotated[bool, Option("--subsets", help="Find the best predictors for each subset size.")] = False,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object, and draw nothing.")] = False,
    out: Annotated[Path, Option(metavar="DIR", help="Where to put the plot.")] = Path("results"),
    no_plots: Annotated[bool, Option("--no-plots", help="Draw no plot.")] = False,
) -> None:
    """Look at the fit: its equation, errors and residuals."""
    import msgspec

    from ..report import model, terminal
    from ..runner.fitting import fitted

    chosen = solvers or ([] if as_json or subsets else None)
    result, problem, predicted = fitted(dataset, chosen, target, names(predictors), subsets)
    if as_json:
        sys.stderr.write(terminal.paragraphs([*result["notes"], ""]))
        print(msgspec.json.format(msgspec.json.encode(result).decode(), indent=1))
        return
    print(model.render(result))
    if not no_plots:
        from ..report import plots
        from ..report.plots.model import fit as draw

        plot = plots.Plot(f"fit {result['dataset']}", "", partial(draw, result["dataset"], problem, predicted))
        print("\nPlot:", *plots.save(plots.with_file_names([plot]), out))
