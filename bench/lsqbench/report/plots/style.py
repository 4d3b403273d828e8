"""The look that all plots share."""

import io
import itertools
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, LogLocator, NullLocator

from ...store.records import Run
from .. import text

# Each solver has its own marker, so colour is never the only difference. The lengths share no factor.
COLOURS = (
    "#0072b2", "#e69f00", "#009e73", "#7b3294", "#56b4e9", "#8c510a", "#cc79a7", "#222222", "#8a9a00", "#d55e00",
    "#808080",
)  # fmt: skip
MARKERS = ("o", "s", "^", "D", "v", "P", "*", "<", "h", ">", "p", "d", "X", "1", "+", "2", "|")
# These solvers look the same in every run; others follow on.
USUAL = (
    "adaptive", "iterrows", "lstsq", "normal_equations", "qr", "scipy_cholesky", "scipy_gelsy", "sklearn",
    "statsmodels", "svd", "vectorized",
)  # fmt: skip
DASHES = ("-", "--", "-.", ":")
CROSS: dict[str, Any] = {"marker": "x", "color": "#e00000", "ms": 12, "mew": 1.8, "ls": "", "zorder": 1.9}
# Rough sizes of 9-point text, in inches. Layouts are reckoned from these: measuring doubles the drawing time.
CHARACTER, LINE = 0.074, 0.2
LONGEST_NAME = 60

Styles = dict[str, dict[str, Any]]


class Picture(Figure):
    """A figure that a notebook shows even where pyplot has never been used."""

    def _repr_png_(self) -> bytes:
        self.savefig(file := io.BytesIO(), format="png")
        return file.getvalue()


def styles(solvers: Iterable[str]) -> Styles:
    names = list(solvers)
    looks = zip(dict.fromkeys([*USUAL, *names]), *map(itertools.cycle, (COLOURS, MARKERS, DASHES)), strict=False)
    every = {solver: {"color": c, "marker": m, "ls": d, "lw": 1.4, "ms": 6} for solver, c, m, d in looks}
    return {solver: every[solver] for solver in names}


def varied(look: dict[str, Any], **changes: Any) -> dict[str, Any]:
    return look | changes


def of_run(run: Run) -> Styles:
    return styles(run.manifest.solvers)


def plain(name: str) -> str:
    """Between dollar signs, matplotlib would read a name as mathematics."""
    name = name if len(name) <= 2 * LONGEST_NAME else name[: 2 * LONGEST_NAME] + "…"
    return text.printable(name).replace("$", r"\$")


def room_for(names: Iterable[str]) -> float:
    return CHARACTER * max((len(plain(name)) for name in names), default=0)


def canvas(
    title: str, left: float = 0.95, right: float = 0.3, bottom: float = 0.6, top: float = 0.0,
    width: float = 5.2, height: float = 3.7,
) -> tuple[Figure, Axes]:  # fmt: skip
    """A figure around one plot; all sizes are in inches."""
    total = max(left + width + right, 1.25 * room_for([title]) + 0.3), bottom + height + top + 0.5
    figure = Picture(total, dpi=100)
    figure.text(0.15 / total[0], 1 - 0.3 / total[1], plain(title), size=11, weight="bold")
    axes = figure.add_axes((left / total[0], bottom / total[1], width / total[0], height / total[1]))
    axes.spines[["top", "right"]].set_visible(False)
    axes.tick_params(labelsize=9)
    axes.set_axisbelow(True)
    return figure, axes


def with_legend(title: str, names: Sequence[str], top: float = 0.0) -> tuple[Figure, Axes]:
    """A canvas with room for a legend at its right."""
    room = room_for([*names, "wrong or inaccurate"]) + 0.9
    return canvas(title, right=room, top=top, height=max(3.7, LINE * (len(names) + 2)))


def legend(axes: Axes, looks: Styles, order: Iterable[str], crossed: bool, *extra: tuple[Artist, str]) -> None:
    entries = [(Line2D([], [], **looks[solver]), plain(solver)) for solver in order]
    entries += [(Line2D([], [], **CROSS), "wrong or inaccurate")] * crossed
    handles, labels = zip(*entries, *extra, strict=True)
    axes.legend(handles, labels, loc="upper left", bbox_to_anchor=(1.01, 1), frameon=False, fontsize=9, handlelength=3)


def log_axis(axes: Axes, which: str, write: Callable[[float], str]) -> None:
    """Call this once the data is drawn: a short range gets finer ticks."""
    axis: Axis = getattr(axes, f"{which}axis")
    getattr(axes, f"set_{which}scale")("log")
    low, high = axis.get_view_interval()
    steps = (1.0,) if high > 300 * low else (1, 2, 5) if high > 6 * low else (1, 1.2, 1.5, 2, 3, 4, 5, 6, 8)
    if high < 1.6 * low:
        getattr(axes, f"set_{which}lim")(low / 1.25, high * 1.25)
    axis.set_major_locator(LogLocator(subs=steps, numticks=12))
    axis.set_minor_locator(NullLocator())
    axis.set_major_formatter(FuncFormatter(lambda value, _: write(value)))
    axes.grid(axis=which, color="#e6e6e6")  # type: ignore[arg-type]


def tick_seconds(value: float) -> str:
    return text.seconds(value, 2).replace(".0 ", " ")


def tick_bytes(value: float) -> str:
    return text.size(value, 2).replace(".0 ", " ")


def tick_times(value: float) -> str:
    return f"{value:g}×"


def tick_count(value: float) -> str:
    return f"{value:,.0f}" if value < 1e5 else f"{value:.3g}".replace("e+0", "e").replace("e+", "e")
