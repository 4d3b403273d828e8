"""Opens a user's data file, whatever its format, or says in one line why not."""

import zipfile
import zlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ..errors import UsageError
from ..problem import Problem, checked
from . import nist
from .limits import check_size


def read(path: Path, target: str | None, predictors: Sequence[str]) -> Problem:
    try:
        with path.open("rb") as file:
            start = file.read(len(nist.SIGNATURE) + 8)
        if not start:
            raise UsageError("the file is empty.")
        check_size(path.stat().st_size)
        if path.suffix.lower() == ".npz":
            return _arrays(path)
        if nist.SIGNATURE in start:
            return nist.parse(path.read_text(encoding="latin-1"))
        from .tables import from_file  # Arrow takes a while to import

        return from_file(path, target, predictors)
    except UsageError as error:
        raise UsageError(f"{path.name}: {error}") from None
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise UsageError(f"{path}: {error.strerror}. Check the path.") from None
    except (OSError, ValueError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        cause = str(error).partition("\n")[0][:200]
        raise UsageError(f"{path.name}: damaged, or not what its name says ({cause}). Save it again.") from None


def _arrays(path: Path) -> Problem:
    with zipfile.ZipFile(path) as archive:
        check_size(sum(member.file_size for member in archive.infolist()))
    with np.load(path) as arrays:
        if not {"X", "y"} <= set(arrays):
            raise UsageError(f"it holds {list(arrays)}, not X and y. Write it with np.savez(file, X=X, y=y).")
        return checked(arrays["X"], arrays["y"])
