"""Plots one measure for every solver: as curves along a sweep, or as bars for a single case."""

import math
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from ...store.records import Case, Cell
from ...timing import stats
from ...timing.stats import Interval
from .. import text
from ..findings import BASELINE, fastest_first
from ..series import Series
from ..summary import seconds
from . import style
from .style import Styles

# A log axis cannot show zero, and the kernel counts nothing smaller than a page.
SMALLEST_BYTES = 1000


@dataclass(frozen=True)
class Measure:
    name: str
    title: str
    label: str
    write: Callable[[float], str]
    of: Callable[[Series, Case, Cell], Interval | None]


def _speed(series: Series, case: Case, cell: Cell) -> Interval | None:
    base = case.cell(BASELINE)
    return stats.ratio(base.samples, cell.samples) if base and base.samples else None


def _memory(series: Series, case: Case, cell: Cell) -> Interval | None:
    return None if cell.peak_bytes is None else stats.estimate([max(cell.peak_bytes, SMALLEST_BYTES)])


def _gain(series: Series, case: Case, cell: Cell) -> Interval | None:
    base = series.cases[0].cell(cell.solver)
    return stats.estimate([seconds(base) / sample for sample in cell.samples]) if base and base.samples else None


TIME = Measure("time", "Time", "time a call", style.tick_seconds, lambda _, __, cell: stats.estimate(cell.samples))
SPEED = Measure("speed", f"Speed against {BASELINE}", f"times as fast as {BASELINE}", style.tick_times, _speed)
MEMORY = Measure("memory", "Peak memory", "memory beyond the input", style.tick_bytes, _memory)
GAIN = Measure("threads", "Gain from threads", "times as fast as with the fewest", style.tick_times, _gain)


def has_data(measure: Measure, series: Series) -> bool:
    return any(measure.of(series, case, cell) for case in series.cases for cell in case.cells if cell.samples)


def draw(measure: Measure, series: Series, looks: Styles) -> Figure:
    return (_curves if len(series.cases) > 1 else _bars)(measure, series, looks)


def _curves(measure: Measure, series: Series, looks: Styles) -> Figure:
    untimed: dict[str, dict[int, list[str]]] = defaultdict(lambda: defaultdict(list))
    points: dict[str, list[tuple[int, Interval, Cell]]] = {solver: [] for solver in looks}
    for size, case in zip(series.sizes, series.cases, strict=True):
        for cell in case.cells:
            if not cell.samples:
                untimed[cell.status if cell.status in ("skipped", "unavailable") else "failed"][size].append(
                    cell.solver
                )
            elif value := measure.of(series, case, cell):
                points[cell.solver].append((size, value, cell))
    figure, axes = style.with_legend(f"{measure.title}: {series.title}", list(looks), style.LINE * len(untimed))
    crosses = [(size, v.middle) for curve in points.values() for size, v, cell in curve if cell.status != "ok"]
    for solver, curve in points.items():
        sizes = [size for size, _, _ in curve]
        axes.plot(sizes, [value.middle for _, value, _ in curve], **looks[solver])
        lows, highs = [[getattr(value, end) for _, value, _ in curve] for end in ("low", "high")]
        axes.fill_between(sizes, lows, highs, color=looks[solver]["color"], alpha=0.18, lw=0)
        if measure is TIME and (resident := [(x, c.resident_samples) for x, _, c in curve if c.resident_samples]):
            values = [(size, stats.estimate(samples).middle) for size, samples in resident]
            axes.plot(*zip(*values, strict=True), **style.varied(looks[solver], mfc="white", lw=0.6))
    axes.plot([x for x, _ in crosses], [y for _, y in crosses], **style.CROSS)
    style.log_axis(axes, "y", measure.write)
    style.log_axis(axes, "x", style.tick_count)
    margin = (series.sizes[-1] / series.sizes[0]) ** 0.05
    axes.set(xlim=(series.sizes[0] / margin, series.sizes[-1] * margin), xlabel=series.axis, ylabel=measure.label)
    if series.axis == "threads" or series.sizes[-1] < 10 * series.sizes[0]:
        axes.set_xticks(series.sizes)
    _mark_untimed(axes, untimed, looks)
    order = sorted(points, key=lambda solver: -points[solver][-1][1].middle if points[solver] else math.inf)
    on_card = measure is TIME and any(cell.resident_samples for case in series.cases for cell in case.cells)
    hollow = Line2D([], [], color="grey", marker="o", mfc="white", lw=0.6), "already on the card"
    style.legend(axes, looks, order, bool(crosses), *[hollow] * on_card)
    return figure


def _mark_untimed(axes: Axes, untimed: dict[str, dict[int, list[str]]], looks: Styles) -> None:
    """Cells with no time get their markers in labelled rows above the plot."""
    low, high = axes.get_xlim()
    for row, (status, sizes) in enumerate(untimed.items()):
        height = 1 + (row + 0.7) * style.LINE * 100 / axes.bbox.height
        axes.text(-0.01, height, status, transform=axes.transAxes, ha="right", va="center", size=9, color="#b00000")
        for size, solvers in sizes.items():
            for i, solver in enumerate(solvers):
                x = math.log(size / low, high / low) + 0.02 * (i - (len(solvers) - 1) / 2)
                axes.plot(x, height, transform=axes.transAxes, clip_on=False, **looks[solver])


def _bars(measure: Measure, series: Series, looks: Styles) -> Figure:
    case = series.cases[0]
    cells = fastest_first(case)
    names = [text.solver(cell) for cell in cells]
    title = f"{measure.title}: {series.title}"
    figure, axes = style.canvas(title, left=style.room_for(names) + 0.3, height=0.28 * len(cells) + 0.2)
    for row, cell in enumerate(cells):
        if cell.samples and (value := measure.of(series, case, cell)):
            axes.plot([value.low, value.high], [row, row], color=looks[cell.solver]["color"], lw=2)
            axes.plot(value.middle, row, **style.varied(looks[cell.solver], ms=8))
            if cell.status != "ok":
                axes.plot(value.middle, row, **style.CROSS)
    style.log_axis(axes, "x", measure.write)
    axes.set_yticks(range(len(cells)), [style.plain(name) for name in names])
    axes.grid(axis="y", color="#f0f0f0")
    axes.set(ylim=(len(cells) - 0.4, -0.6), xlabel=measure.label)
    return figure
