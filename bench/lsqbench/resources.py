"""The cores and the memory that this process may use, in a container or out of one."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

import psutil

CGROUPS, OWN_CGROUPS = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")


class Memory(NamedTuple):
    total: int
    available: int


@cache
def cores(physical: bool = True) -> int:
    """Within the affinity mask and any cgroup quota. BLAS gains nothing from a core's second thread."""
    import joblib

    allowed = int(joblib.cpu_count())
    return min(allowed, psutil.cpu_count(logical=False) or allowed) if physical else allowed


def memory() -> Memory:
    """The machine's memory, or less under a cgroup's limit."""
    machine = psutil.virtual_memory()
    bounds = [Memory(machine.total, machine.available), *_cgroup_memory()]
    return Memory(min(bound.total for bound in bounds), min(bound.available for bound in bounds))


def _cgroup_memory() -> Iterator[Memory]:
    """The limit of this process's group and of each above it. Cached files can be dropped, so they count as free."""
    for line in OWN_CGROUPS.read_text().splitlines() if OWN_CGROUPS.exists() else ():
        _, controllers, group = line.split(":", 2)
        if not controllers:
            root, limit, usage, cached = CGROUPS, "memory.max", "memory.current", "{}_file"
        elif "memory" in controllers:
            root, limit, usage = CGROUPS / "memory", "memory.limit_in_bytes", "memory.usage_in_bytes"
            cached = "total_{}_file"
        else:
            continue
        for folder in (root / path.relative_to("/") for path in (Path(group), *Path(group).parents)):
            with suppress(OSError, ValueError):  # no such group here, or the limit reads "max"
                total, used = int((folder / limit).read_text()), int((folder / usage).read_text())
                counts = dict(map(str.split, (folder / "memory.stat").read_text().splitlines()))
                files = sum(int(counts.get(cached.format(state), 0)) for state in ("active", "inactive"))
                yield Memory(total, total - used + files)
