"""Imports a solver or dataset file by its path. Workers use this too, so it needs only Python 3.9."""

import hashlib
import importlib.util
import sys
from pathlib import Path
from types import ModuleType


def load(path: Path, code: bytes) -> ModuleType:
    """The file's folder becomes a private package: `sklearn.py` shadows nothing, and `from . import` works."""
    package = "_lsqbench_" + hashlib.sha256(bytes(path.parent)).hexdigest()[:8]
    sys.modules.setdefault(package, ModuleType(package)).__path__ = [str(path.parent)]
    spec = importlib.util.spec_from_file_location(f"{package}.{path.stem}", path)
    assert spec is not None
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    # The code as it was when the run began: a worker that restarts must not pick up a later edit.
    exec(compile(code, path, "exec", dont_inherit=True), vars(module))
    return module
