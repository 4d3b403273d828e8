"""lsqbench report"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from . import options

if TYPE_CHECKING:
    from ..store.cases import Run


def report(
    folders: Annotated[
        list[Path] | None,
        Argument(metavar="[DIR]...", help="Runs' folders; several are drawn together. Default: the latest run."),
    ] = None,
    solvers: Annotated[
        list[str] | None, Option("--solver", "-s", metavar="NAME", help="Show only this solver. Repeat for more.")
    ] = None,
    baseline: options.Baseline = None,
    all_plots: Annotated[bool, Option("--all-plots", help="Draw every plot, not only the ten most telling.")] = False,
) -> None:
    """Show a stored run and draw its plots and report again, or draw several runs together."""
    from .. import api
    from ..report import files, tables, terminal, views

    results = [api.load(folder) for folder in folders or [None]]  # type: ignore[list-item]
    runs = views.of({result.folder: result.run for result in results}, solvers or (), baseline)
    folder = results[-1].folder
    if len(results) > 1:
        files.write_together(runs, folder / "compare", all_plots)
        print(f"{terminal.table(tables.side_by_side(runs))}\n\nPlots: {folder / 'compare'}")
        return
    (run,) = runs.values()
    if solvers:  # the whole run's page stays as it is
        files.clear_plots((folder := folder / "selected") / "plots")
    files.write(run, folder, with_plots=True, all_plots=all_plots)
    show(run, folder)


def show(run: "Run", folder: Path) -> None:
    from ..report import terminal

    print(terminal.render(run, f"Report: {folder / 'report.html'}"))
