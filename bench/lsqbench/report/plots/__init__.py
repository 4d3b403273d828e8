"""Chooses the plots of a run."""

import re
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from matplotlib.figure import Figure

from ...store.records import Run
from .. import findings
from ..series import Series, along, by_size, hardest, label
from . import accuracy, drift, measures, style

LONGEST_FILE_NAME = 100


@dataclass(frozen=True)
class Plot:
    name: str
    dataset: str  # empty for a plot of the whole run
    draw: Callable[[], Figure]
    caption: str = ""


def of_run(run: Run) -> list[Plot]:
    return with_file_names([*_speed_plots(run), *_accuracy_plots(run)]) if run.cases else []


def of_two_runs(old: Run, new: Run) -> list[Plot]:
    looks = style.styles(new.manifest.solvers | old.manifest.solvers)
    sweeps = findings.featured(new) or by_size(new)
    return with_file_names(_plot("compare", series, partial(drift.together, series, old, looks)) for series in sweeps)


def save(plots: Iterable[Plot], folder: Path, suffix: str = "png") -> list[Path]:
    folder.mkdir(exist_ok=True, parents=True)
    paths = []
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        for plot in plots:
            paths.append(folder / f"{plot.name}.{suffix}")
            plot.draw().savefig(paths[-1])
    return paths


def _speed_plots(run: Run) -> Iterator[Plot]:
    looks = style.of_run(run)
    for series in findings.featured(run):
        for measure in (measures.TIME, measures.SPEED, measures.MEMORY):
            if measures.has_data(measure, series):
                plot = _plot(measure.name, series, partial(measures.draw, measure, series, looks))
                is_sweep = measure is measures.TIME and len(series.cases) > 1
                yield replace(plot, caption=" ".join(findings.scaling(series))) if is_sweep else plot
    largest = {series.cases[-1].key for series in by_size(run)}
    for series in along(run, "threads"):
        if len(series.cases) > 1 and series.cases[-1].key in largest and measures.has_data(measures.GAIN, series):
            yield _plot("threads", series, partial(measures.draw, measures.GAIN, series, looks))


def _accuracy_plots(run: Run) -> Iterator[Plot]:
    looks = style.of_run(run)
    yield Plot("digits", "", partial(accuracy.digits_grid, run, run.cases))
    answered = [case for case in run.cases if any(cell.samples for cell in case.cells)]
    hard = [case for case in answered if case.hard]
    if len(hard) > 1 and len({case.machine.hardware for case in hard}) == 1:
        yield Plot("frontier", "", partial(accuracy.frontier, "all hard cases", hard, looks))
    datasets, conditioned = defaultdict(list), defaultdict(list)
    for case in answered:
        datasets[case.dataset].append(case)
        if "condition=" in case.knobs:
            others = re.sub(r"condition=[^,]*,?", "", case.knobs).strip(",")
            conditioned[case.dataset, f"{others or case.dataset}, {case.rows} × {case.features}", case.threads].append(
                case
            )
    for (dataset, title, _), cases in conditioned.items():
        if len(cases) > 1:
            yield Plot(f"condition {title}", dataset, partial(accuracy.against_condition, title, cases, looks))
    for dataset, cases in datasets.items():
        case = hardest(cases)
        if case.agreement:
            yield Plot(f"agreement {dataset}", dataset, partial(accuracy.agreement, run, case))
        if len(datasets) == 1:
            yield Plot(f"frontier {dataset}", dataset, partial(accuracy.frontier, label(run, case), [case], looks))


def _plot(kind: str, series: Series, draw: Callable[[], Figure]) -> Plot:
    return Plot(f"{kind} {series.title.replace(' (resampled)', '')}", series.cases[0].dataset, draw)


def with_file_names(plots: Iterable[Plot]) -> list[Plot]:
    named: dict[str, Plot] = {}
    for plot in plots:
        name = re.sub(r"[^a-z0-9_]+", "-", plot.name.lower().replace(",", "").replace("×", "x"))[
            :LONGEST_FILE_NAME
        ].strip("-")
        named[name if name not in named else f"{name}-{len(named)}"] = plot
    return [replace(plot, name=name) for name, plot in named.items()]
