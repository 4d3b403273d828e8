"""Imports a solver or dataset file by its path. Workers use this too, so it needs only Python 3.9."""

from __future__ import annotations

import hashlib
import importlib.util
import os
import sys
from collections.abc import Sequence
from importlib.machinery import PathFinder
from pathlib import Path
from types import ModuleType
from typing import Any

# The package of each library that a built-in file imports. Any other name might be a stranger's on an index.
PACKAGES = {
    "cloudpickle": "cloudpickle",
    "cupy": "cupy-cuda13x",
    "daal4py": "scikit-learn-intelex",
    "jax": "jax",
    "numba": "numba",
    "numpy": "numpy",
    "pandas": "pandas",
    "polars_ds": "polars-ds",
    "scipy": "scipy",
    "sklearn": "scikit-learn",
    "sklearnex": "scikit-learn-intelex",
    "statsmodels": "statsmodels",
    "torch": "torch",
    "within": "within-py",
}
# Imported in a helper's name, this puts the real one in its own place.
STAND_IN = """import importlib.machinery, importlib.util, sys
spec = importlib.machinery.PathFinder.find_spec(__name__, [{folder!a}])
sys.modules[__name__] = importlib.util.module_from_spec(spec)
spec.loader.exec_module(sys.modules[__name__])
"""
_exposed: dict[str, Path] = {}  # the folder of each helper


def load(path: Path, code: bytes, entry: str, function: str) -> tuple[ModuleType, Any]:
    """The module and its function, which is None if it has none. `entry` is a package's "module:function"."""
    module_name, _, own_name = entry.partition(":")
    module = importlib.import_module(module_name) if entry else _from_file(path, code)
    return module, getattr(module, own_name or function, None)


def expose(path: Path, helpers: Sequence[str], scratch: Path) -> None:
    """Lets this process, and any that it spawns, import the file and the helpers beside it.

    The file's own folder cannot go on the search path: it may hold a `sklearn.py`. A folder of stand-ins does.
    """
    stand_ins = scratch / _package(path)
    sys.path[:] = [entry for entry in sys.path if Path(entry).parent != scratch]
    stand_ins.mkdir(exist_ok=True)
    (stand_ins / f"{_package(path)}.py").write_text(f"__path__ = [{str(path.parent)!a}]\n")
    for name in (Path(helper).stem for helper in helpers if _comes_first(path.parent / helper)):
        (stand_ins / f"{name}.py").write_text(STAND_IN.format(folder=str(path.parent)))
        if _exposed.get(name) != path.parent:  # what has been imported under that name is another module
            _exposed[name] = path.parent
            for module in [module for module in sys.modules if module.partition(".")[0] == name]:
                del sys.modules[module]
    sys.path.insert(0, str(stand_ins))
    importlib.invalidate_caches()


def _comes_first(helper: Path) -> bool:
    """As for a script, it wins over what is installed, unless it is a folder with no `__init__.py`.

    Python's own modules and the libraries of the built-in solvers always win.
    """
    installed = PathFinder.find_spec(helper.stem)
    origin = Path(installed.origin) if installed and installed.origin else None
    if helper.stem in (*PACKAGES, "lsqbench") or (origin and _is_standard(origin)):
        return False
    return not origin or helper.is_file() or (helper / "__init__.py").is_file()


def _is_standard(file: Path) -> bool:
    return (file.parents[1] if file.stem == "__init__" else file.parent) == Path(os.__file__).parent


def _from_file(path: Path, code: bytes) -> ModuleType:
    """The file's folder becomes a private package, in which `from . import` works."""
    package = _package(path)
    sys.modules.setdefault(package, ModuleType(package)).__path__ = [str(path.parent)]
    spec = importlib.util.spec_from_file_location(f"{package}.{path.stem}", path)
    assert spec is not None
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    # The code as it was when the run began: a worker that restarts must not pick up a later edit.
    exec(compile(code, path, "exec", dont_inherit=True), vars(module))
    return module


def _package(path: Path) -> str:
    return "_lsqbench_" + hashlib.sha256(bytes(path.parent)).hexdigest()[:8]
