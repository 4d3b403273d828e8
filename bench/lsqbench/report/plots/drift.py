"""Draws two runs together."""

from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from ...store.records import Run
from ..series import Series
from ..summary import seconds
from . import style

OLD = {"mfc": "white", "ls": ":", "lw": 1.0, "ms": 8}


def together(series: Series, old: Run, looks: style.Styles) -> Figure:
    """The new run's series, with the old run's times as hollow markers."""
    earlier = {case.key: case for case in old.cases}
    figure, axes = style.with_legend(f"Old and new: {series.title}", list(looks))
    crossed, last = False, dict.fromkeys(looks, 0.0)
    for column, solver in enumerate(looks):
        for cases, look in (([earlier.get(c.key) for c in series.cases], OLD), (series.cases, {"ls": "-"})):
            cells = [case.cell(solver) if case else None for case in cases]
            xs = series.sizes if len(series.cases) > 1 else [column]
            points = [
                (x, seconds(cell), cell.status) for x, cell in zip(xs, cells, strict=True) if cell and cell.samples
            ]
            axes.plot([x for x, _, _ in points], [y for _, y, _ in points], **looks[solver] | look)
            for x, y, status in points:
                last[solver] = y
                if status != "ok":
                    axes.plot(x, y, **style.CROSS)
                    crossed = True
    if any(last.values()):
        style.log_axis(axes, "y", style.tick_seconds)
    if len(series.cases) > 1:
        axes.set_xlim(series.sizes[0] / 1.3, series.sizes[-1] * 1.3)
        style.log_axis(axes, "x", style.tick_count)
        axes.set(xlabel=series.axis, ylabel="time a call")
    else:
        axes.set(xticks=[], xlabel="solver", ylabel="time a call")
    solid = {solver: look | {"ls": "-"} for solver, look in looks.items()}
    key = Line2D([], [], color="grey", marker="o", **OLD), "the old run"  # type: ignore[arg-type]
    style.legend(axes, solid, sorted(looks, key=lambda solver: -last[solver]), crossed, key)
    return figure
