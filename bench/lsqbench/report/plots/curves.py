"""One measure for every solver along a sweep, from one run or from several."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from ...status import Status
from ...store.cases import Case, Cell, Run
from ...timing.stats import Interval
from .. import ranking
from ..series import Series
from . import style
from .style import Look

# A log axis cannot show zero, and the kernel counts nothing smaller than a page.
SMALLEST_BYTES = 1000


@dataclass(frozen=True)
class Measure:
    name: str
    title: str
    label: str
    write: Callable[[float], str]
    of: Callable[[Run, Series, Case, Cell], Interval | None]  # of a cell that has a time


@dataclass(frozen=True)
class Point:
    size: int
    value: Interval
    cell: Cell


def _relative(run: Run, series: Series, case: Case, cell: Cell) -> Interval | None:
    base = ranking.reference(run, case)
    return (Interval(1, 1, 1) if base is cell else case.ratio(cell, base)) if base else None


def _memory(run: Run, series: Series, case: Case, cell: Cell) -> Interval | None:
    peak = cell.outcome.peak_bytes
    return None if peak is None else Interval(*[max(peak, SMALLEST_BYTES)] * 3)


def _gain(run: Run, series: Series, case: Case, cell: Cell) -> Interval | None:
    base = series.cases[0].cell(cell.solver)
    return Interval(*[base.seconds / cell.seconds] * 3) if base and base.time else None


TIME = Measure("time", "Time", "time a call", style.tick_seconds, lambda run, series, case, cell: cell.time)
RELATIVE = Measure("speed", "Relative time", "times as long", style.tick_times, _relative)
MEMORY = Measure("memory", "Peak memory", "memory beyond the input", style.tick_bytes, _memory)
GAIN = Measure("threads", "Gain from threads", "times as fast as with the fewest", style.tick_times, _gain)


def points(measure: Measure, run: Run, series: Series, family: str) -> list[Point]:
    cells = (
        (size, case, ranking.best_variant(run, case, family))
        for size, case in zip(series.sizes, series.cases, strict=True)
    )
    return [
        Point(size, value, cell)
        for size, case, cell in cells
        if cell.time and (value := measure.of(run, series, case, cell))
    ]


def draw(measure: Measure, sweeps: Mapping[str, tuple[Run, Series]]) -> Figure:
    """`sweeps` has the same sweep from each run, by the run's label. The last run's lines are solid."""
    looks = style.looks(identity for run, _ in sweeps.values() for identity in run.manifest.variants)
    dashes = {name: style.DASHES[n % len(style.DASHES)] for n, name in enumerate(reversed(list(sweeps)))}
    curves = {
        (name, family): curve
        for name, (run, series) in sweeps.items()
        for family in ranking.families(run)
        if (curve := points(measure, run, series, family))
    }
    run, series = [*sweeps.values()][-1]
    sizes = sorted({size for _, each in sweeps.values() for size in each.sizes})
    ends = {family: (name, curve[-1]) for (name, family), curve in curves.items()}
    in_margin = [family for family, (_, end) in ends.items() if end.size == sizes[-1]]
    figure, axes = style.canvas(
        f"{measure.title}: {series.title}",
        _note(measure, run, [point.cell for curve in curves.values() for point in curve]),
        right=style.room_for(in_margin) + 0.5,
        lines=len(in_margin),
    )
    for (name, family), curve in curves.items():
        _draw_curve(axes, measure, curve, looks[family], dashes[name] if len(sweeps) > 1 else "")
    style.log_axis(axes, "y", measure.write)
    style.log_axis(axes, "x", style.tick_count)
    margin = (sizes[-1] / sizes[0]) ** 0.03
    axes.set(xlim=(sizes[0] / margin, sizes[-1] * margin), xlabel=series.axis, ylabel=measure.label)
    if series.axis == "threads" or sizes[-1] < 10 * sizes[0]:
        axes.set_xticks(sizes)
    style.label_ends(axes, [(family, sizes[-1], ends[family][1].value.middle, looks[family]) for family in in_margin])
    for family, (name, end) in ends.items():
        if family not in in_margin:
            _label_early_end(axes, family, end, *sweeps[name], looks[family])
    if len(sweeps) > 1:
        handles = [Line2D([], [], color=style.GREY, lw=2, ls=dashes[name]) for name in sweeps]
        axes.legend(handles, list(map(style.plain, sweeps)), loc="best", frameon=False, fontsize=style.POINTS)
    return figure


def _draw_curve(axes: Axes, measure: Measure, curve: list[Point], look: Look, dashes: str) -> None:
    sizes, (middles, lows, highs) = [p.size for p in curve], zip(*(p.value for p in curve), strict=True)
    axes.plot(
        sizes, middles, **look.line(ls=dashes or look.dashes, mfc="white" if dashes not in ("", "-") else look.colour)
    )
    axes.fill_between(sizes, lows, highs, color=look.colour, alpha=0.15, lw=0)
    if wrong := [(p.size, p.value.middle) for p in curve if p.cell.status is not Status.OK]:
        axes.plot(*zip(*wrong, strict=True), **style.RING)
    if measure is TIME and (resident := [(p.size, p.cell.resident_seconds) for p in curve if p.cell.resident_seconds]):
        axes.plot(*zip(*resident, strict=True), **look.line(mfc="white", lw=0.7))


def _label_early_end(axes: Axes, family: str, end: Point, run: Run, series: Series, look: Look) -> None:
    """In words, and at the last real point: a marker for a cell with no time would pass for one more."""
    later = [case for size, case in zip(series.sizes, series.cases, strict=True) if size > end.size]
    cell = ranking.best_variant(run, later[0], family) if later else None
    words = style.plain(family) + (f" (then {cell.status})" if cell and not cell.time else "")
    box = {"fc": "white", "ec": "none", "alpha": 0.75, "pad": 0.5}
    left, right = axes.get_xlim()
    # Towards the wider side, so that it cannot run into the labels in the margin.
    offset, side = ((-12, 6), "right") if end.size**2 > left * right else ((10, 0), "left")
    at = (end.size, end.value.middle)
    axes.annotate(words, at, offset, textcoords="offset points", ha=side, va="center", bbox=box, **look.type())


def _note(measure: Measure, run: Run, cells: list[Cell]) -> str:
    notes = ["Higher is better." if measure is GAIN else "Lower is better."]
    if measure is RELATIVE:
        notes.append(f"Against {run.manifest.settings.baseline or 'the fastest correct solver'}.")
    if any(cell.status is not Status.OK for cell in cells):
        notes.append("A red ring marks a wrong or inaccurate answer.")
    if measure is not MEMORY and any(cell.is_disturbed for cell in cells):
        notes.append("The machine was busy: some points may read slow.")
    if measure is TIME and any(cell.resident_seconds for cell in cells):
        notes.append("Thin lines: data already on the card.")
    return " ".join(notes)
