"""Draws a fit and its residuals."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure

from ...problem import Problem
from . import style

# More points than this become a blot, and slow to draw. Counts in bins still show every outlier.
MOST_POINTS = 5_000
BINS = 150


def fit(name: str, problem: Problem, predicted: np.ndarray) -> Figure:
    figure = Figure((10, 4.4), layout="constrained")
    figure.suptitle(style.plain(f"{name}: the exact fit to {len(predicted):,} rows"), weight="bold")
    left, right = figure.subplots(1, 2)
    target = style.plain(problem.target)
    has_one = problem.X.shape[1] == 1
    x = problem.X[:, 0].astype(float) if has_one else predicted
    _points(left, x, problem.y.astype(float))
    ends = [x.argmin(), x.argmax()]
    left.plot(x[ends], predicted[ends], color="#d55e00")
    left.set(xlabel=style.plain(problem.names[-1]) if has_one else f"predicted {target}", ylabel=target)
    left.set_title("Data and fitted line" if has_one else "Actual against predicted")
    _points(right, predicted, problem.y - predicted)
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
