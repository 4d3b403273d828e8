"""Chooses the plots of a run, the most telling first."""

import re
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from matplotlib.figure import Figure

from ...store.cases import Case, Run
from .. import ranking
from ..series import Series, along, by_size, label
from . import bars, curves, grids, tradeoffs

MOST_PLOTS, MOST_SWEEPS = 10, 4
CASES_FOR_A_PROFILE = 6
LONGEST_FILE_NAME = 100


@dataclass(frozen=True)
class Plot:
    name: str
    draw: Callable[[], Figure]
    is_extra: bool = False  # drawn only when all are asked for


def of_run(run: Run, all_plots: bool = False) -> list[Plot]:
    timed = [series for series in by_size(run) if _is_timed(*series.cases)]
    if not timed:
        return []
    is_about_digits = len(timed) > 1 and all(case.facts.hard for case in run.measured)
    speed, accuracy = list(_speed_plots(run, timed)), list(_accuracy_plots(run, timed[0].cases[-1]))
    if is_about_digits:
        return _chosen(accuracy + [replace(plot, is_extra=n > 0) for n, plot in enumerate(speed)], all_plots)
    return _chosen(speed[:1] + accuracy + speed[1:], all_plots)


def of_runs(runs: Mapping[str, Run], all_plots: bool = False) -> list[Plot]:
    """The times of each sweep or lone case, from every run that has it."""
    found: dict[str, Plot] = {}
    for own in reversed(list(runs.values())):
        for series in (series for series in by_size(own) if _is_timed(*series.cases)):
            twins = {name: (run, twin) for name, run in runs.items() if (twin := _twin(series, own, run))}
            found.setdefault(series.title, _time_plot("compare", series, twins))
    return _chosen(found.values(), all_plots)


def save(plots: Iterable[Plot], folder: Path, suffix: str = "png") -> list[Path]:
    folder.mkdir(exist_ok=True, parents=True)
    paths = []
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        for plot in plots:
            paths.append(folder / f"{plot.name}.{suffix}")
            plot.draw().savefig(paths[-1])
    return paths


def with_file_names(plots: Iterable[Plot]) -> list[Plot]:
    named: dict[str, Plot] = {}
    for plot in plots:
        words = plot.name.lower().replace(" (resampled)", "").replace(",", "").replace("×", "x")
        name = re.sub(r"[^a-z0-9_]+", "-", words)[:LONGEST_FILE_NAME].strip("-")
        named[name if name not in named else f"{name}-{len(named)}"] = plot
    return [replace(plot, name=name) for name, plot in named.items()]


def _chosen(plots: Iterable[Plot], all_plots: bool) -> list[Plot]:
    named = with_file_names(plots)
    return named if all_plots else [plot for plot in named if not plot.is_extra][:MOST_PLOTS]


def _speed_plots(run: Run, timed: list[Series]) -> Iterator[Plot]:
    has_sweeps = timed[0].is_sweep
    for n, series in enumerate(timed):
        is_extra = n >= MOST_SWEEPS or (has_sweeps and not series.is_sweep)
        yield replace(_time_plot("time", series, {"": (run, series)}), is_extra=is_extra)
    largest = {series.cases[-1] for series in timed}
    others = [(curves.GAIN, series) for series in along(run, "threads") if series.cases[-1] in largest]
    others += [(measure, series) for series in timed for measure in (curves.MEMORY, curves.RELATIVE)]
    for measure, series in others:
        if series.is_sweep and any(curves.points(measure, run, series, name) for name in ranking.families(run)):
            is_wanted = measure is not curves.RELATIVE or run.manifest.settings.baseline
            is_main = timed[0].cases[-1] in series.cases
            draw = partial(curves.draw, measure, {"": (run, series)})
            yield Plot(f"{measure.name} {series.title}", draw, is_extra=not (is_main and is_wanted))


def _accuracy_plots(run: Run, main: Case) -> Iterator[Plot]:
    timed = [case for case in run.measured if _is_timed(case)]
    if len(run.measured) > 1:
        yield Plot("digits", partial(grids.digits, run))
    if any(case.agreement for case in timed):
        yield Plot("agreement", partial(grids.agreement, run))
    if sum(bool(case.correct) for case in timed) >= CASES_FOR_A_PROFILE:
        yield Plot("profile", partial(tradeoffs.profile, run))
    conditioned = defaultdict(list)
    for case in (case for case in timed if "condition=" in case.key.knobs and case.facts.condition):
        others = re.sub(r"condition=[^,]*,?", "", case.key.knobs).strip(",")
        conditioned[case.key._replace(knobs=others)].append(case)
    for key, cases in conditioned.items():
        if len(cases) > 1:
            title = f"{key.knobs or key.dataset}, {key.rows:,} × {key.features:,}"
            yield Plot(f"condition {title}", partial(tradeoffs.against_condition, run, title, cases))
    # Where solvers have knobs this is the plot to see. Elsewhere one will do: where the digits differ most.
    has_knobs = len(run.identities) > len(ranking.families(run))
    timed.sort(key=lambda case: (has_knobs and case is main, _digits_apart(case)), reverse=True)
    for n, case in enumerate(timed):
        draw = partial(tradeoffs.work_precision, run, case)
        yield Plot(f"work-precision {label(run, case)}", draw, is_extra=n >= (MOST_SWEEPS if has_knobs else 1))


def _time_plot(kind: str, series: Series, sweeps: Mapping[str, tuple[Run, Series]]) -> Plot:
    cases = {name: (run, own.cases[0]) for name, (run, own) in sweeps.items()}
    draw = partial(curves.draw, curves.TIME, sweeps) if series.is_sweep else partial(bars.draw, cases)
    return Plot(f"{kind} {series.title}", draw)


def _twin(series: Series, own: Run, other: Run) -> Series | None:
    cases = tuple(twin for case in series.cases if (twin := other.twin(case, own)))
    return replace(series, cases=cases) if cases else None


def _is_timed(*cases: Case) -> bool:
    return any(cell.time for case in cases for cell in case.cells)


def _digits_apart(case: Case) -> float:
    digits = [cell.digits for cell in case.cells if cell.digits is not None]
    return max(digits) - min(digits)
