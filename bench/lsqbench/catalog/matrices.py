"""Files that hold X and y as they are: NumPy's .npz, LIBSVM and Matrix Market."""

import math
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from .. import problem
from ..errors import UsageError
from ..problem import Problem, checked
from . import limits, packed

ARRAYS = ("X", "y", "sample_weight")


def from_npz(path: Path) -> Problem:
    with zipfile.ZipFile(path) as archive:
        names = [name.removesuffix(".npy") for name in archive.namelist()]
        if not {"X", "y"} <= set(names):
            raise UsageError(f"it holds {names}, not X and y. Write it with np.savez(file, X=X, y=y).")
        headers = {name: _header(archive, name) for name in ARRAYS if name in names}
    # Whatever is not a float becomes one of eight bytes on its way to a solution.
    limits.check_size(
        sum(math.prod(shape) * (kind.itemsize if kind.kind == "f" else 8) for shape, kind in headers.values())
    )
    problem.check_size(math.prod(headers["X"][0][1:]))
    with np.load(path) as arrays:
        return checked(Problem(**{name: arrays[name] for name in headers}))


def from_libsvm(path: Path) -> Problem:
    from sklearn.datasets import load_svmlight_file

    return checked(Problem(*load_svmlight_file(str(path))))


def from_matrix_market(path: Path, folder: Path) -> Problem:
    """y is in a file beside it in `folder`. Such a matrix is the whole design, so there is no intercept."""
    from scipy import sparse

    beside = [folder / f"{path.stem}_{tail}.mtx{end}" for tail in ("rhs1", "b") for end in ("", ".gz")]
    if not (found := next(filter(Path.exists, beside), None)):
        raise UsageError(f"its y is missing. Put it beside the matrix, as {beside[0].name} or {beside[2].name}.")
    X = sparse.csr_array(_matrix(path))
    with packed.opened(found) as plain:
        y = _matrix(plain)
    if y.shape[0] != X.shape[0] or y.shape[1] > problem.MAX_TARGETS:
        raise UsageError(f"it has {X.shape[0]:,} rows, but {found.name} has shape {y.shape}.")
    return checked(Problem(X, y.toarray() if sparse.issparse(y) else y, fit_intercept=False))


def _matrix(path: Path) -> Any:
    from scipy import io

    rows, columns, entries, *_ = io.mminfo(path)
    problem.check_size(columns, max(entries, rows))
    return io.mmread(path, spmatrix=False)


def _header(archive: zipfile.ZipFile, name: str) -> tuple[tuple[int, ...], np.dtype]:
    with archive.open(f"{name}.npy") as file:
        is_first = np.lib.format.read_magic(file) == (1, 0)
        shape, _, kind = (np.lib.format.read_array_header_1_0 if is_first else np.lib.format.read_array_header_2_0)(
            file
        )
    return shape, kind
