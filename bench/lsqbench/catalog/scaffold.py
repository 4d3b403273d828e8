"""Writes a new solver or dataset file that works as it stands."""

import re
from pathlib import Path

from ..errors import UsageError
from .registry import Kind, registered

TEMPLATES = {
    "solver": '''"""One line that says how this solver works."""

import numpy as np


def solve(X, y, fit_intercept=True):
    """X is rows × features, with no column of ones. Return [intercept, slope_1, ..., slope_p].

    Without an intercept, return the slopes alone. Do not change X or y, and keep nothing between calls.
    """
    A = np.column_stack([np.ones(len(y)), X]) if fit_intercept else X
    return np.linalg.lstsq(A, y, rcond=None)[0]
''',
    "dataset": '''"""One line that says where such data arises."""

ROWS = 10_000  # the size to run when --rows and --features are not given
FEATURES = 5


def make(rows, features, rng, noise=1.0):
    """Return X (rows × features) and y. Take all randomness from rng. Keyword parameters are knobs."""
    X = rng.standard_normal((rows, features))
    return X, 1 + X.sum(axis=1) + noise * rng.standard_normal(rows)
''',
}


def create(kind: Kind, name: str) -> Path:
    name = name.removesuffix(".py")
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", name):
        raise UsageError(f'"{name}" cannot name a {kind}. Start with a letter, and use letters, digits and _.')
    path = Path(f"{kind}s", f"{name}.py")
    if name in registered(kind) or path.exists():
        raise UsageError(f'there is already a {kind} called "{name}". Choose another name.')
    path.parent.mkdir(exist_ok=True)
    path.write_text(TEMPLATES[kind], encoding="utf-8")
    return path
