"""Writes everything in a run's folder that is derived from its measurements."""

from collections.abc import Mapping
from pathlib import Path

from ..store.cases import Run
from . import page, summary


def write(run: Run, folder: Path, with_plots: bool, all_plots: bool = False) -> None:
    summary.write(run, folder)
    pictures = []
    if with_plots:
        from . import plots  # matplotlib takes half a second to import

        pictures = plots.save(plots.of_run(run, all_plots), folder / "plots")
    (folder / "report.html").write_text(page.render(run, pictures), encoding="utf-8")


def write_together(runs: Mapping[str, Run], folder: Path, all_plots: bool = False) -> list[Path]:
    from . import plots

    clear_plots(folder)
    return plots.save(plots.of_runs(runs, all_plots), folder)


def clear_plots(folder: Path) -> None:
    """Makes the folder, without the plots of an earlier view."""
    folder.mkdir(parents=True, exist_ok=True)
    for file in folder.glob("*.png"):
        file.unlink()
