"""A stored run, as Python users get it."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from .report import findings, page, summary, terminal
from .store.cases import Run

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure


@dataclass(frozen=True, repr=False)
class Result:
    folder: Path
    run: Run

    @property
    def summary(self) -> "pd.DataFrame":
        """A row a cell, with the columns of summary.csv."""
        import pandas as pd

        return pd.DataFrame(summary.rows(self.run), columns=summary.COLUMNS)

    @property
    def agreement(self) -> "pd.DataFrame":
        """A row for each pair of solvers in each case."""
        import pandas as pd

        return pd.DataFrame(summary.agreement_rows(self.run), columns=summary.AGREEMENT_COLUMNS)

    @property
    def answer(self) -> list[str]:
        """Who won, any reason for doubt, and what was left out of a table, in sentences."""
        return [*findings.answer(self.run), *findings.caveats(self.run), *findings.left_out(self.run)]

    @property
    def best(self) -> str | None:
        """The name of the fastest correct solver, with its knobs. None if no solver was correct."""
        return findings.best(self.run)

    @property
    def notes(self) -> list[str]:
        """What was read from each table, and which optional solvers were not installed."""
        return list(self.run.manifest.notes)

    def figures(self, all_plots: bool = True) -> dict[str, "Figure"]:
        """The plots, by the names of their files."""
        from .report import plots

        return {plot.name: plot.draw() for plot in plots.of_run(self.run, all_plots)}

    def __repr__(self) -> str:
        return terminal.render(self.run)

    def _repr_html_(self) -> str:
        return page.fragment(self.run)
