"""Plots of correct digits: as grids, against the condition number, and against time."""

import statistics
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from ...accuracy.reference import MAX_DIGITS
from ...store.records import Case, Run
from .. import text
from ..series import label
from ..summary import seconds
from ..tables import MARKS, marked_digits
from . import style
from .style import Styles

GUIDE: dict[str, Any] = {"color": "#999999", "lw": 3.0, "alpha": 0.6, "zorder": 1}
SHADES = colormaps["cividis"].with_extremes(bad="#eeeeee")
CELL_WIDTH, CELL_HEIGHT = 0.46, 0.25


def digits_grid(run: Run, cases: Sequence[Case]) -> Figure:
    values = [[cell.digits for cell in case.cells] for case in cases]
    entries = [[marked_digits(cell, cell.digits).strip() for cell in case.cells] for case in cases]
    names = [label(run, case) for case in cases]
    return _heat_map("Correct digits (~ inaccurate, ! wrong)", names, list(run.manifest.solvers), values, entries)


def agreement(run: Run, case: Case) -> Figure:
    pairs = {pair: digits for a, b, digits in case.agreement for pair in ((a, b), (b, a))}
    solvers = [cell.solver for cell in case.cells]
    values = [[pairs.get((a, b)) for b in solvers] for a in solvers]
    names = [text.solver(cell) for cell in case.cells]
    entries = [[text.digits(value) for value in row] for row in values]
    return _heat_map(f"Digits of agreement: {label(run, case)}", names, solvers, values, entries)


def against_condition(title: str, cases: Sequence[Case], looks: Styles) -> Figure:
    cases = sorted(cases, key=lambda case: case.condition)
    figure, axes = style.with_legend(f"Digits against condition number: {title}", list(looks))
    axes.plot([case.condition for case in cases], [case.attainable for case in cases], **GUIDE)
    mean, crossed = {}, False
    for cells in zip(*(case.cells for case in cases), strict=True):
        digits = np.array([cell.digits for cell in cells], float)
        conditions = np.array([case.condition for case in cases])
        bad = np.array([cell.status in MARKS for cell in cells])
        axes.plot(conditions, digits, **looks[cells[0].solver])
        axes.plot(conditions[bad], digits[bad], **style.CROSS)
        mean[cells[0].solver], crossed = np.nansum(digits), crossed or bool(bad.any())
    style.log_axis(axes, "x", style.tick_count)
    _digits_axis(axes, "correct digits")
    axes.set_xlabel("condition number, with columns scaled")
    order = sorted(mean, key=lambda solver: -mean[solver])
    style.legend(axes, looks, order, crossed, (Line2D([], [], **GUIDE), "attainable if stable"))
    return figure


def frontier(title: str, cases: Sequence[Case], looks: Styles) -> Figure:
    """Each solver's mean time and digits. A solver with no answer in a case counts no digits there."""
    figure, axes = style.with_legend(f"Time against digits: {title}", list(looks))
    points, crossed = {}, False
    for cells in zip(*(case.cells for case in cases), strict=True):
        if times := [seconds(cell) for cell in cells if cell.samples]:
            point = statistics.geometric_mean(times), statistics.mean(cell.digits or 0 for cell in cells)
            axes.plot(*point, **style.varied(looks[cells[0].solver], ms=9))
            if any(cell.status in MARKS for cell in cells):
                axes.plot(*point, **style.varied(style.CROSS, ms=16))
                crossed = True
            points[cells[0].solver] = point
    best: list[tuple[float, float]] = []
    for point in sorted(points.values()):
        if not best or point[1] > best[-1][1]:
            best.append(point)
    best.append((max(points.values())[0], best[-1][1]))
    axes.plot(*zip(*best, strict=True), drawstyle="steps-post", **GUIDE)
    style.log_axis(axes, "x", style.tick_seconds)
    _digits_axis(axes, "correct digits" + ", mean over cases" * (len(cases) > 1))
    axes.set_xlabel("time a call" + ", geometric mean over cases" * (len(cases) > 1))
    missing = {f"{solver} (no answer)": look for solver, look in looks.items() if solver not in points}
    dots = {name: look | {"ls": ""} for name, look in (looks | missing).items()}
    order = sorted(points, key=lambda solver: -points[solver][1]) + list(missing)
    style.legend(axes, dots, order, crossed, (Line2D([], [], **GUIDE), "frontier"))
    return figure


def _digits_axis(axes: Axes, name: str) -> None:
    axes.set(ylim=(-0.7, MAX_DIGITS + 0.7), yticks=range(0, 16, 3), ylabel=name)
    axes.grid(axis="y", color="#e6e6e6")


def _heat_map(
    title: str,
    rows: list[str],
    columns: list[str],
    values: list[list[float | None]],
    entries: list[list[str]],
) -> Figure:
    slant = 0.72 * style.room_for(columns) + 0.15
    figure, axes = style.canvas(
        title, left=style.room_for(rows) + 0.3, right=slant, bottom=0.15, top=slant,
        width=CELL_WIDTH * len(columns), height=CELL_HEIGHT * len(rows),
    )  # fmt: skip
    digits = np.array(values, float)
    axes.pcolormesh(digits, cmap=SHADES, vmin=0, vmax=MAX_DIGITS, edgecolors="white", lw=0.5)
    axes.set(ylim=(len(rows), 0))
    axes.set_axis_off()
    for i, name in enumerate(rows):
        axes.text(-0.15, i + 0.5, style.plain(name), size=9, ha="right", va="center")
    for j, name in enumerate(columns):
        axes.text(j + 0.4, -0.2, style.plain(name), size=9, rotation=45, rotation_mode="anchor")
    for (i, j), value in np.ndenumerate(digits):
        if entry := entries[i][j]:
            colour = "white" if value < MAX_DIGITS / 2 else "black"
            axes.text(j + 0.5, i + 0.7, entry, size=8, ha="center", color=colour, clip_on=False, in_layout=False)
    return figure
