"""Least squares in fractions. It shares nothing with the product."""

from fractions import Fraction

import numpy as np
from hypothesis import strategies as st
from scipy import sparse

from lsqbench import Problem


def fractions(values):
    values = values.toarray() if sparse.issparse(values) else np.asarray(values)
    return np.array([Fraction(value) for value in values.ravel().tolist()], object).reshape(values.shape)


def design(problem):
    X = fractions(problem.X)
    return np.column_stack([np.full(len(X), Fraction(1)), X]) if problem.fit_intercept else X


def weights(problem):
    return fractions(np.ones(problem.rows) if problem.sample_weight is None else problem.sample_weight)


def solution(problem):
    """Gauss-Jordan elimination on the normal equations. Returns a solution, shaped as an answer, and the rank."""
    A = design(problem)
    size, left = A.shape[1], A.T * weights(problem)
    rows = np.column_stack([left @ A, left @ fractions(problem.y)])
    for j in range(problem.fit_intercept, size):
        rows[j, j] += Fraction(problem.alpha)
    is_pivot = np.zeros(size, bool)
    for k in range(size):
        if rows[k, k]:
            rows[k] /= rows[k, k]
            rows -= np.outer(rows[:, k] * (np.arange(size) != k), rows[k])
            is_pivot[k] = True
    return (rows[:, size:] * is_pivot[:, None]).reshape(size, *problem.y.shape[1:]), int(is_pivot.sum())


def rounded(problem):
    return solution(problem)[0].astype(float)


def r2(problem, answer):
    y = fractions(problem.y)
    left, spread = y - design(problem) @ fractions(answer), y - problem.fit_intercept * y.sum() / len(y)
    return 1 - (left @ left) / (spread @ spread)


def digits_of_each(found, truth):
    """Of each entry, against its own exact value."""
    errors = [
        float(abs(a - b) / abs(b)) if b else abs(float(a))
        for a, b in zip(fractions(found).flat, truth.flat, strict=True)
    ]
    return -np.log10(np.maximum(errors, 1e-17))


@st.composite
def degenerate(draw):
    """Tiny problems with exact dependence, constant targets and extreme scales."""
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    rows, features = draw(st.integers(1, 12)), draw(st.integers(1, 6))
    X, y = rng.standard_normal((rows, features)), rng.standard_normal(rows)
    X[:, -1] = draw(st.sampled_from([X[:, -1], X[:, 0], 0.0, 0.7, X[:, -1] + 1e7]))
    y[:] = draw(st.sampled_from([y, y, 0.0, 3.1, X[:, 0]]))
    # Powers of two, so that dependent columns stay exactly dependent. 2**498 is about 1e150.
    scales = [2.0 ** draw(st.sampled_from([0, 0, 498, -498, 30])) for _ in range(features + 1)]
    return Problem(X * scales[1:], y * scales[0], fit_intercept=draw(st.booleans()))


@st.composite
def awkward(draw):
    """Offsets, units, outliers, dtypes and near dependence, in columns that the data still tell apart."""
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    rows, features = draw(st.sampled_from([12, 40, 150])), draw(st.integers(1, 4))
    dtype = draw(st.sampled_from(["f8", "f8", "f4", "i8"]))
    Z, room = rng.standard_normal((rows, features)), 3 if dtype == "f4" else 7
    twist = draw(st.sampled_from(["none", "offset", "near", "outlier", "row"]))
    size = 10.0 ** draw(st.integers(1, room))
    if twist == "near":
        Z[:, -1] = Z[:, 0] + Z[:, -1] / size
    Z[0] *= {"outlier": np.where(np.arange(features), 1, size), "row": size}.get(twist, 1)
    y = draw(st.sampled_from([0, 2, size])) + Z @ rng.uniform(1, 3, features)
    y += draw(st.sampled_from([1e-3, 0.1, 1])) * rng.standard_normal(rows)
    units = np.full(features, 1e9) if dtype == "i8" else 10.0 ** rng.integers(-6, 6, features)
    X = (Z + (size if twist == "offset" else 0)) * units
    return Problem(X.astype(dtype), y.astype(draw(st.sampled_from(["f8", "f4" if dtype == "f4" else "f8"]))))


def combination(is_sparse, weighted, alpha, targets, fit_intercept, rows=60, features=14, seed=0):
    """A small problem of one kind. Two columns are full, and the rest thin."""
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((rows, features)) * np.geomspace(0.01, 100, features)
    X[:, 2:] *= np.arange(rows)[:, None] % (features - 2) == np.arange(features - 2)
    y = 3 + X @ rng.standard_normal((features, targets)) + rng.standard_normal((rows, targets))
    return Problem(
        sparse.csr_array(X) if is_sparse else X,
        y[:, 0] if targets == 1 else y,
        sample_weight=10 ** rng.uniform(-3, 3, rows) * (np.arange(rows) != 7) if weighted else None,
        alpha=alpha,
        fit_intercept=fit_intercept,
    )
