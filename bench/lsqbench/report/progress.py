"""Shows how far a run has come, on standard error: one line that is redrawn on a terminal, few lines elsewhere."""

import sys
import time
from contextlib import suppress
from typing import Self

from ..store.log import Log
from . import terminal, text

REDRAW_EVERY, PRINT_EVERY = 0.25, 120.0
BAR = 20


class Display:
    """Draws only when the runner calls it. A thread of its own would run beside the samples."""

    def __init__(self, shown: bool, log: Log) -> None:
        self.shown, self.log = shown, log
        self.is_terminal = shown and sys.stderr.isatty()
        self.drawn = -PRINT_EVERY

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self.is_terminal:
            _write("\r\x1b[K")

    def update(self, budget: float) -> None:
        if not self.shown or time.monotonic() < self.drawn + (REDRAW_EVERY if self.is_terminal else PRINT_EVERY):
            return
        self.drawn, log = time.monotonic(), self.log
        solvers, cases = log.manifest.stages[-1].solvers, len(log.manifest.cases)
        minutes, seconds = divmod(max(round(budget - log.elapsed), 1), 60)
        line = f"Timing {text.count(len(solvers), 'solver')} on {text.count(cases, 'case')}"
        begun = sum(solvers[0] in tallies for tallies in log.tallies)
        left = f"about {minutes}:{seconds:02} left" + (", or more if calls are slow" if not begun else "")
        line += f", {left}" if log.elapsed < budget else ""
        if not self.is_terminal:
            _write(f"{line}\n")
            return
        if begun < cases:
            line += f" (first pass: case {begun + 1})"
        done = min(round(BAR * log.elapsed / budget), BAR)
        _write(f"\r\x1b[K{('━' * done).ljust(BAR, '╌')} {line}"[: terminal.width() + 3])


def _write(words: str) -> None:
    with suppress(OSError):  # a reader that has gone, as in `2>&1 | head`, must not end the run
        print(words, end="", file=sys.stderr, flush=True)
