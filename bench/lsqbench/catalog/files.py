"""Opens a user's data file, whatever its format, or says in one line why not."""

import zipfile
import zlib
from pathlib import Path

from ..errors import UsageError
from ..problem import Problem
from . import matrices, nist, packed
from .limits import check_size
from .reading import Reading

NOT_READ = {
    ".dta": "Stata", ".sav": "SPSS", ".zsav": "SPSS", ".sas7bdat": "SAS", ".xpt": "SAS", ".rds": "R", ".rda": "R",
    ".rdata": "R", ".mat": "MATLAB", ".json": "JSON", ".jsonl": "JSON", ".xml": "XML", ".html": "HTML", ".pdf": "PDF",
    ".h5": "HDF5", ".hdf5": "HDF5", ".nc": "NetCDF", ".feather": "Feather", ".arrow": "Arrow", ".arff": "ARFF",
    ".pkl": "pickle", ".pickle": "pickle", ".npy": "single-array NumPy", ".sqlite": "SQLite", ".db": "database",
    ".bz2": "bzip2", ".xz": "xz", ".zst": "Zstandard", ".7z": "7-Zip", ".tar": "tar", ".tgz": "tar",
}  # fmt: skip


def read(path: Path, reading: Reading) -> Problem:
    try:
        with packed.opened(path) as plain:
            return _read(plain, path, reading)
    except UsageError as error:
        raise UsageError(f"{path.name}: {error}") from None
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise UsageError(f"{path}: {error.strerror}. Check the path.") from None
    except (OSError, ValueError, EOFError, OverflowError, zipfile.BadZipFile, zlib.error) as error:
        cause = str(error).partition("\n")[0][:200]
        raise UsageError(f"{path.name}: damaged, or not what its name says ({cause}). Save it again.") from None


def _read(path: Path, original: Path, reading: Reading) -> Problem:
    with path.open("rb") as file:
        start, suffix = file.read(len(nist.SIGNATURE) + 8), path.suffix.lower()
    if not start:
        raise UsageError("the file is empty.")
    if suffix in NOT_READ:
        raise UsageError(f"lsqbench does not read {NOT_READ[suffix]} files. Save it as CSV, Excel or Parquet.")
    check_size(path.stat().st_size)
    if suffix == ".npz":
        return matrices.from_npz(path)
    if suffix in (".svm", ".libsvm"):
        return matrices.from_libsvm(path)
    if suffix == ".mtx":
        return matrices.from_matrix_market(path, original.parent)
    if nist.SIGNATURE in start:
        return nist.parse(path.read_text(encoding="latin-1"))
    from .tables import from_file  # Arrow takes a while to import

    return from_file(path, reading)
