"""Imports a solver or dataset file by its path. Workers use this too, so it needs only Python 3.9."""

from __future__ import annotations

import hashlib
import importlib.util
import sys
from collections.abc import Sequence
from pathlib import Path
from types import ModuleType
from typing import Any


def load(path: Path, code: bytes, entry: str, function: str) -> tuple[ModuleType, Any]:
    """The module and its function, which is None if it has none. `entry` is a package's "module:function"."""
    module_name, _, own_name = entry.partition(":")
    module = importlib.import_module(module_name) if entry else _from_file(path, code)
    return module, getattr(module, own_name or function, None)


def expose(path: Path, helpers: Sequence[str], scratch: Path) -> None:
    """Lets this process, and any that it spawns, import the file and the helpers beside it.

    The file's own folder cannot go on the search path: it may hold a `sklearn.py`. Links in `scratch` do.
    """
    package = scratch / f"{_package(path)}.py"
    package.write_text(f"__path__ = [{str(path.parent)!a}]\n")
    for helper in helpers:
        (scratch / helper).unlink(missing_ok=True)
        (scratch / helper).symlink_to(path.parent / helper)
        # Another folder's helper of the same name may have been imported through an earlier link.
        earlier = getattr(sys.modules.get(Path(helper).stem), "__file__", None) or ""
        if earlier.startswith(str(scratch)):
            del sys.modules[Path(helper).stem]
    if str(scratch) not in sys.path:
        sys.path.append(str(scratch))
    importlib.invalidate_caches()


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
