"""What a solver is really running on."""

from __future__ import annotations

import hashlib
import platform
import sys
import sysconfig
from importlib import metadata
from pathlib import Path

from .protocol import ThreadPool


def libraries() -> dict[str, str]:
    """The version of each imported library. Code that is not installed has no reliable one: each module is hashed."""
    found, stdlib = {"python": platform.python_version()}, sysconfig.get_path("stdlib")
    for name, module in sorted(sys.modules.copy().items()):
        attributes = getattr(module, "__dict__", {})
        file, version = attributes.get("__file__"), attributes.get("__version__")
        if not isinstance(file, str) or name.startswith(("_lsqbench", "__m")):
            continue
        if "-packages" in file:
            if "." not in name and (version := str(version) if isinstance(version, str) else _installed_version(name)):
                found[name] = version
        elif not file.startswith(stdlib) and Path(file).is_file():
            found[name] = hashlib.sha256(Path(file).read_bytes()).hexdigest()[:16]
    return found


def _installed_version(name: str) -> str:
    try:
        return metadata.version(name)
    except metadata.PackageNotFoundError:
        return ""


def thread_pools() -> list[ThreadPool]:
    """The BLAS and OpenMP pools in this process; none if this Python lacks threadpoolctl."""
    try:
        from threadpoolctl import threadpool_info
    except ImportError:
        return []
    return [
        ThreadPool(
            f"{pool['internal_api']} {pool['version'] or ''}".strip(),
            pool.get("architecture") or "",
            pool["num_threads"],
        )
        for pool in threadpool_info()
    ]
