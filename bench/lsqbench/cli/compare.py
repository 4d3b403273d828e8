"""lsqbench compare"""

from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from . import options


def compare(
    old: Path,
    new: Path,
    threshold: Annotated[float, Option(metavar="PERCENT", help="The slowdown that counts as a fault.")] = 10,
    no_plots: options.NoPlots = False,
) -> None:
    """Compare two runs. Exits 1 if the new one is slower or less right, and 3 if noise hides the answer."""
    from .. import api

    comparison = api.compare(old, new, threshold=threshold, plots=not no_plots)
    if comparison.changes and not no_plots:
        print(f"Plots: {new / 'compare'}\n")
    print(comparison)
    raise Exit(comparison.exit_status)
