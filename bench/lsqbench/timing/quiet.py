"""Holds samples back while the machine is busy with something else, and keeps count of how often it was."""

import os
import time
from collections import defaultdict, deque
from pathlib import Path

LOADAVG = Path("/proc/loadavg")
# A worker that has just been paused, or a kernel thread, can count as running for this long.
SETTLE = 0.002
# The time that may be lost to waiting: this much at once, earned back at this multiple of the time measured.
PATIENCE = 2.5
PATIENCE_PER_SECOND = 2.0
# A longer sample is not taken twice. It spans many moods, and what holds at its end says little of it.
LONGEST_RETAKE = 0.15
# A busy neighbour on the same physical core slows the pulse by 15 to 40%, and solvers by 30 to 60%.
# It is judged against recent pulses, so that a lasting change, such as a laptop's throttling, is accepted.
SLOW_PULSE = 1.1
PULSES_KEPT = 500


class Quiet:
    """Two signs of disturbance: other running tasks (Linux only), and a core that runs slower than it did."""

    def __init__(self, threads: int) -> None:
        # With every worker paused, any running task but the runner is someone else's.
        self._allowed = 1 + max((os.cpu_count() or 1) - threads, 0) // 2
        self._patience = PATIENCE
        self._pulses: dict[str, deque[float]] = defaultdict(lambda: deque(maxlen=PULSES_KEPT))
        self._busy_seconds = self._quiet_seconds = 0.0

    def wait(self) -> None:
        start = time.perf_counter()
        while time.perf_counter() - start < self._patience and self._is_crowded():
            time.sleep(SETTLE)
        waited = time.perf_counter() - start
        self._patience -= waited
        self._busy_seconds += waited

    def accepts(self, cost: float, pulse: float, python: str) -> bool:
        """Whether the sample that has just ended should be kept, rather than taken again."""
        pulses = self._pulses[python]
        pulses.append(pulse)
        if pulse < SLOW_PULSE * sorted(pulses)[len(pulses) // 10] and not self._is_crowded():
            self._quiet_seconds += cost
            self._patience = min(max(self._patience, 0) + PATIENCE_PER_SECOND * cost, PATIENCE)
            return True
        self._busy_seconds += cost
        if cost > min(self._patience, LONGEST_RETAKE):
            return True
        self._patience -= cost
        return False

    def noise(self) -> float:
        """The share of the time since the last reading in which the machine was disturbed."""
        busy, total = self._busy_seconds, self._busy_seconds + self._quiet_seconds
        self._busy_seconds = self._quiet_seconds = 0.0
        return busy / total if total else 0.0

    def _is_crowded(self) -> bool:
        deadline = time.perf_counter() + SETTLE
        while LOADAVG.exists() and int(LOADAVG.read_bytes().split()[3].partition(b"/")[0]) > self._allowed:
            if time.perf_counter() > deadline:
                return True
            os.sched_yield()
        return False
