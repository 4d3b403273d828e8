"""Digits as coloured grids: of each solver in each case, and of each pair of solvers."""

from collections.abc import Sequence

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import QuadMesh
from matplotlib.figure import Figure

from ...store.cases import Case, Run
from .. import ranking, text
from ..series import label
from ..tables import marked_digits
from . import style

MOST_DIGITS = 15
SHADES = colormaps["cividis"].with_extremes(bad="white")
CELL_WIDTH = 0.56
MOST_PANELS = 3


def digits(run: Run) -> Figure:
    """The cases in which a solver fell short or, if none did, all of them."""
    standings = [standing for standing in ranking.standings(run) if standing.ran]
    faulty = {case for standing in standings for case, _ in standing.faults}
    cases = [case for case in run.measured if case in faulty or not faulty]
    families, names = [standing.family for standing in standings], _short_labels(run, cases)
    note = "~ inaccurate   ! wrong"
    if others := len(run.measured) - len(cases):
        note += f"      Every answer was right in the other {text.count(others, 'case')}."
    slant = 0.68 * style.room_for(families, "normal") + 0.1
    figure, axes = style.canvas(
        "Correct digits", note, left=style.room_for(names, "normal") + 0.2, right=slant, bottom=0.2, top=slant,
        lines=int(1.2 * len(cases)), width=CELL_WIDTH * len(families),
    )  # fmt: skip
    cells = [[ranking.best_variant(run, case, family) for family in families] for case in cases]
    _mesh(axes, np.array([[cell.digits for cell in row] for row in cells], float), names)
    for j, family in enumerate(families):
        axes.annotate(
            style.plain(family),
            (j + 0.35, 0),
            (0, 4),
            textcoords="offset points",
            size=13,
            rotation=45,
            rotation_mode="anchor",
        )
        for i, cell in enumerate(row[j] for row in cells):
            ink = "white" if cell.digits is not None and cell.digits < MOST_DIGITS / 2 else "black"
            axes.text(
                j + 0.5, i + 0.5, marked_digits(cell, cell.digits).strip(), size=12, ha="center", va="center", color=ink
            )
    return figure


def agreement(run: Run) -> Figure:
    """A panel for each of the cases in which the solvers agree least, at most one a dataset."""
    worst: dict[str, Case] = {}
    for case in sorted(
        (case for case in run.measured if case.agreement), key=lambda case: np.mean([*case.agreement.values()])
    ):
        worst.setdefault(case.key.dataset, case)
    cases = [*worst.values()][:MOST_PANELS]
    families = [standing.family for standing in ranking.standings(run) if standing.ran]
    names = [f"{family} {number:2}" for number, family in enumerate(families, 1)]
    figure, frame = style.canvas(
        "Where solvers disagree", "The digits that each pair of answers shares. Dark is far apart; white is no answer.",
        left=style.room_for(names, "normal") + 0.2, right=0.9, bottom=0.5, top=0.5, lines=len(names),
        width=len(cases) * max(0.21 * len(names), 2.4),
    )  # fmt: skip
    left, bottom, width, height = frame.get_position().bounds
    frame.remove()
    for n, case in enumerate(cases):
        axes = figure.add_axes((left + n * width / len(cases), bottom, 0.95 * width / len(cases), height))
        cells = [ranking.best_variant(run, case, family) for family in families]
        shared = case.agreement | {(b, a): value for (a, b), value in case.agreement.items()}
        shared |= {(cell.solver, cell.solver): MOST_DIGITS for cell in cells if cell.time}
        values = [[shared.get((a.solver, b.solver)) for b in cells] for a in cells]
        mesh = _mesh(axes, np.array(values, float), [] if n else names)
        axes.set_xticks(np.arange(len(names)) + 0.5, map(str, range(1, len(names) + 1)), size=9)
        axes.set_title(f"{style.plain(text.dataset(case), 26)}\n{text.shape(case)}", size=12)
    figure.colorbar(mesh, figure.add_axes((left + width, bottom, 0.015, height)), ticks=range(0, 16, 5)).ax.tick_params(
        labelsize=13
    )
    return figure


def _mesh(axes: Axes, values: np.ndarray, rows: Sequence[str]) -> QuadMesh:
    mesh = axes.pcolormesh(values, cmap=SHADES, vmin=0, vmax=MOST_DIGITS, edgecolors="white", lw=0.5)
    axes.set(ylim=(len(values), 0), xticks=[])
    axes.set_yticks(np.arange(len(rows)) + 0.5, list(map(style.plain, rows)), size=13)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    return mesh


def _short_labels(run: Run, cases: Sequence[Case]) -> list[str]:
    """A case's size is given only where its dataset does not tell it apart."""
    names = [text.dataset(case) for case in cases]
    return [name if names.count(name) == 1 else label(run, case) for name, case in zip(names, cases, strict=True)]
