"""The times of one case as labelled bars, from one run or from several."""

from collections.abc import Mapping

from matplotlib.figure import Figure

from ...status import Status
from ...store.cases import Case, Cell, Run
from .. import ranking, text
from ..series import label
from . import style

# Times that span more than this get a logarithmic axis, on which the short bars can still be seen.
WIDEST_LINEAR = 40
BAR_LINES = 1.25


def draw(cases: Mapping[str, tuple[Run, Case]]) -> Figure:
    """`cases` has the same case from each run, by the run's label."""
    looks = style.looks(identity for run, _ in cases.values() for identity in run.manifest.variants)
    last_run, last = [*cases.values()][-1]
    bars: list[tuple[str, Cell]] = []
    for family in dict.fromkeys(name for run, case in [*cases.values()][::-1] for name in _order(run, case)):
        for name, (run, case) in cases.items():
            if family in _order(run, case):
                cell = ranking.best_variant(run, case, family)
                bars.append((f"{cell.solver} · {name}" if len(cases) > 1 else cell.solver, cell))
    base = ranking.reference(last_run, last)
    names = [name for name, _ in bars]
    note = f"Ratios are to {base.solver}." if base else ""
    figure, axes = style.canvas(
        f"Time: {label(last_run, last)}",
        note,
        left=style.room_for(names) + 0.35,
        right=3.6,
        lines=int(BAR_LINES * len(bars)),
    )
    times = [cell.seconds for _, cell in bars if cell.time] or [1.0]
    is_log = max(times) > WIDEST_LINEAR * min(times)
    start = min(times) / 3 if is_log else 0
    for row, (_, cell) in enumerate(bars):
        colour, is_ok = looks[cell.solver].colour, cell.status is Status.OK
        if cell.time:
            fill = {"color": colour} if is_ok else {"color": "white", "edgecolor": colour, "hatch": "///"}
            axes.barh(row, cell.seconds - start, 0.7, start, **fill)  # type: ignore[arg-type]
            axes.plot([cell.time.low, cell.time.high], [row, row], color="black", lw=1)
        place, ink = (cell.time.high if cell.time else start, row), "black" if is_ok else "#b00000"
        axes.annotate(
            _words(cell, base), place, (6, 0), textcoords="offset points", va="center", size=style.POINTS, color=ink
        )
    axes.set_xlim(start, max(cell.time.high if cell.time else min(times) for _, cell in bars))
    if is_log:
        style.log_axis(axes, "x", style.tick_seconds)
    else:
        axes.locator_params(axis="x", nbins=4)
        axes.xaxis.set_major_formatter(lambda value, _: style.tick_seconds(value) if value > 0 else "0")
    axes.set_yticks(range(len(bars)), list(map(style.plain, names)))
    axes.tick_params(axis="y", length=0)
    for tick, (_, cell) in zip(axes.get_yticklabels(), bars, strict=True):
        tick.set_fontweight(looks[cell.solver].type()["weight"])
    axes.set(ylim=(len(bars) - 0.4, -0.6), xlabel="time a call, on a log scale" if is_log else "time a call")
    return figure


def _order(run: Run, case: Case) -> list[str]:
    cells = [cell for cell in ranking.fastest_first(case) if cell.status.ran or cell.status is Status.SKIPPED]
    return list(dict.fromkeys(map(run.family, cells)))


def _words(cell: Cell, base: Cell | None) -> str:
    if not cell.time:
        return cell.status.value
    parts = [text.seconds(cell.seconds)]
    if base and base is not cell:
        parts.append(text.versus(cell.seconds / base.seconds))
    if cell.status is not Status.OK:
        parts.append(cell.status.value)
    if cell.is_disturbed:
        parts.append("disturbed")
    return ",  ".join(parts)
