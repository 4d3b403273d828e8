"""The Python interface. The command line is a thin layer over it."""

import math
import os
import shlex
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import arrays
from .catalog.datasets import DatasetSpec
from .catalog.reading import Reading
from .catalog.solvers import SolverSpec, SolverSpecs
from .errors import UsageError
from .report import files, gate
from .report.progress import Display
from .result import Result
from .store import folder as store
from .store.records import Settings

if TYPE_CHECKING:
    from .runner.check import Check

Folder = str | os.PathLike[str]
Numbers = float | Iterable[float]
Names = str | Iterable[str]


class Interrupted(KeyboardInterrupt):
    """Ctrl-C during a run. `result` has what was measured until then."""

    def __init__(self, result: Result) -> None:
        self.result = result


def load(folder: Folder | None = None) -> Result:
    """Opens a stored run; by default the latest under ./results."""
    path = Path(folder) if folder else store.latest()
    return Result(path, store.read(path))


def run(
    solvers: SolverSpec | SolverSpecs = (),
    datasets: DatasetSpec | Sequence[DatasetSpec] = (),
    *,
    suite: str = "default",
    rows: Numbers = (),
    features: Numbers = (),
    ridge: Numbers = (),
    no_intercept: bool = False,
    target: Names | None = None,
    predictors: Names = (),
    weights: str | None = None,
    categorical: Names = (),
    exclude: Names = (),
    na: Names | Numbers = (),
    sheet: str | None = None,
    threads: Numbers = (),
    budget: float | None = None,
    timeout: float | None = None,
    digits: float | None = None,
    baseline: str | None = None,
    env: Mapping[str, Folder] | None = None,
    seed: int = 0,
    scheduler: Any = None,
    out: Folder | None = None,
    resume: Folder | None = None,
    add_to: Folder | None = None,
    plots: bool = True,
    progress: bool = True,
) -> Result:
    """Times and checks solvers on datasets, and stores the run. The suite supplies whatever is not named.

    A solver is a name, a path, a function, a partial of one or a scikit-learn estimator; a dict gives them names of
    your choice. A dataset is a name, a path, (X, y), a Problem or a DataFrame. `scheduler` is a Dask Client or its
    address.
    """
    check_system()
    from .runner import session, setup

    settings = Settings(
        suite=suite,
        rows=_sizes("rows", rows),
        features=_sizes("features", features),
        threads=_sizes("threads", threads),
        ridge=tuple(dict.fromkeys(map(arrays.penalty, _several(ridge)))),
        reading=Reading(
            targets=_names(target),
            predictors=_names(predictors),
            weights=None if weights is None else _column(weights),
            categorical=_names(categorical),
            exclude=_names(exclude),
            na=_names(na),
            sheet=sheet,
            intercept=not no_intercept,
        ),
        budget=None if budget is None else float(budget),
        timeout=None if timeout is None else float(timeout),
        digits=None if digits is None else float(digits),
        baseline=baseline,
        env={label: os.fspath(python) for label, python in (env or {}).items()},
        seed=int(seed),
    )
    is_one = not isinstance(datasets, list | tuple) or (isinstance(datasets, tuple) and _is_pair(datasets))
    asked = setup.Asked(
        solvers if isinstance(solvers, list | tuple | Mapping) else [solvers],
        [datasets] if is_one else datasets,
        is_local=not scheduler,
    )
    places = session.Places(*(Path(folder) if folder else None for folder in (out, resume, add_to)))
    with session.opened(settings, asked, places, scheduler) as running:
        folder = running.folder
        next_step = f"What was measured is saved. Go on with: lsqbench run --resume {shlex.quote(str(folder))}"
        try:
            with Display(progress, running.log) as display:
                running.complete(display.update)
        except KeyboardInterrupt:
            running.close()
            interrupt = Interrupted(result := load(folder))
            files.write(result.run, folder, with_plots=plots and result.run.is_whole)
            interrupt.add_note(next_step)
            raise interrupt from None
        except OSError as error:
            error.add_note(next_step)
            raise
    result = load(folder)
    try:
        files.write(result.run, folder, plots)
    except OSError as error:
        error.add_note(f"The run is saved. Write its report with: lsqbench report {shlex.quote(str(folder))}")
        raise
    if not result.run.measured:
        failed = result.run.cases[0]
        raise UsageError(f"{failed.key.dataset}: {failed.cells[0].message}")
    return result


def check(solver: SolverSpec, *, timeout: float = 10) -> "Check":
    """Tries a solver against the contract, on easy data and then on hard. The result is true if it passed."""
    check_system()
    from .runner.check import check

    return check(solver, timeout)


def compare(
    old: Folder | Result, new: Folder | Result, *, threshold: float = 10, plots: bool = True
) -> gate.Comparison:
    """What changed between two runs. `threshold` is the slowdown, in percent, that counts as a fault."""
    if not 0 <= threshold < math.inf:
        raise UsageError(f"--threshold must be 0 or more, not {threshold:g}.")
    before, after = (each if isinstance(each, Result) else load(each) for each in (old, new))
    comparison = gate.compare(before.run, after.run, threshold / 100)
    if plots and comparison.changes:
        files.write_together({"old": before.run, "new": after.run}, after.folder / "compare")
    return comparison


def check_system() -> None:
    if os.name == "nt":
        raise UsageError("timing solvers needs Linux or macOS. On Windows, run it under WSL.")


def _several(given: Any) -> list[Any]:
    return (
        [] if given is None else list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    )


def _names(given: Any) -> tuple[str, ...]:
    return tuple(map(str, _several(given)))


def _column(weights: Any) -> str:
    if not isinstance(weights, str | int):
        raise UsageError("weights names a column. For an array, pass lsqbench.Problem(X, y, sample_weight=...).")
    return str(weights)


def _sizes(name: str, sizes: Numbers) -> tuple[int, ...]:
    for value in (values := _several(sizes)):
        if isinstance(value, str) or not math.isfinite(value) or value != int(value):
            raise UsageError(f"--{name} takes whole numbers, not {value!r}.")
    return tuple(dict.fromkeys(map(int, values)))


def _is_pair(datasets: tuple[Any, ...]) -> bool:
    """Whether this is a bare (X, y), rather than two datasets."""
    return len(datasets) == 2 and hasattr(datasets[0], "shape") and not hasattr(datasets[1], "columns")
