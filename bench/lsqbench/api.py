"""The Python interface. The command line is a thin layer over it."""

import math
import os
import shlex
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .catalog.datasets import DatasetSpec
from .catalog.solvers import SolverSpec
from .errors import UsageError
from .report import files, findings, page, summary, terminal
from .report.progress import Display
from .runner import loop, setup
from .store import folder as store
from .store.records import Run, Settings

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

Folder = str | os.PathLike[str]
Sizes = float | Iterable[float]


@dataclass(frozen=True, repr=False)
class Result:
    """A stored run."""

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
        """Who won and who was wrong, in sentences."""
        return findings.answer(self.run)

    def figures(self) -> dict[str, "Figure"]:
        """The plots, by the names of their files."""
        from .report import plots

        return {plot.name: plot.draw() for plot in plots.of_run(self.run)}

    def __repr__(self) -> str:
        return terminal.render(self.run)

    def _repr_html_(self) -> str:
        return page.fragment(self.run)


def load(folder: Folder | None = None) -> Result:
    """Opens a stored run; by default the latest under ./results."""
    path = Path(folder) if folder else store.latest()
    return Result(path, store.read(path))


def run(
    solvers: SolverSpec | setup.SolverSpecs = (),
    datasets: DatasetSpec | Sequence[DatasetSpec] = (),
    *,
    suite: str = "default",
    rows: Sizes = (),
    features: Sizes = (),
    target: str | None = None,
    predictors: Iterable[str] = (),
    threads: Sizes = (),
    timeout: float | None = None,
    digits: float | None = None,
    env: Mapping[str, Folder] | None = None,
    seed: int = 0,
    scheduler: Any = None,
    out: Folder | None = None,
    resume: Folder | None = None,
    plots: bool = True,
    progress: bool = True,
) -> Result:
    """Times and checks solvers on datasets, and stores the run. The suite supplies whatever is not named.

    A solver is a name, a path or a function; a dict gives them names of your choice. A dataset is a name,
    a path, (X, y) or a DataFrame. `scheduler` is a Dask Client or its address.
    """
    settings = Settings(
        suite=suite,
        rows=_sizes("rows", rows),
        features=_sizes("features", features),
        threads=_sizes("threads", threads),
        target=None if target is None else str(target),
        predictors=(predictors,) if isinstance(predictors, str) else tuple(map(str, predictors)),
        timeout=None if timeout is None else float(timeout),
        digits=None if digits is None else float(digits),
        env={label: os.fspath(python) for label, python in (env or {}).items()},
        seed=int(seed),
    )
    solver_specs: Any = solvers if isinstance(solvers, list | tuple | Mapping) else [solvers]
    is_one = not isinstance(datasets, list | tuple) or (isinstance(datasets, tuple) and _is_pair(datasets))
    dataset_specs = [datasets] if is_one else datasets
    with ExitStack() as stack:
        client = None
        if scheduler:
            from .runner.cluster import connected

            client = stack.enter_context(connected(scheduler))
        if resume:
            if out or settings != Settings():
                raise UsageError("--resume goes on with the run's own settings. Leave the other options out.")
            folder = Path(resume)
            prepared = setup.resume(folder, store.read(folder).manifest, solver_specs, dataset_specs, not client)
        else:
            prepared = setup.prepare(settings, solver_specs, dataset_specs, not client)
            folder = store.create(Path(out) if out else None)
            store.write_manifest(folder, setup.stored_in(folder, prepared.manifest))
        display = stack.enter_context(Display(progress, prepared.manifest.notes))
        try:
            loop.complete(folder, prepared, display, client)
        except (KeyboardInterrupt, OSError, UsageError) as error:
            if not isinstance(error, UsageError):
                error.add_note(
                    f"Finished cases are saved. Go on with: lsqbench run --resume {shlex.quote(str(folder))}"
                )
            if not isinstance(error, OSError):
                files.write(store.read(folder), folder, with_plots=False)
            raise
    result = load(folder)
    files.write(result.run, folder, plots)
    return result


def _sizes(name: str, sizes: Sizes) -> tuple[int, ...]:
    values = list(sizes) if isinstance(sizes, Iterable) and not isinstance(sizes, str) else [sizes]
    for value in values:
        if isinstance(value, str) or not math.isfinite(value) or value != int(value):
            raise UsageError(f"--{name} takes whole numbers, not {value!r}.")
    return tuple(dict.fromkeys(map(int, values)))


def _is_pair(datasets: tuple[Any, ...]) -> bool:
    """Whether this is a bare (X, y), rather than two datasets."""
    return len(datasets) == 2 and hasattr(datasets[0], "shape") and not hasattr(datasets[1], "columns")
