"""Writes everything in a run's folder that is derived from its measurements."""

from pathlib import Path

from ..store.records import Run
from . import page, summary


def write(run: Run, folder: Path, with_plots: bool) -> None:
    summary.write(run, folder)
    pictures = []
    if with_plots:
        from . import plots  # matplotlib takes half a second to import

        chosen = plots.of_run(run)
        paths = plots.save(chosen, folder / "plots")
        pictures = [(path, plot.dataset, plot.caption) for path, plot in zip(paths, chosen, strict=True)]
    (folder / "report.html").write_text(page.render(run, pictures), encoding="utf-8")
