"""Tells whether other programs kept a sample from the cores (Linux only)."""

import os
import time
from pathlib import Path

LOADAVG = Path("/proc/loadavg")
# A loop whose threads waited for a core for more than this share of its time was held up.
HELD_UP = 0.08
# A worker that has just been paused, or a kernel thread, can count as running for this long.
SETTLE = 0.002


def is_crowded(waited: float) -> bool:
    """A solver's threads may also hold each other up. With every worker paused, a running task is a stranger."""
    deadline = time.perf_counter() + SETTLE
    while waited > HELD_UP and LOADAVG.exists() and int(LOADAVG.read_bytes().split()[3].partition(b"/")[0]) > 1:
        if time.perf_counter() > deadline:
            return True
        os.sched_yield()
    return False
