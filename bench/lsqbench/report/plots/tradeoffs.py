"""Digits against time and against the condition number, and the performance profile."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ...catalog.specs import KNOB, Spec
from ...status import Status
from ...store.cases import Case, Cell, Run
from .. import ranking
from ..series import label
from . import style


def work_precision(run: Run, case: Case) -> Figure:
    """A curve through the variants of a solver that differ only in numbers, and a point for each of the others."""
    looks = style.looks(run.manifest.variants)
    curves = defaultdict(list)
    timed = [cell for cell in case.cells if cell.time]
    for cell in sorted(timed, key=lambda cell: (min(cell.digits or 0, 14), cell.seconds)):
        curves[":".join(filter(None, [run.family(cell), _knobs(run, cell)[0]]))].append(cell)
    looks = {name: looks[cells[0].solver] for name, cells in curves.items()}
    has_variants = any(len(cells) > 1 for cells in curves.values())
    note = "Lower right is better." + (" A hollow point is a solver's default setting." if has_variants else "")
    figure, axes = style.canvas(
        f"Time against digits: {label(run, case)}", note, right=style.room_for(curves) + 0.5, lines=len(curves)
    )
    for family, cells in curves.items():
        axes.plot([cell.digits for cell in cells], [cell.seconds for cell in cells], **looks[family].line(ms=9))  # type: ignore[arg-type]
        if len(cells) > 1 and (default := case.cell(family)) and default.time:
            axes.plot(default.digits or 0, default.seconds, **looks[family].line(ms=11, mfc="white", mew=2, zorder=5))
    style.log_axis(axes, "y", style.tick_seconds)
    axes.set(xlim=(-0.5, 15.5), xticks=range(0, 16, 3), xlabel="correct digits", ylabel="time a call")
    _label_settings(axes, run, timed)
    if required := case.facts.required_digits:
        axes.axvline(required, **style.GUIDE)
        axes.axvspan(-0.5, required, color="#d00000", alpha=0.04, lw=0)
        axes.text(
            required,
            0.98,
            f" {required:g} asked for",
            transform=axes.get_xaxis_transform(),
            va="top",
            size=12,
            color=style.GREY,
        )
    style.label_points(
        axes, [(family, cells[-1].digits or 0, cells[-1].seconds, looks[family]) for family, cells in curves.items()]
    )
    return figure


def against_condition(run: Run, title: str, cases: Sequence[Case]) -> Figure:
    looks, families = style.looks(run.manifest.variants), ranking.families(run)
    cases = sorted(cases, key=lambda case: case.facts.condition or 0)
    conditions = np.array([case.facts.condition for case in cases], float)
    note = "Higher is better. The dashed line is what theory grants a stable method in this precision."
    figure, axes = style.canvas(
        f"Digits against condition: {title}", note, right=style.room_for(families) + 0.5, lines=len(families)
    )
    axes.plot(conditions, np.array([case.facts.attainable for case in cases], float), **style.GUIDE)
    ends = []
    for family in families:
        digits = np.array([ranking.best_variant(run, case, family).digits for case in cases], float)
        axes.plot(conditions, digits, **looks[family].line())
        ends += [(family, conditions[last], digits[last], looks[family]) for last in np.flatnonzero(digits >= 0)[-1:]]
    style.log_axis(axes, "x", style.tick_power)
    _share_axis(axes, 15, "correct digits")
    axes.set(yticks=range(0, 16, 3), xlabel="condition number, with columns scaled")
    style.label_ends(axes, ends)
    return figure


def profile(run: Run) -> Figure:
    """Dolan and Moré's: the share of the cases that each solver gets right within a factor of the best time."""
    looks, cases = style.looks(run.manifest.variants), [case for case in run.measured if case.correct]
    ratios = {}
    for family in ranking.families(run):
        cells = [(case, ranking.best_variant(run, case, family)) for case in cases]
        if own := sorted(case.factor(cell, case.correct[0]) for case, cell in cells if cell.status is Status.OK):
            ratios[family] = own
    note = "Upper left is better. A curve stops short of 100% by the cases that its solver got wrong or did not run."
    figure, axes = style.canvas(
        f"Performance profile over {len(cases)} cases", note, right=style.room_for(ratios) + 0.5, lines=len(ratios)
    )
    widest = 1.5 * max(own[-1] for own in ratios.values())
    for family, own in ratios.items():
        shares = 100 * np.arange(len(own) + 1) / len(cases)
        axes.step(
            [own[0], *own, widest], [*shares, shares[-1]], where="post", **looks[family].line(markevery=[len(own)])
        )
    axes.set_xlim(0.9, widest)
    style.log_axis(axes, "x", style.tick_times)
    _share_axis(axes, 100, "% of cases")
    axes.set_xlabel("right, and within this factor of the fastest correct solver")
    style.label_ends(
        axes, [(family, widest, 100 * len(own) / len(cases), looks[family]) for family, own in ratios.items()]
    )
    return figure


def _label_settings(axes: Axes, run: Run, cells: list[Cell]) -> None:
    """A label that would cover another is left out."""
    taken: list[np.ndarray] = []
    for cell in cells:
        place, numbers = (cell.digits or 0, cell.seconds), _knobs(run, cell)[1]
        inches, room = axes.transData.transform(place) / style.DPI, (0.085 * len(numbers), 0.18)
        if numbers and not any((abs(inches - other) < room).all() for other in taken):
            taken.append(inches)
            axes.annotate(
                style.plain(numbers), place, (-4, 8), textcoords="offset points", ha="right", size=11, color=style.GREY
            )


def _knobs(run: Run, cell: Cell) -> tuple[str, str]:
    """Those that choose a method, and those that are numbers."""
    words, numbers = list[str](), list[str]()
    spec = Spec(knobs=dict(KNOB.findall(run.identities[cell.solver].knobs)))
    for name, value in spec.arguments.items():
        (numbers if type(value) in (int, float) else words).append(f"{name}={spec.knobs[name]}")
    return ",".join(words), ",".join(numbers)


def _share_axis(axes: Axes, most: float, name: str) -> None:
    axes.set(ylim=(-0.04 * most, 1.04 * most), ylabel=name)
    axes.grid(axis="y", color="#e6e6e6")
