"""What a solver is really running on."""

from __future__ import annotations

import hashlib
import platform
import sys
import sysconfig
from pathlib import Path

from .protocol import ThreadPool


def libraries() -> dict[str, str]:
    """The version of each imported library. Code that is not installed has no reliable one, and is hashed."""
    found = {"python": platform.python_version()}
    local: dict[str, bytes] = {}
    stdlib = sysconfig.get_path("stdlib")
    for name, module in sorted(sys.modules.copy().items()):
        attributes = getattr(module, "__dict__", {})
        file, version = attributes.get("__file__"), attributes.get("__version__")
        if not isinstance(file, str) or name.startswith(("_lsqbench", "__m")):
            continue
        if "-packages" in file:
            if "." not in name and isinstance(version, str):
                found[name] = str(version)
        elif not file.startswith(stdlib) and Path(file).is_file():
            top = name.partition(".")[0]
            local[top] = hashlib.sha256(local.get(top, b"") + Path(file).read_bytes()).digest()
    return found | {name: digest.hex()[:16] for name, digest in local.items()}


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
