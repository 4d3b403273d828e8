"""Holds samples back while other programs use the cores, and keeps count of how often they did."""

import os
import time
from pathlib import Path

LOADAVG = Path("/proc/loadavg")
# A worker that has just been paused, or a kernel thread, can count as running for this long.
SETTLE = 0.002
# The time that may be lost to waiting: this much at once, earned back at this multiple of the time measured.
PATIENCE = 2.5
PATIENCE_PER_SECOND = 2.0


class Quiet:
    """With every worker paused, any running task but the runner belongs to someone else. Linux only."""

    def __init__(self, threads: int) -> None:
        self._allowed = 1 + max((os.cpu_count() or 1) - threads, 0) // 2
        self._patience = PATIENCE
        self._hopeless = not LOADAVG.exists()
        self.busy_seconds = self.quiet_seconds = 0.0

    def wait(self) -> None:
        start = time.perf_counter()
        while not self._hopeless and self._is_busy():
            self._hopeless = time.perf_counter() - start > self._patience
            time.sleep(SETTLE)
        waited = time.perf_counter() - start
        self._patience -= waited
        self.busy_seconds += waited

    def accepts(self, cost: float) -> bool:
        """Whether the sample that has just ended should be kept, rather than taken again."""
        if not self._is_busy():
            self.quiet_seconds += cost
            self._patience = min(self._patience + PATIENCE_PER_SECOND * cost, PATIENCE)
            self._hopeless = self._patience <= 0
            return True
        self.busy_seconds += cost
        if self._hopeless or cost > self._patience / 4:
            return True
        self._patience -= cost
        return False

    def noise(self) -> float:
        """The share of the time since the last reading in which other programs were running."""
        busy, total = self.busy_seconds, self.busy_seconds + self.quiet_seconds
        self.busy_seconds = self.quiet_seconds = 0.0
        return busy / total if total else 0.0

    def _is_busy(self) -> bool:
        deadline = time.perf_counter() + SETTLE
        while LOADAVG.exists() and int(LOADAVG.read_bytes().split()[3].partition(b"/")[0]) > self._allowed:
            if time.perf_counter() > deadline:
                return True
            os.sched_yield()
        return False
