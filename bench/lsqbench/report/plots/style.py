"""The look that all plots share: a slide, with type that can be read from the back of a room."""

import io
import itertools
import textwrap
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path
from matplotlib.ticker import FuncFormatter, LogLocator, NullLocator

from ...catalog.solvers import Identity
from ...errors import printable
from .. import text

# The built-in solvers look the same in every run. Relatives share a hue, and differ in their marker.
BUILT_IN = {
    "adaptive": ("#0072b2", "o"), "gram": ("#00875f", "s"), "vectorized": ("#4f9d2d", "D"),
    "normal_equations": ("#8a8a00", "v"), "scipy_cholesky": ("#2a9d9f", "^"), "lstsq": ("#c98300", "o"),
    "svd": ("#8c510a", "s"), "qr": ("#7b3294", "^"), "scipy_gelsy": ("#9d7bd0", "v"), "sklearn": ("#4a5fc1", "D"),
    "statsmodels": ("#6f6f6f", "P"), "iterrows": ("#222222", "d"), "sklearnex": ("#3d9ad1", "P"),
    "polars_ds": ("#35535e", "<"), "torch_cpu": ("#a8735a", ">"), "torch_cuda": ("#a8735a", "*"),
    "cupy_lstsq": ("#c98300", "*"), "cupy_cholesky": ("#00875f", "*"), "ridge": ("#4a5fc1", "h"),
    "lsqr": ("#c98300", "<"), "lsmr": ("#8c510a", ">"), "jacobi_cg": ("#00875f", "p"), "splu": ("#7b3294", "d"),
    "within": ("#2a9d9f", "h"),
}  # fmt: skip
# No built-in solver is red or pink, so a user's own stands out. The lengths share no factor.
OWN_COLOURS = ("#e6007e", "#e8430a", "#a50f15", "#ff7fb0", "#b100cd")
OWN_MARKERS = ("o", "s", "^", "D", "v", "P", "*")
DASHES = ("-", "--", ":", "-.")
# A ring around the point, which so stays in sight.
RING: dict[str, Any] = {"marker": "o", "ms": 15, "mfc": "none", "mec": "#d00000", "mew": 1.6, "ls": "", "zorder": 4}
GUIDE: dict[str, Any] = {"color": "#888888", "lw": 1.5, "ls": "--", "zorder": 1}
GREY = "#555555"
WIDTH, HEIGHT, DPI, POINTS = 10.0, 5.6, 200, 14
LINE = 0.245  # the inches between two labels in that type
LONGEST_NAME = 44


@dataclass(frozen=True)
class Look:
    colour: str
    marker: str
    is_users: bool
    dashes: str = "-"

    def line(self, **changes: Any) -> dict[str, Any]:
        width, size, layer = (3.6, 9, 3) if self.is_users else (2.0, 6.5, 2)
        return {
            "color": self.colour,
            "marker": self.marker,
            "ls": self.dashes,
            "lw": width,
            "ms": size,
            "zorder": layer,
        } | changes

    def type(self) -> dict[str, Any]:
        return {"color": self.colour, "size": POINTS, "weight": "bold" if self.is_users else "normal"}


Looks = dict[str, Look]
End = tuple[str, float, float, Look]  # a curve's name, where it ends, and its look


class Picture(Figure):
    """A figure that a notebook shows even where pyplot has never been used."""

    def _repr_png_(self) -> bytes:
        self.savefig(file := io.BytesIO(), format="png", dpi=DPI // 2)
        return file.getvalue()


def looks(identities: Iterable[Identity]) -> Looks:
    """By the name of each variant and of each solver. A solver's variants and environments share its colour."""
    fresh = zip(itertools.cycle(OWN_COLOURS), itertools.cycle(OWN_MARKERS))
    own: dict[str, Look] = {name: Look(*look, is_users=False) for name, look in BUILT_IN.items()}
    found, environments = {}, {"": "-"}
    for identity in identities:
        look = own.get(identity.solver) or own.setdefault(identity.solver, Look(*next(fresh), is_users=True))
        dashes = environments.setdefault(identity.environment, DASHES[len(environments) % len(DASHES)])
        found[identity.name] = found[identity.family] = replace(look, dashes=dashes)
    return found


def plain(name: str, longest: int = LONGEST_NAME) -> str:
    """Between dollar signs, matplotlib would read a name as mathematics."""
    name = name if len(name) <= longest else name[: longest - 1] + "…"
    return printable(name).replace("$", r"\$")


def room_for(names: Iterable[str], weight: str = "bold") -> float:
    """The inches that the widest takes. Layouts are reckoned from this, as a trial drawing would double their time."""
    font = FontProperties(size=POINTS, weight=weight)
    return (
        max((text_to_path.get_text_width_height_descent(plain(name), font, False)[0] for name in names), default=0) / 72
    )


def canvas(
    title: str, note: str = "", left: float = 1.25, right: float = 0.3, bottom: float = 0.8, top: float = 0.0,
    lines: int = 0, width: float = 4.5,
) -> tuple[Figure, Axes]:  # fmt: skip
    """A slide around one plot. It grows to hold this many lines of labels and this wide a plot; sizes are in inches."""
    total = max(WIDTH, left + width + right)
    heading = textwrap.wrap(printable(title), int(total / 0.15), max_lines=2, placeholder="…")
    top += 0.3 + 0.32 * len(heading) + (0.28 if note else 0)
    height = max(HEIGHT, bottom + top + LINE * lines)
    figure = Picture((total, height), dpi=DPI)
    figure.text(
        0.15 / total, 1 - 0.15 / height, "\n".join(heading).replace("$", r"\$"), size=17, weight="bold", va="top"
    )
    figure.text(0.15 / total, 1 - (0.2 + 0.32 * len(heading)) / height, plain(note, 110), size=12, color=GREY, va="top")
    axes = figure.add_axes((left / total, bottom / height, 1 - (left + right) / total, 1 - (bottom + top) / height))
    axes.spines[["top", "right"]].set_visible(False)
    axes.tick_params(labelsize=POINTS)
    axes.xaxis.label.set_fontsize(POINTS)
    axes.yaxis.label.set_fontsize(POINTS)
    axes.set_axisbelow(True)
    return figure, axes


def label_points(axes: Axes, ends: Sequence[End]) -> None:
    """Where the curves end far apart, each bunch of ends gets its own column of names. The x axis is linear."""
    low, high = axes.get_xlim()
    room = (room_for((end[0] for end in ends), "normal") + 0.4) * DPI / axes.bbox.width * (high - low)
    bunches: list[list[End]] = []
    for end in sorted(ends, key=lambda end: end[1]):
        if not bunches or end[1] > bunches[-1][-1][1] + room:
            bunches.append([])
        bunches[-1].append(end)
    for bunch in bunches:
        label_ends(axes, bunch, (bunch[-1][1] - low) / (high - low))


def label_ends(axes: Axes, ends: Sequence[End], edge: float = 1.0) -> None:
    """Names each curve beyond `edge`, as near to its end as the others allow. Call this once the axes are set."""
    to_fraction, gap = axes.transData + axes.transAxes.inverted(), LINE * DPI / axes.bbox.height
    ends = sorted(ends, key=lambda end: end[2])
    heights = _spread([float(to_fraction.transform((x, y))[1]) for _, x, y, _ in ends], gap)
    for (name, x, y, look), height in zip(ends, heights, strict=True):
        leader = {"arrowstyle": "-", "color": look.colour, "lw": 0.7, "alpha": 0.6, "relpos": (0, 0.5), "shrinkB": 5}
        axes.annotate(
            plain(name),
            (x, y),
            (edge + 0.04, height),
            textcoords="axes fraction",
            va="center",
            arrowprops=leader,
            bbox={"fc": "white", "ec": "none", "alpha": 0.7, "pad": 0},
            **look.type(),
        )


def _spread(wanted: list[float], gap: float) -> list[float]:
    """The nearest heights that lie a gap apart and within the axes: labels that collide move as one block."""
    blocks: list[list[float]] = []
    for i, height in enumerate(wanted):
        blocks.append([height - i * gap])
        while len(blocks) > 1 and sum(blocks[-2]) / len(blocks[-2]) > sum(blocks[-1]) / len(blocks[-1]):
            blocks[-2:] = [blocks[-2] + blocks[-1]]
    levels = [sum(block) / len(block) for block in blocks for _ in block]
    return [min(max(level, gap / 2), 1 - (len(wanted) - 1) * gap) + i * gap for i, level in enumerate(levels)]


def log_axis(axes: Axes, which: str, write: Callable[[float], str]) -> None:
    """Call this once the data is drawn: a short range gets finer ticks."""
    axis: Axis = getattr(axes, f"{which}axis")
    getattr(axes, f"set_{which}scale")("log")
    low, high = axis.get_view_interval()
    if high < 1.6 * low:
        getattr(axes, f"set_{which}lim")(low / 1.25, high * 1.25)
    steps = (1.0,) if high > 60 * low else (1, 2, 5) if high > 6 * low else (1, 1.5, 2, 3, 5, 7)
    axis.set_major_locator(LogLocator(subs=steps, numticks=9))
    axis.set_minor_locator(NullLocator())
    axis.set_major_formatter(FuncFormatter(lambda value, _: write(value)))
    axes.grid(axis=which, color="#e6e6e6")  # type: ignore[arg-type]


def tick_seconds(value: float) -> str:
    return text.seconds(value, 2).replace(".0 ", " ")


def tick_bytes(value: float) -> str:
    return text.size(value, 2).replace(".0 ", " ")


def tick_times(value: float) -> str:
    return f"{value:,g}×"


def tick_count(value: float) -> str:
    """1, 100, 10k, 1M: one notation from end to end."""
    scale, suffix = next(pair for pair in ((1e9, "G"), (1e6, "M"), (1e3, "k"), (0, "")) if value >= pair[0])
    return f"{value / (scale or 1):.3g}{suffix}"


def tick_power(value: float) -> str:
    return f"{value:.0e}".replace("e+0", "e").replace("e+", "e")
