"""Draws a fit and its residuals."""

from functools import partial
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure

from ..report import plots
from ..report.plots import style
from .fitting import Description

# More points than this become a blot, and slow to draw. Counts in bins still show every outlier.
MOST_POINTS = 5_000
BINS = 150


def save(fit: Description, folder: Path) -> list[Path]:
    """A plot for each target."""
    names = [f"fit {fit.dataset} {figures.target if len(fit.targets) > 1 else ''}" for figures in fit.targets]
    return plots.save(
        plots.with_file_names(plots.Plot(name, partial(draw, fit, t)) for t, name in enumerate(names)), folder
    )


def draw(fit: Description, t: int) -> Figure:
    problem, residuals = fit.problem, fit.residuals[:, t]
    y = problem.y.reshape(problem.rows, -1)[:, t].astype(float)
    predicted = y - residuals
    figure = Figure((style.WIDTH, 4.4), dpi=style.DPI, layout="constrained")
    figure.suptitle(style.plain(f"{fit.dataset}: the exact fit to {problem.rows:,} rows", 80), weight="bold")
    left, right = figure.subplots(1, 2)
    target = style.plain(fit.targets[t].target)
    has_one = problem.features == 1 and not problem.is_sparse
    x = problem.X[:, 0].astype(float) if has_one else predicted
    _points(left, x, y)
    ends = [x.argmin(), x.argmax()]
    left.plot(x[ends], predicted[ends], color="#d55e00")
    left.set(xlabel=style.plain(problem.names[-1]) if has_one else f"predicted {target}", ylabel=target)
    left.set_title("Data and fitted line" if has_one else "Actual against predicted")
    _points(right, predicted, residuals)
    right.axhline(0, color="#d55e00")
    right.set(title="Residuals", xlabel=f"predicted {target}", ylabel="actual − predicted")
    return figure


def _points(axes: Axes, x: np.ndarray, y: np.ndarray) -> None:
    if len(x) <= MOST_POINTS:
        axes.plot(x, y, "o", ms=4, alpha=0.6 if len(x) < 500 else 0.3, mew=0, color="#0072b2")
        return
    (columns, x_edges), (rows, y_edges) = _binned(x), _binned(y)
    counts = np.bincount(rows * BINS + columns, minlength=BINS**2).reshape(BINS, BINS)
    mesh = axes.pcolormesh(x_edges, y_edges, counts, norm=LogNorm(1, max(counts.max(), 10)), cmap="viridis")
    axes.figure.colorbar(mesh, label="rows")


def _binned(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each value's bin, and the edges. NumPy's histogram2d searches for every value, and takes ten times as long."""
    low, span = values.min(), np.ptp(values) or 1.0
    bins = ((values - low) * (BINS / span)).astype(np.int32).clip(max=BINS - 1)
    return bins, np.linspace(low, low + span, BINS + 1)
